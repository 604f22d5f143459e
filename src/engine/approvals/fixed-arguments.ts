import { leavesOf } from "../../core/grant-scope.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Condition, Need, Policy } from "../../core/policy.ts";
import type { Tool } from "../../core/tools.ts";
import { policyFor } from "../rules/decide.ts";
import { choicesOf, schemasAt } from "../rules/schemas-at.ts";

/** The paths that a grant holds fixed: the enums among a call's arguments, and whatever the tool's rules test. Undefined if no grant is offered. */
export function fixedArguments(
  policy: Policy,
  tool: Tool,
  args: JsonObject,
  needs: readonly Need[],
): string[] | undefined {
  if (!needs.every(({ grant }) => grant)) return undefined;
  const paths = new Set([...leavesOf(args).values()].map(({ path }) => path));
  const enums = [...paths].filter((path) => schemasAt(tool, path).some(choicesOf));
  const tested = policyFor(policy, tool.name).rules.flatMap(({ when, totals, approverTable }) => [
    ...Object.entries(when).flatMap(([path, condition]) => (isOnSize(condition) ? [] : path)),
    ...totals.flatMap(({ total }) => total.by),
    ...(approverTable ? [approverTable.by] : []),
  ]);
  return [...new Set([...enums, ...tested])];
}

/** A number that is only compared with bounds may still be lower. */
function isOnSize({ oneOf, not, matches, present }: Condition): boolean {
  return (oneOf ?? not ?? matches ?? present) === undefined;
}
