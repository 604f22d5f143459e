import { z } from "zod";
import { Place } from "../../core/request.ts";
import { defineIndex, defineRecord, type Change, type Store } from "../../storage/index.ts";
import { AlertEvent, Post, titleOf } from "./alert-event.ts";
import { Grouping, labelsOf } from "./grouping.ts";

const PAST_KEPT = 200;

/** One alert, from when it fires to when it is over. Its repeats are only counted. */
const Episode = z.object({
  first: AlertEvent,
  /** The latest post that reported it. */
  latest: Post.optional(),
  count: z.number(),
  /** The time of its latest event. */
  heardAt: z.number(),
  /** The thread of the last time that it fired. */
  before: z.object({ place: Place, at: z.number() }).optional(),
  /** Set once triage has started. `triage` is the run that reports, and `fixes` those that may ask for a fix. */
  look: z
    .object({
      at: z.number(),
      place: Place,
      triage: z.string(),
      fixes: z.array(z.string()),
      /** The engine's thread for `triage`, if that is not the place's own. */
      thread: z.string().optional(),
      /** The agent's run, if it is left to the outage to stop it. */
      agent: z.string().optional(),
    })
    .optional(),
  grouping: Grouping.optional(),
  /** `opening`: others cannot join it yet. `quiet`: its checks and its ending are not posted. */
  outage: z
    .object({
      id: z.string(),
      leads: z.boolean(),
      opening: z.boolean().optional(),
      quiet: z.boolean().optional(),
    })
    .optional(),
  /** `told`: the ending has been announced in its thread, if it has one. */
  ended: z
    .object({ at: z.number(), how: z.enum(["resolved", "gone", "replaced"]), told: z.boolean().optional() })
    .optional(),
  /** Whether Alertmanager has it. A restart empties Alertmanager briefly, so it must be `missing` twice to end. */
  listed: z.enum(["yes", "missing", "never"]).optional(),
  /** A post may have said that it is over, so its next firing is not taken for a repeat. */
  maybeOver: z.boolean().optional(),
  /** A digest of what its panel shows. */
  drawn: z.string().optional(),
});
export type Episode = z.infer<typeof Episode>;

export const isWaiting = ({ look, ended }: Episode): boolean => !look && !ended;

/** Also the id of its panel, and of the outage that it leads. */
export const episodeId = ({ first }: Episode, channel: string): string => `alert:${channel}:${first.id}`;

export function episodeTitle({ first, grouping }: Episode): string {
  return titleOf({ name: first.name, labels: labelsOf(first, grouping) });
}

/** The alerts of one name in one channel. */
const AlertGroup = z.object({
  episodes: z.array(Episode),
  /** When Alertmanager was last asked about them. */
  checkedAt: z.number(),
  /** The panel that lists the episodes that wait for triage. */
  queue: z.object({ id: z.string(), drawn: z.string().optional() }).optional(),
});
export type AlertGroup = z.infer<typeof AlertGroup>;

/** The key is `alerts:` and the id of the group's mailbox. */
const groupRecord = defineRecord({
  key: (key: string) => key,
  schema: AlertGroup,
  version: 1,
  ttl: "retention",
});

/** The keys of groups, by the time of their latest event. */
const groupIndex = defineIndex({ key: () => "alerts:heard", ttl: "retention" })();

export async function loadGroup(store: Store, key: string): Promise<AlertGroup> {
  return (await store.get(groupRecord(key))) ?? { episodes: [], checkedAt: 0 };
}

export function saveGroup(
  key: string,
  group: AlertGroup,
  { retention, foldFor }: { retention: number; foldFor: number },
): Change[] {
  const oldest = Date.now() - retention;
  // Many sources never say that an alert is over, so one that has long been silent counts as past too.
  const isPast = ({ ended, look, listed, heardAt }: Episode): boolean | undefined =>
    ended ? ended.told : look && listed !== "yes" && heardAt < Date.now() - foldFor;
  const surplus = new Set(group.episodes.filter(isPast).slice(0, -PAST_KEPT));
  const episodes = group.episodes.filter((episode) => episode.heardAt > oldest && !surplus.has(episode));
  const score = episodes.reduce((latest, { heardAt }) => Math.max(latest, heardAt), 0);
  return [
    groupRecord(key).put({ ...group, episodes }),
    groupIndex.add(key, score),
    groupIndex.removeBelow(oldest),
  ];
}

/** The groups that were heard of most recently, each with its channel. */
export async function allGroups(store: Store): Promise<{ place: Place; episodes: Episode[] }[]> {
  const keys = await store.members(groupIndex, { limit: 500 });
  return Promise.all(
    keys.map(async (key) => ({
      place: { channel: key.split(":")[1] ?? "" },
      episodes: (await loadGroup(store, key)).episodes,
    })),
  );
}
