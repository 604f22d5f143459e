import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { Change } from "../../storage/index.ts";
import type { Lease } from "../../engine/index.ts";
import { opsTool } from "../oncall/ops.ts";
import { askAlertmanager, compare, isCheckable, isVague, spellOut } from "./alertmanager.ts";
import { loadKind, saveKind, type Episode, type Kind } from "./episodes.ts";
import { fold } from "./fold.ts";
import { episodePanel, queuePanel } from "./panels.ts";
import { requesterFor, type AlertDeps, type Watch } from "./parts.ts";
import { begin, close } from "./respond.ts";
import type { AlertEvent } from "./sighting.ts";

const LETTERS_AT_ONCE = 200;

/** A queue that is shorter and younger than this is not worth a post of its own. */
const WORTH_SHOWING = { alerts: 4, ms: 30_000 };

/** Works the mailbox of one kind of alert in one channel. */
export async function workDesk(deps: AlertDeps, lease: Lease<AlertEvent>): Promise<number | undefined> {
  const watch = deps.watches.get(lease.id.split(":")[1] ?? "");
  if (watch) return new Desk(deps, watch, lease, await loadKind(deps.store, lease.id)).work();
  for (const message of lease.messages) lease.take(message);
  return undefined;
}

const panelId = ({ first }: Episode, { channel }: Watch): string => `alert:${channel}:${first.id}`;

/** Letters only change the record. What is owed is then read from the record, so a crash loses none of it. */
class Desk {
  readonly #deps: AlertDeps;
  readonly #watch: Watch;
  readonly #lease: Lease<AlertEvent>;
  readonly #kind: Kind;

  constructor(deps: AlertDeps, watch: Watch, lease: Lease<AlertEvent>, kind: Kind) {
    this.#deps = deps;
    this.#watch = watch;
    this.#lease = lease;
    this.#kind = kind;
  }

  async work(): Promise<number | undefined> {
    while (this.#lease.messages.length > 0) await this.#readLetters();
    await this.#lookAtNew();
    await this.#recheck();
    await this.#tellEndings();
    await this.#drawCounts();
    await this.#drawQueue();
    await this.#save([]);
    const times = [
      ...(this.#waiting().length > 0 ? [Date.now() + this.#watch.limit.per / 10] : []),
      ...(this.#checkable().length > 0 ? [this.#kind.checkedAt + this.#watch.recheck] : []),
    ];
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  async #readLetters(): Promise<void> {
    const messages = this.#lease.messages.sort((a, b) => a.at - b.at).slice(0, LETTERS_AT_ONCE);
    const vague = messages.find(isVague);
    const active = vague && (await this.#askAlertmanager(vague));
    for (const sighting of messages.flatMap((message) => spellOut(message, active)))
      fold(this.#kind.episodes, sighting, this.#watch.foldFor);
    await this.#save(messages.flatMap((message) => this.#lease.taking(message)));
  }

  /** One kind gets half of the limit at most, which leaves room for an alert of another. */
  async #lookAtNew(): Promise<void> {
    const { engine, board } = this.#deps;
    const { agent, channel, limit } = this.#watch;
    const recent = this.#kind.episodes.filter(({ look }) => look && look.at > Date.now() - limit.per);
    for (const episode of this.#waiting().slice(0, Math.max(0, Math.ceil(limit.max / 2) - recent.length))) {
      const id = panelId(episode, this.#watch);
      if (this.#lease.ending.aborted || (await engine.spend(`alerts:${agent.name}`, limit, id))) return;
      let place = episode.first.post?.place;
      if (!place) {
        const panel = episodePanel(episode);
        place = await board.open(id, { channel }, panel);
        episode.drawn = digest(panel);
      }
      await this.#save(await begin(this.#deps, this.#watch, episode, place));
    }
  }

  async #recheck(): Promise<void> {
    const episodes = this.#checkable();
    const { checkedAt } = this.#kind;
    const due = Date.now() >= checkedAt + this.#watch.recheck;
    const isNew = episodes.some(({ first, listed }) => !listed && first.at > checkedAt);
    if (!episodes[0] || (!isNew && !due)) return;
    const active = await this.#askAlertmanager(episodes[0].first);
    const named = episodes.filter(({ first }) => first.name === episodes[0]?.first.name);
    // Two misses count only when they are a whole interval apart.
    if (active)
      compare(
        named.filter(({ listed }) => due || listed !== "missing"),
        active,
      );
    this.#kind.checkedAt = Date.now();
  }

  async #tellEndings(): Promise<void> {
    for (const episode of this.#kind.episodes) {
      if (!episode.ended || episode.ended.told) continue;
      episode.ended.told = true;
      if (episode.look) await this.#save(await close(this.#deps, episode));
    }
  }

  async #drawCounts(): Promise<void> {
    const { board, logger } = this.#deps;
    for (const episode of this.#kind.episodes) {
      const panel = episodePanel(episode);
      if (!episode.look || (!episode.drawn && episode.count === 1) || episode.drawn === digest(panel))
        continue;
      const id = panelId(episode, this.#watch);
      try {
        if (!episode.drawn) await board.open(id, episode.look.place, panel);
        await board.update(id, panel);
        episode.drawn = digest(panel);
      } catch (error) {
        // One thread that has been deleted or locked must not hold up the desk.
        logger.warn({ panel: id, cause: messageOf(error) }, "could not show an alert's count");
      }
    }
  }

  async #drawQueue(): Promise<void> {
    const { board, engine } = this.#deps;
    const { channel, limit } = this.#watch;
    const [kind, waiting] = [this.#kind, this.#waiting()];
    const [next] = waiting;
    const isLong =
      next && (waiting.length >= WORTH_SHOWING.alerts || Date.now() - next.first.at > WORTH_SHOWING.ms);
    if (isLong && !kind.queue) {
      const id = `${panelId(next, this.#watch)}:queue`;
      if (!(await engine.spend(`alerts:queues:${channel}`, { ...limit, max: 1 }, id))) kind.queue = { id };
    }

    const panel = queuePanel(kind.episodes.at(-1)?.first.name ?? "Alerts", waiting);
    if (kind.queue && kind.queue.drawn !== digest(panel)) {
      await board.open(kind.queue.id, { channel }, panel);
      await board.update(kind.queue.id, panel);
      kind.queue = waiting.length > 0 ? { ...kind.queue, drawn: digest(panel) } : undefined;
    }
  }

  #waiting(): Episode[] {
    return this.#kind.episodes.filter(({ look, ended }) => !look && !ended);
  }

  #checkable(): Episode[] {
    const canAsk = opsTool(this.#deps.catalogue.list(this.#watch.agent.toolsets), "active_alerts");
    return canAsk ? this.#kind.episodes.filter(isCheckable) : [];
  }

  #askAlertmanager(sighting: AlertEvent): ReturnType<typeof askAlertmanager> {
    const { agent, channel } = this.#watch;
    const asker = { agent, channel, requester: requesterFor(sighting), thread: this.#lease.id };
    return askAlertmanager(this.#deps.lookUp, asker, sighting.name);
  }

  async #save(changes: Change[]): Promise<void> {
    const keeping = { retention: this.#deps.retention, foldFor: this.#watch.foldFor };
    await this.#lease.commit([], [...saveKind(this.#lease.id, this.#kind, keeping), ...changes]);
  }
}
