import type { Place } from "../../core/request.ts";
import type { Change, Store } from "../../storage/index.ts";
import type { AlertEvent } from "./sighting.ts";

const PAST_KEPT = 200;

/** Kinds by when they were last heard. */
const HEARD = "alerts:heard";

/** One alert, from when it fires to when it is over. Its repeats are only counted. */
export interface Episode {
  first: AlertEvent;
  /** The latest post that told of it. */
  latest?: AlertEvent["post"];
  count: number;
  heardAt: number;
  /** The thread of the last time that it fired. */
  before?: { place: Place; at: number };
  /** Set once it has been looked at. `triage` is the run that reported, and `fixes` those that may ask for a fix. */
  look?: { at: number; place: Place; triage: string; fixes: string[] };
  ended?: { at: number; how: "resolved" | "gone" | "replaced"; told?: boolean };
  /** Whether Alertmanager has it. `missing` needs a second opinion, since a restart empties Alertmanager briefly. */
  listed?: "yes" | "missing" | "never";
  /** A digest of what its panel shows. */
  drawn?: string;
}

/** All that is known of the alerts of one name in one channel. */
export interface Kind {
  v: 1;
  episodes: Episode[];
  checkedAt: number;
  /** The panel that lists the episodes that wait their turn. */
  queue?: { id: string; drawn?: string };
}

export async function loadKind(store: Store, key: string): Promise<Kind> {
  const stored = await store.get(key);
  return stored ? (JSON.parse(stored) as Kind) : { v: 1, episodes: [], checkedAt: 0 };
}

export function saveKind(
  key: string,
  kind: Kind,
  { retention, foldFor }: { retention: number; foldFor: number },
): Change[] {
  const oldest = Date.now() - retention;
  // Many sources never say that an alert is over, so one that has long been silent counts as past too.
  const isPast = ({ ended, look, listed, heardAt }: Episode): boolean | undefined =>
    ended ? ended.told : look && listed !== "yes" && heardAt < Date.now() - foldFor;
  const surplus = new Set(kind.episodes.filter(isPast).slice(0, -PAST_KEPT));
  const episodes = kind.episodes.filter((episode) => episode.heardAt > oldest && !surplus.has(episode));
  const score = episodes.reduce((latest, { heardAt }) => Math.max(latest, heardAt), 0);
  return [
    { do: "put", key, value: JSON.stringify({ ...kind, episodes }), ttl: retention },
    { do: "index", index: HEARD, member: key, score, ttl: retention },
    { do: "trim", index: HEARD, below: oldest },
  ];
}

/** The episodes of each kind that have been heard since some time, and the channel that they came to. */
export async function heardSince(
  store: Store,
  since: number,
): Promise<{ place: Place; episodes: Episode[] }[]> {
  const keys = await store.members(HEARD, { since, limit: 500 });
  return Promise.all(
    keys.map(async (key) => ({
      place: { channel: key.split(":")[1] ?? "" },
      episodes: (await loadKind(store, key)).episodes.filter(({ heardAt }) => heardAt >= since),
    })),
  );
}
