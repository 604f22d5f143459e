import { Problem } from "../../core/errors.ts";
import type { Place } from "../../core/request.ts";
import type { Change, Store } from "../../storage/index.ts";

export const SEVERITIES = ["sev1", "sev2", "sev3"] as const;

export type Severity = (typeof SEVERITIES)[number];

export interface Incident {
  v: 1;
  number: number;
  title: string;
  severity: Severity;
  owner?: string;
  service?: string;
  pagerduty?: string;
  declaredAt: number;
  resolvedAt?: number;
  /** The thread in which it was declared. A direct message has none that others may read. */
  origin?: { thread: string; url: string };
  /** Where its card is, or until that is posted, the channel that it goes to. */
  place: Place;
  /** What people did, each under the run that did it, so that a run that is repeated does it once. */
  history: { run: string; at: number; by: string; did: string }[];
}

const OPEN = "incidents:open";
const LAST_NUMBER = "incidents:last";
const keyOf = (number: number | string): string => `incident:${number}`;
const threadKey = (thread: string): string => `incident-in:${thread}`;

/** The record of incidents. Each change is one compare-and-set, so people who act at once lose nothing. */
export class Incidents {
  readonly #store: Store;
  readonly #retention: number;

  constructor(store: Store, retention: number) {
    this.#store = store;
    this.#retention = retention;
  }

  async get(number: number): Promise<Incident> {
    return parse(number, await this.#store.get(keyOf(number)));
  }

  /** The latest incident that was declared in a thread, or whose card starts it. */
  async inThread(thread: string): Promise<Incident | undefined> {
    const number = await this.#store.get(threadKey(thread));
    const stored = number && (await this.#store.get(keyOf(number)));
    return stored ? (JSON.parse(stored) as Incident) : undefined;
  }

  /** The most severe first, then the oldest. */
  async open(): Promise<Incident[]> {
    const numbers = await this.#store.members(OPEN, { limit: 100 });
    const incidents = await Promise.all(numbers.map((number) => this.get(Number(number))));
    return incidents.sort((a, b) => a.severity.localeCompare(b.severity) || a.number - b.number);
  }

  async add(thread: string, draft: Omit<Incident, "number">): Promise<Incident> {
    for (;;) {
      const last = await this.#store.get(LAST_NUMBER);
      const incident = { ...draft, number: Number(last ?? 0) + 1 };
      const changes: Change[] = [
        { do: "put", key: LAST_NUMBER, value: String(incident.number) },
        ...this.#saving(incident, [thread]),
      ];
      if (!(await this.#store.commit([{ is: "record", key: LAST_NUMBER, value: last }], changes)))
        return incident;
    }
  }

  /** `thread` becomes one in which commands need no number. */
  async change(number: number, edit: (incident: Incident) => Incident, thread?: string): Promise<Incident> {
    for (;;) {
      const stored = await this.#store.get(keyOf(number));
      const incident = edit(parse(number, stored));
      const changes = this.#saving(incident, thread ? [thread] : []);
      if (!(await this.#store.commit([{ is: "record", key: keyOf(number), value: stored }], changes)))
        return incident;
    }
  }

  /** An open incident is kept for ever. */
  #saving(incident: Incident, threads: string[]): Change[] {
    const { number, resolvedAt } = incident;
    const member = String(number);
    return [
      { do: "put", key: keyOf(number), value: JSON.stringify(incident), ttl: resolvedAt && this.#retention },
      resolvedAt
        ? { do: "unindex", index: OPEN, member }
        : { do: "index", index: OPEN, member, score: number },
      ...threads.map((thread): Change => ({
        do: "put",
        key: threadKey(thread),
        value: member,
        ttl: this.#retention,
      })),
    ];
  }
}

function parse(number: number, stored: string | undefined): Incident {
  if (stored) return JSON.parse(stored) as Incident;
  throw noIncident(number);
}

/** The same whether it does not exist or is private, so that asking reveals nothing. */
export function noIncident(number: number): Problem {
  return new Problem(
    "no_incident",
    `There is no incident ${number} that can be shown here. Say \`incident list\` to see the open ones, and ask about a private one in its own channel.`,
  );
}
