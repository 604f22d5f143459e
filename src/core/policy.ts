import type { JsonObject } from "./json.ts";

export type Scalar = string | number | boolean;

/** Every test that is given must hold. */
export interface Condition {
  oneOf?: Scalar[];
  not?: Scalar[];
  gt?: number;
  gte?: number;
  lt?: number;
  lte?: number;
  present?: boolean;
  matches?: string;
}

/** What one `ask` rule requires of an approval. */
export interface Need {
  /** Such as `rule 2`. */
  source: string;
  reason: string;
  approvers: string[];
  quorum: number;
  selfApproval: boolean;
  /** Durations are in milliseconds. Without this one, the approval never expires. */
  expires?: number;
  remindAfter?: number;
  escalate?: { after: number; to: string[] };
  /** An approver may allow such calls for this long, for the requester, in the thread. */
  grant?: number;
  /** A read whose result goes on the card. `{{name}}` in its arguments stands for an argument of the call. */
  preview?: { tool: string; args: JsonObject };
}

export interface Selector {
  only?: string[];
  except?: string[];
}

export interface Rule {
  tools: string[];
  /** By argument path, such as `options.force`. */
  when: Record<string, Condition>;
  agents: Selector;
  channels: Selector;
  requesters: Selector;
  decision: "allow" | "ask" | "deny";
  /** Also on a `deny` rule, which asks when it cannot be judged. */
  need: Need;
}

export interface Rate {
  max: number;
  per: number;
}

export interface Policy {
  rules: Rule[];
  /** For a write that matches no rule. */
  fallback: Need;
  admins: string[];
  /** Guests and people from other organisations who may use the bot. */
  guests: string[];
  /** Requests from each requester, and calls of each matching tool. */
  limits: { person?: Rate; tools: (Rate & { tools: string[] })[] };
}
