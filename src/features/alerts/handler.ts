import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { Change, Consumer, Lease } from "../../storage/index.ts";
import { opsTool } from "../oncall/ops.ts";
import { askAlertmanager, compare, isCheckable, lacksLabels, expand } from "./alertmanager.ts";
import { loadGroup, saveGroup, type Episode, type AlertGroup } from "./episodes.ts";
import { deduplicate } from "./deduplicate.ts";
import { alertMailbox } from "./intake.ts";
import { forgetOpen, idOf } from "./known-posts.ts";
import { episodePanel, queuePanel } from "./panels.ts";
import { requesterFor, type AlertDeps, type AlertChannel } from "./deps.ts";
import { begin, close } from "./respond.ts";
import type { AlertEvent } from "./alert-event.ts";

const MESSAGES_AT_ONCE = 200;

/** A queue that is shorter and younger than this is not worth a post of its own. */
const WORTH_SHOWING = { alerts: 4, ms: 30_000 };

export function alertConsumer(deps: AlertDeps): Consumer {
  return alertMailbox.consumer(async (lease) => {
    const settings = deps.channels.get(lease.id.split(":")[0] ?? "");
    if (settings)
      return new GroupHandler(deps, settings, lease, await loadGroup(deps.store, keyOf(lease))).work();
    for (const message of lease.messages) lease.take(message);
    return undefined;
  });
}

const keyOf = ({ id }: Lease<AlertEvent>): string => `alerts:${id}`;

const panelId = ({ first }: Episode, { channel }: AlertChannel): string => `alert:${channel}:${first.id}`;

/** Messages only update the group's record. What remains to do is then read from the record, so a crash loses none of it. */
class GroupHandler {
  readonly #deps: AlertDeps;
  readonly #settings: AlertChannel;
  readonly #lease: Lease<AlertEvent>;
  readonly #group: AlertGroup;

  constructor(deps: AlertDeps, settings: AlertChannel, lease: Lease<AlertEvent>, group: AlertGroup) {
    this.#deps = deps;
    this.#settings = settings;
    this.#lease = lease;
    this.#group = group;
  }

  async work(): Promise<number | undefined> {
    while (this.#lease.messages.length > 0) await this.#readMessages();
    await this.#triageNew();
    await this.#recheck();
    await this.#announceEndings();
    await this.#drawCounts();
    await this.#drawQueue();
    await this.#save([]);
    const times = [
      ...(this.#waiting().length > 0 ? [Date.now() + this.#settings.limit.per / 10] : []),
      ...(this.#checkable().length > 0 ? [this.#group.checkedAt + this.#settings.recheck] : []),
    ];
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  async #readMessages(): Promise<void> {
    const messages = this.#lease.messages.sort((a, b) => a.at - b.at).slice(0, MESSAGES_AT_ONCE);
    const unlabelled = messages.find(lacksLabels);
    const active = unlabelled && (await this.#askAlertmanager(unlabelled));
    for (const event of messages.flatMap((message) => expand(message, active)))
      deduplicate(this.#group.episodes, event, this.#settings.foldFor);
    await this.#save(messages.flatMap((message) => this.#lease.taking(message)));
  }

  /** One group gets half of the limit at most, which leaves room for the alerts of other groups. */
  async #triageNew(): Promise<void> {
    const { engine, board } = this.#deps;
    const { agent, channel, limit } = this.#settings;
    const recent = this.#group.episodes.filter(({ look }) => look && look.at > Date.now() - limit.per);
    for (const episode of this.#waiting().slice(0, Math.max(0, Math.ceil(limit.max / 2) - recent.length))) {
      const id = panelId(episode, this.#settings);
      if (this.#lease.ending.aborted || (await engine.spend(`alerts:${agent.name}`, limit, id))) return;
      let place = episode.first.post?.place;
      if (!place) {
        const panel = episodePanel(episode);
        place = await board.open(id, { channel }, panel);
        episode.drawn = digest(panel);
      }
      await this.#save(await begin(this.#deps, this.#settings, episode, place));
    }
  }

  async #recheck(): Promise<void> {
    const episodes = this.#checkable();
    const { checkedAt } = this.#group;
    const due = Date.now() >= checkedAt + this.#settings.recheck;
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
    this.#group.checkedAt = Date.now();
  }

  async #announceEndings(): Promise<void> {
    for (const episode of this.#group.episodes) {
      if (!episode.ended || episode.ended.told) continue;
      episode.ended.told = true;
      const { latest } = episode;
      const isLast =
        latest &&
        !this.#group.episodes.some(
          (each) => !each.ended && each.latest && idOf(each.latest) === idOf(latest),
        );
      await this.#save([...(await close(this.#deps, episode)), ...(isLast ? [forgetOpen(latest)] : [])]);
    }
  }

  async #drawCounts(): Promise<void> {
    const { board, logger } = this.#deps;
    for (const episode of this.#group.episodes) {
      const panel = episodePanel(episode);
      if (!episode.look || (!episode.drawn && episode.count === 1) || episode.drawn === digest(panel))
        continue;
      const id = panelId(episode, this.#settings);
      try {
        if (!episode.drawn) await board.open(id, episode.look.place, panel);
        await board.update(id, panel);
        episode.drawn = digest(panel);
      } catch (error) {
        // One thread that has been deleted or locked must not block the other alerts.
        logger.warn({ panel: id, cause: messageOf(error) }, "could not show an alert's count");
      }
    }
  }

  async #drawQueue(): Promise<void> {
    const { board, engine } = this.#deps;
    const { channel, limit } = this.#settings;
    const [group, waiting] = [this.#group, this.#waiting()];
    const [next] = waiting;
    const isLong =
      next && (waiting.length >= WORTH_SHOWING.alerts || Date.now() - next.first.at > WORTH_SHOWING.ms);
    if (isLong && !group.queue) {
      const id = `${panelId(next, this.#settings)}:queue`;
      if (!(await engine.spend(`alerts:queues:${channel}`, { ...limit, max: 1 }, id))) group.queue = { id };
    }

    const panel = queuePanel(group.episodes.at(-1)?.first.name ?? "Alerts", waiting);
    if (group.queue && group.queue.drawn !== digest(panel)) {
      await board.open(group.queue.id, { channel }, panel);
      await board.update(group.queue.id, panel);
      group.queue = waiting.length > 0 ? { ...group.queue, drawn: digest(panel) } : undefined;
    }
  }

  #waiting(): Episode[] {
    return this.#group.episodes.filter(({ look, ended }) => !look && !ended);
  }

  #checkable(): Episode[] {
    const canAsk = opsTool(this.#deps.catalogue.list(this.#settings.agent.toolsets), "active_alerts");
    return canAsk ? this.#group.episodes.filter(isCheckable) : [];
  }

  #askAlertmanager(event: AlertEvent): ReturnType<typeof askAlertmanager> {
    const { agent, channel } = this.#settings;
    const asker = { agent, channel, requester: requesterFor(event), thread: keyOf(this.#lease) };
    return askAlertmanager(this.#deps.lookUp, asker, event.name);
  }

  async #save(changes: Change[]): Promise<void> {
    const limits = { retention: this.#deps.store.retention, foldFor: this.#settings.foldFor };
    await this.#lease.commit([], [...saveGroup(keyOf(this.#lease), this.#group, limits), ...changes]);
  }
}
