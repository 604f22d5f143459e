import { z } from "zod";
import { JsonObject } from "./json.ts";
import type { Justification } from "./justification.ts";

export type Scalar = string | number | boolean;

export interface Bounds {
  gt?: number;
  gte?: number;
  lt?: number;
  lte?: number;
}

/** Every test that is given must hold. */
export interface Condition extends Bounds {
  oneOf?: Scalar[];
  not?: Scalar[];
  present?: boolean;
  matches?: string;
}

/** What one `ask` rule requires of an approval. */
export const Need = z.object({
  /** The rule's `id`, or else words such as `rule 2`. */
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
  /** The only arguments that may differ under that grant. */
  varies: z.array(z.string()).optional(),
  /** A read whose result goes on the card. `{{name}}` in its arguments stands for an argument of the call. */
  preview: z.object({ tool: z.string(), args: JsonObject }).optional(),
});
export type Need = z.infer<typeof Need>;

/** Who may approve, before or after an escalation. */
export function possibleApprovers({ approvers, escalate }: Need): string[] {
  return [...approvers, ...(escalate?.to ?? [])];
}

/** Whether a need's `source` is an `id`, which never has a space. */
export function isRuleId(source: string): boolean {
  return !source.includes(" ");
}

/** A sum or count of the calls in a sliding window. */
export interface Total {
  name: string;
  tools: string[];
  /** The argument to add up. Left out, calls are counted. */
  sum?: string;
  /** `requester`, or argument paths. Each combination of their values has its own total. */
  by: string[];
  per: number;
  only?: "unasked";
}

/** A stretch of time, as a clock in `zone` shows it. Every part that is given must hold, and no end is included. */
export interface Period {
  /** Epoch milliseconds, as if the zone were UTC. */
  from?: number;
  to?: number;
  /** Sunday is 0. */
  days?: number[];
  /** Minutes from the start of the day. `to` is over 1440 for hours that pass midnight. */
  hours?: { from: number; to: number }[];
  zone: string;
}

export interface During {
  only?: Period[];
  except?: Period[];
}

export interface Selector {
  only?: string[];
  except?: string[];
}

export interface Rule {
  tools: string[];
  /** By argument path, such as `options.force`. */
  when: Record<string, Condition>;
  /** By path in the result of `need.preview`. */
  previewWhen?: Record<string, Condition>;
  totals: { total: Total; bounds: Bounds }[];
  /** By argument path, who must have supplied its values: `requester`, or patterns of tools. */
  origins?: Record<string, string[]>;
  during?: During;
  agents: Selector;
  /** Set on a rule from an included file: that file's agents. To the calls of any other it can only add. */
  ownAgents?: string[];
  channels: Selector;
  requesters: Selector;
  decision: "allow" | "ask" | "deny";
  /** Also on a `deny` rule, which asks when it cannot be judged. */
  need: Need;
  /** Approvers by the value of one argument. Those of `need` stand for a value that is not listed. */
  approverTable?: { by: string; table: Record<string, string[]> };
  justification?: Justification;
  /** A template for the card's headline. */
  summary?: string;
}

export interface Rate {
  max: number;
  per: number;
}

/** What the rules rest on. It is part of the policy so that the policy's digest covers it. */
export interface Scope {
  /** Patterns of tools' own names. */
  toolsets: Record<string, { tools: string[]; readOnly: string[] }>;
  /** Each agent's toolsets. */
  agents: Record<string, string[]>;
  /** The id of each channel that the config names. */
  channels: Record<string, string>;
}

export interface Policy {
  scope: Scope;
  rules: Rule[];
  /** For a write that matches no rule. */
  fallback: Need;
  totals: Total[];
  /** By agent, how many writes its model may make in one request without asking. */
  maxUnasked: Record<string, number>;
  /** Patterns of the tools whose results outsiders can write. */
  untrusted: string[];
  admins: string[];
  /** Guests and people from other organisations who may use the bot. */
  guests: string[];
  /** Requests from each requester, and calls of each matching tool. */
  limits: { person?: Rate; tools: (Rate & { tools: string[] })[] };
}

export function entriesOf({ only = [], except = [] }: Selector): string[] {
  return [...only, ...except];
}
