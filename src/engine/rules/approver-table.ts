import { asText, type JsonObject } from "../../core/json.ts";
import type { Need, Rule } from "../../core/policy.ts";
import { normalize, valuesAt } from "./conditions.ts";

/** What a rule requires of one call. If a list of values chooses several rows of its table, each must approve. */
export function needsFor({ need, approverTable }: Rule, args: JsonObject): Need[] {
  if (!approverTable) return [need];
  const { by, table } = approverTable;
  const rows = valuesAt(args, by).map((value) =>
    Object.keys(table).find((row) => value !== undefined && normalize(row) === normalize(asText(value))),
  );
  return [...new Set(rows)].map((row) => ({
    ...need,
    approvers: row === undefined ? need.approvers : (table[row] ?? []),
    reason: `${need.reason} (${by}: ${row ?? "not in the rule's table"})`,
  }));
}

/** All that a rule can require, whatever the call. */
export function possibleNeeds({ need, approverTable }: Rule): Need[] {
  return [need, ...Object.values(approverTable?.table ?? {}).map((approvers) => ({ ...need, approvers }))];
}
