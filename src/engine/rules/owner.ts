import type { JsonObject } from "../../core/json.ts";
import type { Need } from "../../core/policy.ts";
import { normalize } from "./conditions.ts";

/** The approver `owner` is the owner of the service that a call names. If it names none, that is nobody. */
export function withOwner(need: Need, { service }: JsonObject): Need {
  if (typeof service !== "string") return need;
  const named = (entries: string[]): string[] =>
    entries.map((entry) => (entry === "owner" ? `owner:${normalize(service)}` : entry));
  const { approvers, escalate } = need;
  return {
    ...need,
    approvers: named(approvers),
    escalate: escalate && { ...escalate, to: named(escalate.to) },
  };
}

export const isOwner = (entry: string): boolean => /^owner(?::|$)/.test(entry);
