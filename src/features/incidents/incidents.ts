import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import { Place } from "../../core/request.ts";
import { defineIndex, defineRecord, defineText, type Change, type Store } from "../../storage/index.ts";
import type { Uses } from "../dependencies.ts";

export interface IncidentDeps extends Uses<"engine" | "store" | "board" | "directory" | "lookUp"> {
  /** Where cards go. Left out, each goes to the channel in which it was declared. */
  channel?: string;
}

export const SEVERITIES = ["sev1", "sev2", "sev3"] as const;

export type Severity = (typeof SEVERITIES)[number];

const Incident = z.object({
  number: z.number(),
  title: z.string(),
  severity: z.enum(SEVERITIES),
  owner: z.string().optional(),
  service: z.string().optional(),
  pagerduty: z.string().optional(),
  declaredAt: z.number(),
  resolvedAt: z.number().optional(),
  /** What people last said of its cause and cure. */
  note: z.object({ by: z.string(), text: z.string() }).optional(),
  /** The thread in which it was declared. A direct message has none that others may read. */
  origin: z.object({ thread: z.string(), url: z.string() }).optional(),
  /** Where its card is, or until that is posted, the channel that it goes to. */
  place: Place,
  /** What people did. Each entry names its run, so that a run that is retried does not add it again. */
  history: z.array(z.object({ run: z.string(), at: z.number(), by: z.string(), did: z.string() })),
});
export type Incident = z.infer<typeof Incident>;

const incidentRecord = defineRecord({
  key: (number: number | string) => `incident:${number}`,
  schema: Incident,
  version: 1,
  ttl: ({ resolvedAt }) => (resolvedAt ? "retention" : "forever"),
});
const openNumbers = defineIndex({ key: () => "incidents:open", ttl: "forever" })();
const lastNumber = defineText({ key: () => "incidents:last", ttl: "forever" })();
const numberInThread = defineText({ key: (thread: string) => `incident-in:${thread}`, ttl: "retention" });

export async function getIncident(store: Pick<Store, "get">, number: number): Promise<Incident> {
  const incident = await store.get(incidentRecord(number));
  if (!incident) throw noIncident(number);
  return incident;
}

/** The latest incident that was declared in a thread, or whose card starts it. */
export async function incidentIn(store: Store, thread: string): Promise<Incident | undefined> {
  const number = await store.get(numberInThread(thread));
  return number ? store.get(incidentRecord(number)) : undefined;
}

/** The most severe first, then the oldest. */
export async function openIncidents(store: Store): Promise<Incident[]> {
  const numbers = await store.members(openNumbers, { limit: 100 });
  const incidents = await store.getExisting(numbers.map(incidentRecord));
  return incidents.sort((a, b) => a.severity.localeCompare(b.severity) || a.number - b.number);
}

export function addIncident(
  store: Store,
  thread: string,
  draft: Omit<Incident, "number">,
): Promise<Incident> {
  return store.transact(async ({ get, write }) => {
    let number = (Number(await get(lastNumber)) || 0) + 1;
    // A counter that was lost or damaged must not cost an incident.
    while (await get(incidentRecord(number))) number++;
    const incident = { ...draft, number };
    write(lastNumber.put(String(number)), ...saving(incident, thread));
    return incident;
  });
}

/** Two people who act at once do not overwrite each other. From then on, commands in `thread` need no number. */
export function changeIncident(
  store: Store,
  number: number,
  edit: (incident: Incident) => Incident,
  thread?: string,
): Promise<Incident> {
  return store.transact(async (transaction) => {
    const incident = edit(await getIncident(transaction, number));
    transaction.write(...saving(incident, thread));
    return incident;
  });
}

function saving(incident: Incident, thread: string | undefined): Change[] {
  const { number, resolvedAt } = incident;
  const member = String(number);
  return [
    incidentRecord(number).put(incident),
    resolvedAt ? openNumbers.remove(member) : openNumbers.add(member, number),
    ...(thread ? [numberInThread(thread).put(member)] : []),
  ];
}

/** The same whether it does not exist or is private, so that asking reveals nothing. */
export function noIncident(number: number): Problem {
  return new Problem(
    "no_incident",
    `There is no incident ${number} that can be shown here. Say \`incident list\` to see the open ones, and ask about a private one in its own channel.`,
  );
}
