import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../core/ids.ts";
import { quoted } from "../../core/words.ts";
import type { Change, Snapshot } from "../../storage/index.ts";
import { dataOf, type Asker } from "../oncall/ops.ts";
import { askerFor, type AlertChannel, type AlertDeps } from "./deps.ts";
import { episodeId, episodeTitle, isWaiting, type Episode } from "./episodes.ts";
import { changeJoinable, openAlerts, recentOutages, type Joinable } from "./outages.ts";
import { episodePanel } from "./panels.ts";
import { begin } from "./respond.ts";
import { beganAt, groupingOf, rankOf, withCauses } from "./grouping.ts";
import { Services } from "./target.ts";

/** Alerts that begin this close to an outage's first alert may join it. */
const WINDOW_MS = 15 * 60_000;

/** A graver alert that comes this much later than a warning is investigated too. */
const LATER_MS = 2 * 60_000;

/** How long others wait for an outage that is being opened: a little over the time that a read may take. */
const OPENING_MS = 15_000;

const KEPT = { ms: 3_600_000, outages: 300 };
const AT_ONCE = 20;

/** Past this many alerts in one thread, further checks are not posted. `alert list` has them. */
const MOST_POSTED = 10;

interface LeasedGroup {
  key: string;
  episodes: Episode[];
  ending: AbortSignal;
  save(changes: Change[]): Promise<void>;
}

/** Has each waiting alert of a group join an outage or, as far as the limit allows, lead a new one. */
export class AlertPlacer {
  readonly #deps: AlertDeps;
  readonly #settings: AlertChannel;
  readonly #group: LeasedGroup;

  constructor(deps: AlertDeps, settings: AlertChannel, group: LeasedGroup) {
    this.#deps = deps;
    this.#settings = settings;
    this.#group = group;
  }

