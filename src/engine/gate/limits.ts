import { digest } from "../../core/ids.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Policy, Rate } from "../../core/policy.ts";
import type { Change, Guard } from "../../storage/backend.ts";
import { duration } from "../../core/words.ts";

/** Holds the id of whoever paused all writes. */
export const PAUSED = "paused";

export const NOT_PAUSED: Guard = { is: "record", key: PAUSED, value: undefined };

/** One use of a rate limit: a guard that there is room, and the changes that take it up. */
export interface Use {
  guard: Guard;
  changes: Change[];
  /** Such as `5 in 1 hour`. */
  limit: string;
}

/** Counting the same `member` again is free, so that a retry does not count against itself. */
export function use(name: string, { max, per }: Rate, member: string): Use {
  const index = `rate:${name}`;
  const now = Date.now();
  return {
    guard: { is: "fewer", index, since: now - per, than: max, besides: member },
    changes: [
      { do: "trim", index, below: now - per },
      { do: "index", index, member, score: now, ttl: per },
    ],
    limit: `${max} in ${duration(per)}`,
  };
}

/** Each tool has its own count under each limit that names it. */
export function toolUses({ limits }: Policy, tool: string, call: string): Use[] {
  return limits.tools
    .filter((limit) => nameMatcher(limit.tools)(tool))
    .map((limit) => use(`tool:${tool}:${digest(limit).slice(0, 8)}`, limit, call));
}

export function overLimit(tool: string, { limit }: Use): string {
  return `\`${tool}\` has reached its limit of ${limit}. Try again later.`;
}
