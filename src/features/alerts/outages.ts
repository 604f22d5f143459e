import { z } from "zod";
import { digest } from "../../core/ids.ts";
import { Place } from "../../core/request.ts";
import type { Thread } from "../../core/thread.ts";
import { defineIndex, defineMailbox, defineRecord, type Store } from "../../storage/index.ts";
import { alertsIn } from "./alerts-in-thread.ts";
import { StoredVerdict } from "./stored-verdict.ts";

/** A recent outage, as an alert that might join it sees it. Its id is that of the alert that leads it. */
const Joinable = z.object({
  id: z.string(),
  title: z.string(),
  environment: z.string(),
  /** When its first alert began, and when the bot opened it. */
  began: z.number(),
  openedAt: z.number(),
  /** The highest severity that has been investigated. */
  rank: z.number(),
  /** Its alerts' services and causes, such as `service:db`. */
  keys: z.array(z.string()),
  /** Its thread and triage run. Unset while its thread is being started and its cause is being read. */
  lead: z.object({ place: Place, triage: z.string() }).optional(),
});
export type Joinable = z.infer<typeof Joinable>;

export const recentOutages = defineRecord({
  key: (channel: string) => `outages:${channel}`,
  schema: z.object({ outages: z.array(Joinable) }),
  version: 1,
  ttl: 24 * 3_600_000,
});

export function changeJoinable(
  store: Store,
  channel: string,
  id: string,
  edit: (outage: Joinable) => Partial<Joinable>,
): Promise<void> {
  return store.transact(async ({ get, write }) => {
    const { outages = [] } = (await get(recentOutages(channel))) ?? {};
    const changed = outages.map((outage) => (outage.id === id ? { ...outage, ...edit(outage) } : outage));
    if (digest(changed) !== digest(outages)) write(recentOutages(channel).put({ outages: changed }));
  });
}

/** The ids of an outage's alerts that have not ended. */
export const openAlerts = defineIndex({ key: (outage: string) => `outage-open:${outage}`, ttl: "retention" });

const Member = z.object({
  id: z.string(),
  name: z.string(),
  key: z.string(),
  title: z.string(),
  at: z.number(),
  keys: z.array(z.string()),
  place: Place,
  /** The engine's thread that holds its triage run. */
  thread: z.string(),
  triage: z.string(),
  /** The run in which the agent investigates. It goes on until the whole outage is over. */
  agent: z.string().optional(),
  /** Set if the bot posted the alert itself: the text of that post. */
  text: z.string().optional(),
  ended: z.object({ at: z.number(), resolved: z.boolean() }).optional(),
});
export type Member = z.infer<typeof Member>;

/** Only the outage's mailbox changes it. The first member leads. */
export const outageRecord = defineRecord({
  key: (id: string) => `outage:${id}`,
  schema: z.object({ members: z.array(Member), over: z.boolean() }),
  version: 1,
  ttl: "retention",
});

const OutageVerdict = StoredVerdict.extend({ run: z.string() });
export type OutageVerdict = z.infer<typeof OutageVerdict>;

/** The leading alert's verdict or, if that has no fix, the first that has one. */
export const outageVerdict = defineRecord({
  key: (id: string) => `outage-verdict:${id}`,
  schema: OutageVerdict.extend({ settled: z.boolean() }),
  version: 1,
  ttl: "retention",
});

/** A message has an alert that has joined or ended. One without says that the verdict has changed. */
export const outageMailbox = defineMailbox({
  name: "outage-news",
  schema: z.object({ member: Member.optional() }),
  version: 1,
});

/** The titles of the alerts that have not ended: a thread's own, and the others of their outages. */
export async function firingIn(store: Store, thread: Thread): Promise<string[]> {
  const alerts = alertsIn(thread);
  const ids = new Set(alerts.flatMap(({ outage }) => outage ?? []));
  const outages = await store.getExisting([...ids].map(outageRecord));
  const others = outages.flatMap(({ members }) => members).filter((member) => member.thread !== thread.id);
  return [...new Set([...alerts, ...others].filter(({ ended }) => !ended).map(({ title }) => title))];
}