  async placeAll(): Promise<void> {
    const { episodes, ending } = this.#group;
    const ungrouped = episodes.filter((episode) => isWaiting(episode) && !episode.grouping);
    const listed = ungrouped[0] && (await this.#deps.lookUp(this.#asker(ungrouped[0]), "list_services"));
    const catalogue = dataOf(listed, Services);
    for (const episode of ungrouped) episode.grouping = groupingOf(episode.first, catalogue);
    do await this.#announceLeads();
    while (!ending.aborted && episodes.some(isWaiting) && (await this.#placeSome()));
  }

  /** Returns false if nothing more can be done for now. */
  async #placeSome(): Promise<boolean> {
    const waiting = this.#group.episodes.filter(isWaiting);
    const stored = await this.#deps.store.read(recentOutages(this.#settings.channel));
    const near = await this.#openNear(waiting, stored.value?.outages ?? []);
    const candidates = (episode: Episode): Joinable[] => near.filter((outage) => isNear(episode, outage));

    const joining = waiting.flatMap((episode) => {
      const outage = candidates(episode).find((each) => each.lead && sharedKey(episode, each));
      return outage ? [{ episode, outage }] : [];
    });
    if (joining.length > 0) return this.#join(joining.slice(0, AT_ONCE));

    // An alert with no outage near it leads at once, and its cause is read while its triage runs.
    const unread = waiting.filter((episode) => !episode.grouping?.complete && candidates(episode).length > 0);
    if (unread.length > 0) {
      await Promise.all(unread.slice(0, AT_ONCE).map((episode) => this.#readCauses(episode)));
      return true;
    }

    const next = waiting.find((episode) => candidates(episode).every(({ lead }) => lead));
    if (!next) return sleep(50, true);
    if (!(await this.#isWithinLimit(next))) return false;
    await this.#lead(next, stored);
    return true;
  }

  /** The outages that still have an alert, and that began near one of these. */
  async #openNear(waiting: Episode[], outages: Joinable[]): Promise<Joinable[]> {
    const near = outages.filter(
      (outage) =>
        (outage.lead ?? Date.now() - outage.openedAt < OPENING_MS) &&
        // After a crash, an alert may find the outage that it was opening.
        !waiting.some((episode) => this.#idOf(episode) === outage.id) &&
        waiting.some((episode) => isNear(episode, outage)),
    );
    const sizes = await Promise.all(near.map(({ id }) => this.#deps.store.size(openAlerts(id))));
    return near.filter((_, index) => sizes[index]);
  }

  async #join(joining: { episode: Episode; outage: Joinable }[]): Promise<true> {
    const { store, board } = this.#deps;
    const answered = new Set(this.#group.episodes.map(({ look }) => look?.place.message));
    const changes: Promise<Change[]>[] = [];
    for (const outage of new Set(joining.map((each) => each.outage))) {
      if (!outage.lead) continue;
      const { id, title, lead } = outage;
      let size = await store.size(openAlerts(id));
      const url = await board.linkTo(lead.place).catch(() => undefined);
      for (const { episode } of joining.filter((each) => each.outage === outage)) {
        const { first } = episode;
        const place = first.post?.place ?? lead.place;
        const hasOwnThread = first.post !== undefined && !answered.has(place.message);
        answered.add(place.message);
        const isGraver = rankOf(first) > outage.rank && beganAt(first) > outage.began + LATER_MS;
        if (isGraver) await this.#change(id, { rank: (outage.rank = rankOf(first)) });
        episode.outage = { id, leads: false, quiet: ++size > MOST_POSTED && !hasOwnThread && !isGraver };
        const why = reasonFor(sharedKey(episode, outage) ?? "");
        const partOf = { title, why, url: place.thread === lead.place.thread ? undefined : url };
        changes.push(
          begin(this.#deps, this.#settings, episode, place, { partOf, checksOnly: !isGraver, lead }),
        );
      }
    }
    await this.#group.save((await Promise.all(changes)).flat());
    return true;
  }

  /** One group gets half of the limit at most, which leaves room for the alerts of other groups. */
  async #isWithinLimit(episode: Episode): Promise<boolean> {
    const { agent, limit } = this.#settings;
    const recent = this.#group.episodes.filter(
      ({ look, outage }) => look && outage?.leads !== false && look.at > Date.now() - limit.per,
    );
    if (recent.length >= Math.ceil(limit.max / 2)) return false;
    return !(await this.#deps.engine.spend(`alerts:${agent.name}`, limit, this.#idOf(episode)));
  }

  /** Does nothing if the outages have changed since they were read, because the alert may now belong to one. */
  async #lead(episode: Episode, stored: Snapshot<{ outages: Joinable[] }>): Promise<void> {
    const { store, board } = this.#deps;
    const [{ channel }, { first, grouping }, id] = [this.#settings, episode, this.#idOf(episode)];
    const canBeJoined = grouping !== undefined && grouping.keys.length > 0;
    if (canBeJoined) {
      const { environment, keys } = grouping;
      const [title, began] = [episodeTitle(episode), beganAt(first)];
      const own = { id, title, environment, keys, began, openedAt: Date.now(), rank: rankOf(first) };
      const others =
        stored.value?.outages.filter((each) => each.id !== id && each.openedAt > Date.now() - KEPT.ms) ?? [];
      const outages = [...others, own].slice(-KEPT.outages);
      const changes = [recentOutages(channel).put({ outages }), openAlerts(id).add(id, first.at)];
      if (!(await store.commit([stored.unchanged], changes)).ok) return;
      episode.outage = { id, leads: true, opening: true };
    }
    let place = first.post?.place;
    if (!place) {
      const panel = episodePanel(episode);
      place = await board.open(id, { channel }, panel);
      episode.drawn = digest(panel);
    }
    await this.#group.save(await begin(this.#deps, this.#settings, episode, place));
  }

  /** Lets other alerts join the outages that this group's alerts have opened. */
  async #announceLeads(): Promise<void> {
    for (const episode of this.#group.episodes) {
      const { outage, look } = episode;
      if (!outage?.opening || !look) continue;
      await this.#readCauses(episode);
      await this.#change(outage.id, {
        keys: episode.grouping?.keys ?? [],
        lead: { place: look.place, triage: look.triage },
      });
      outage.opening = undefined;
    }
  }

  async #readCauses(episode: Episode): Promise<void> {
    const { first, grouping } = episode;
    episode.grouping =
      grouping && (await withCauses(this.#deps.lookUp, this.#asker(episode), first, grouping));
  }

  #change(id: string, change: Partial<Joinable>): Promise<void> {
    return changeJoinable(this.#deps.store, this.#settings.channel, id, () => change);
  }

  #idOf(episode: Episode): string {
    return episodeId(episode, this.#settings.channel);
  }

  #asker({ first }: Episode): Asker {
    return askerFor(this.#settings, first, this.#group.key);
  }
}

function isNear({ first, grouping }: Episode, { environment, began }: Joinable): boolean {
  return (
    grouping?.environment === environment &&
    grouping.keys.length > 0 &&
    Math.abs(beganAt(first) - began) <= WINDOW_MS
  );
}

function sharedKey({ grouping }: Episode, { keys }: Joinable): string | undefined {
  return grouping?.keys.find((key) => keys.includes(key));
}

/** Such as "the service `db`". */
function reasonFor(key: string): string {
  const [, kind = "", name = ""] = /(\w+):(.*)/s.exec(key) ?? [];
  return `the ${kind} ${quoted(name, 80)}`;
}
