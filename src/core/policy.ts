import { z } from "zod";
import { JsonObject } from "./json.ts";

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
export const Need = z.object({
  /** Such as `rule 2`. */
  source: z.string(),
  reason: z.string(),
  approvers: z.array(z.string()),
  quorum: z.number(),
  selfApproval: z.boolean(),
  /** Durations are in milliseconds. Without this one, the approval never expires. */
  expires: z.number().optional(),
  remindAfter: z.number().optional(),
  escalate: z.object({ after: z.number(), to: z.array(z.string()) }).optional(),
  /** An approver may allow such calls for this long, for the requester, in the thread. */
  grant: z.number().optional(),
  /** A read whose result goes on the card. `{{name}}` in its arguments stands for an argument of the call. */
  preview: z.object({ tool: z.string(), args: JsonObject }).optional(),
});
export type Need = z.infer<typeof Need>;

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
