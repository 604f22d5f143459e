import { digest } from "../../core/ids.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Policy, Rate } from "../../core/policy.ts";
import { combine, defineIndex, type Commit, type Guard, type Store } from "../../storage/index.ts";
import { duration } from "../../core/words.ts";

/** The uses of one rate limit, by time. */
const uses = defineIndex({ key: (name: string, _per: number) => `rate:${name}`, ttl: (_name, per) => per });

/** One use of a rate limit: a guard that the limit is not reached, and the changes that count the use. */
interface Use extends Commit {
  /** Such as `5 in 1 hour`. */
  limit: string;
}

/** Counting the same `member` again is free, so that a retry does not count against itself. */
export function use(name: string, { max, per }: Rate, member: string): Use {
  const index = uses(name, per);
  const now = Date.now();
  return {
    guards: [index.hasFewer(max, { since: now - per, besides: member })],
    changes: [index.removeBelow(now - per), index.add(member, now)],
    limit: `${max} in ${duration(per)}`,
  };
}

/** Counts one use at once. Returns the limit, in words, if it is spent. */
export async function spend(
  store: Store,
  name: string,
  rate: Rate,
  member: string,
): Promise<string | undefined> {
  const { guards, changes, limit } = use(name, rate, member);
  return (await store.commit(guards, changes)).ok ? undefined : limit;
}

interface ToolUses extends Commit {
  /** The refusal for the call, if the guard that failed is one of these. */
  whySpent: (failed: Guard | undefined) => string | undefined;
}

/** Each tool has its own count under each limit that names it. */
export function toolUses({ limits }: Policy, tool: string, call: string): ToolUses {
  const all = limits.tools
    .filter((limit) => nameMatcher(limit.tools)(tool))
    .map((limit) => use(`tool:${tool}:${digest(limit).slice(0, 8)}`, limit, call));
  return {
    ...combine(...all),
    whySpent(failed) {
      const spent = all.find(({ guards }) => failed && guards.includes(failed));
      return spent && `\`${tool}\` has reached its limit of ${spent.limit}. Try again later.`;
    },
  };
}
