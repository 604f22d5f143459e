import { getOrInsert } from "./maps.ts";
import type { Reply } from "./outlet.ts";
import { isRuleId } from "./policy.ts";
import { allCalls, type Call, type Run } from "./thread.ts";
import { count } from "./words.ts";

type Writes = NonNullable<Reply["unasked"]>;

const LISTED = 12;

const MARKDOWN = { code: (name: string): string => `\`${name}\``, escape: (text: string): string => text };

/** The writes that a run made without asking, by tool and by what allowed them. */
export function unaskedWrites(run: Run): Writes | undefined {
  const groups = new Map<string, Writes[number]>();
  for (const { tool, allowedBy = "", outcome } of allCalls(run).filter(ranUnasked)) {
    const group = getOrInsert(groups, `${tool} ${allowedBy}`, () => ({
      tool,
      allowedBy,
      calls: 0,
      failed: 0,
      unknown: 0,
    }));
    group.calls++;
    if (outcome?.status === "failed" || outcome?.status === "unknown") group[outcome.status]++;
  }
  return groups.size > 0 ? [...groups.values()] : undefined;
}

export function ranUnasked({ allowedBy, outcome }: Call): boolean {
  return allowedBy !== undefined && outcome?.status !== "refused";
}

/** Such as "Ran without asking: `billing.refund` 3 times, under rule `small-refunds`". */
export function describeUnasked(writes: Writes, { code, escape } = MARKDOWN): string {
  const lines = writes.slice(0, LISTED).map(({ tool, calls, failed, unknown, allowedBy }) => {
    const sources = allowedBy
      .split(", ")
      .map((source) => (isRuleId(source) ? `rule ${code(source)}` : escape(source)));
    const times = calls === 1 ? "once" : count(calls, "time");
    const troubles = [failed && `${failed} failed`, unknown && `${unknown} with an unknown outcome`]
      .filter(Boolean)
      .join(", ");
    return `${code(tool)} ${times}${troubles && ` (${troubles})`}, under ${sources.join(" and ")}`;
  });
  const rest = writes.slice(LISTED).reduce((sum, { calls }) => sum + calls, 0);
  return `Ran without asking: ${[...lines, ...(rest > 0 ? [count(rest, "more write")] : [])].join("; ")}`;
}

/** The same line for a client, if its run made any such write. */
export function unaskedNote(run: Run | undefined): string | undefined {
  const writes = run && unaskedWrites(run);
  return writes && describeUnasked(writes);
}
