import { LRUCache } from "lru-cache";
import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import { dataOf, type Asker, type LookUp } from "./ops.ts";

/** How old an answer may be for drawing a card. A vote always asks again. */
export const KEPT_MS = 30_000;

export interface GroupSources {
  asker: () => Asker;
  lookUp: LookUp;
  findByEmail: (email: string) => Promise<string | undefined>;
}

const responders = z.object({
  rows: z.array(z.object({ level: z.number(), slack_id: z.string().nullish(), email: z.string().nullish() })),
});

/** Reads `oncall`, `oncall:next`, `oncall:SERVICE` or `oncall:next:SERVICE`. */
export function readEntry(entry: string): { next: boolean; service?: string } {
  const parts = entry.split(":").slice(1);
  return { next: parts.includes("next"), service: parts.find((part) => part !== "next") };
}

/** The members of such an entry. If the schedule cannot be read it throws a `Problem`, so nobody can approve as on-call. */
export function onCallGroup(
  entry: string,
  deps: GroupSources,
): (options: { fresh: boolean }) => Promise<string[]> {
  const { next, service } = readEntry(entry);

  async function members(): Promise<string[]> {
    const outcome = await deps.lookUp(deps.asker(), "who_is_on_call", service ? { service } : {});
    const rows = dataOf(outcome, responders)?.rows;
    if (!rows)
      throw new Problem(
        "no_on_call",
        `Cannot tell who is \`${entry}\`: ${outcome?.text ?? "its toolset is down."}`,
      );
    const level = [...new Set(rows.map((row) => row.level))].sort((a, b) => a - b)[next ? 1 : 0];
    const people = rows
      .filter((row) => row.level === level)
      .map(async ({ slack_id: id, email }) => id ?? (email ? deps.findByEmail(email) : undefined));
    return (await Promise.all(people)).filter((id) => id !== undefined);
  }

  const known = new LRUCache<string, string[]>({ max: 1, ttl: KEPT_MS, fetchMethod: members });
  return ({ fresh }) => known.forceFetch(entry, { forceRefresh: fresh });
}
