import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { Change, Consumer, Lease } from "../../storage/index.ts";
import { dataOf, opsTool } from "../oncall/ops.ts";
import { activeAlerts, compare, expand, isCheckable, lacksLabels, type Active } from "./alertmanager.ts";
import { episodeId, isWaiting, loadGroup, saveGroup, type Episode, type AlertGroup } from "./episodes.ts";
import { deduplicate } from "./deduplicate.ts";
import { alertMailbox } from "./intake.ts";
import { forgetOpen, idOf } from "./known-posts.ts";
import { episodePanel, queuePanel } from "./panels.ts";
import { askerFor, type AlertChannel, type AlertDeps } from "./deps.ts";
import { outageRecord } from "./outages.ts";
import { AlertPlacer } from "./place-alerts.ts";
import { close } from "./end-episode.ts";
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
    // Endings come first, so that an alert that returns does not join the outage that it has just ended.
    await this.#announceEndings();
    await this.#placeWaiting();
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
      deduplicate(this.#group.episodes, event, this.#settings.fold_for);
    await this.#save(messages.flatMap((message) => this.#lease.taking(message)));
  }

  #placeWaiting(): Promise<void> {
    const save = (changes: Change[]): Promise<void> => this.#save(changes);
    const group = {
      key: keyOf(this.#lease),
      episodes: this.#group.episodes,
      ending: this.#lease.ending,
      save,
    };
    return new AlertPlacer(this.#deps, this.#settings, group).placeAll();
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
    const counted = named.filter(({ listed }) => due || listed !== "missing");
    if (active) compare(counted, active);
    this.#group.checkedAt = Date.now();
  }

  async #announceEndings(): Promise<void> {
    const { episodes } = this.#group;
    const untold = episodes.filter(({ ended }) => ended && !ended.told);
    if (untold.length === 0) return;
    const openPosts = new Set(
      episodes.flatMap(({ ended, latest }) => (latest && !ended ? [idOf(latest)] : [])),
    );
    const changes: Change[] = [];
    for (const episode of untold) {
      const { ended, latest } = episode;
      if (ended) ended.told = true;
      changes.push(...(await close(this.#deps, episode)));
      if (latest && !openPosts.has(idOf(latest))) changes.push(forgetOpen(latest));
    }
    await this.#save(changes);
  }

  async #drawCounts(): Promise<void> {
    const { board, logger } = this.#deps;
    for (const episode of this.#group.episodes) {
      const panel = episodePanel(episode);
      if (!episode.look || (!episode.drawn && episode.count === 1) || episode.drawn === digest(panel))
        continue;
      const id = episodeId(episode, this.#settings.channel);
      if (await this.#isInSummary(episode)) continue;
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

  /** An outage's summary takes the place of the bot's own posts for its alerts. */
  async #isInSummary({ first, outage }: Episode): Promise<boolean> {
    if (!outage || (first.post && !outage.quiet)) return false;
    return !outage.leads || ((await this.#deps.store.get(outageRecord(outage.id)))?.members.length ?? 0) > 1;
  }

  async #drawQueue(): Promise<void> {
    const { board, engine } = this.#deps;
    const { channel, limit } = this.#settings;
    const [group, waiting] = [this.#group, this.#waiting()];
    const [next] = waiting;
    const isLong =
      next && (waiting.length >= WORTH_SHOWING.alerts || Date.now() - next.first.at > WORTH_SHOWING.ms);
    if (isLong && !group.queue) {
      const id = `${episodeId(next, channel)}:queue`;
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
    return this.#group.episodes.filter(isWaiting);
  }

  #checkable(): Episode[] {
    const canAsk = opsTool(this.#deps.catalogue.list(this.#settings.agent.toolsets), "active_alerts");
    return canAsk ? this.#group.episodes.filter(isCheckable) : [];
  }

  /** The active alerts of one name. Undefined if Alertmanager is not configured or did not answer. */
  async #askAlertmanager(event: AlertEvent): Promise<Active | undefined> {
    const asker = askerFor(this.#settings, event, keyOf(this.#lease));
    return dataOf(await this.#deps.lookUp(asker, "active_alerts", { alertname: event.name }), activeAlerts);
  }

  async #save(changes: Change[]): Promise<void> {
    const limits = { retention: this.#deps.store.retention, foldFor: this.#settings.fold_for };
    await this.#lease.commit([], [...saveGroup(keyOf(this.#lease), this.#group, limits), ...changes]);
  }
}
