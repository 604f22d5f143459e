import type { Reply } from "../../../core/outlet.ts";
import { isRuleId } from "../../../core/policy.ts";
import { count } from "../../../core/words.ts";
import { code, escape } from "../text/wire.ts";

const LISTED = 12;

/** Such as "Ran without asking: `billing.refund` 3 times, under rule `small-refunds`". */
export function unaskedText(writes: NonNullable<Reply["unasked"]>): string {
  const lines = writes.slice(0, LISTED).map(({ tool, calls, failed, allowedBy }) => {
    const sources = allowedBy
      .split(", ")
      .map((source) => (isRuleId(source) ? `rule ${code(source)}` : escape(source)));
    const times = calls === 1 ? "once" : count(calls, "time");
    return `${code(tool)} ${times}${failed > 0 ? ` (${failed} failed)` : ""}, under ${sources.join(" and ")}`;
  });
  const rest = writes.slice(LISTED).reduce((sum, { calls }) => sum + calls, 0);
  return `Ran without asking: ${[...lines, ...(rest > 0 ? [count(rest, "more write")] : [])].join("; ")}`;
}
