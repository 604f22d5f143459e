import { z } from "zod";
import { Circumstances } from "./facts.ts";
import { newId } from "./ids.ts";
import { JsonObject } from "./json.ts";
import { Unit } from "./money.ts";
import { Need, possibleApprovers } from "./policy.ts";
import { personBehind, Place, Requester } from "./request.ts";

const ApprovalStatus = z.enum([
  "pending",
  "approved",
  "running",
  "done",
  "failed",
  "unknown",
  "denied",
  "expired",
  "withdrawn",
  /** An edit, or a change to its tool or rules, put another approval in its place. */
  "replaced",
]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

const Vote = z.object({
  by: z.string(),
  at: z.number(),
  /** The needs that it counts towards, by index. */
  needs: z.array(z.number()),
});
export type Vote = z.infer<typeof Vote>;

const Finding = z.enum(["happened", "did_not_happen", "run_again"]);

const Needs = z.array(Need.extend({ escalated: z.boolean().optional() }));

/** A total, as a card shows it. The amounts are decimals, and are left out if they are not known. */
const ShownTotal = z.object({
  name: z.string(),
  by: z.array(z.string()),
  per: z.number(),
  only: z.literal("unasked").optional(),
  /** The same for calls that count towards the same sum. */
  key: z.string(),
  before: z.string().optional(),
  adds: z.string().optional(),
  unit: Unit.optional(),
});
export type ShownTotal = z.infer<typeof ShownTotal>;

/** People's consent to one call. What it covers never changes; only who must give it, its votes and its status do. */
export const Approval = z.object({
  /** `CARD.N`: the Nth approval on a card. */
  id: z.string(),
  thread: z.string(),
  run: z.string(),
  call: z.string(),
  agent: z.string(),
  place: Place,
  requester: Requester,
  editors: z.array(z.string()),
  tool: z.string(),
  toolVersion: z.string(),
  /** See `Tool.versionFor`. */
  callVersion: z.string().optional(),
  args: JsonObject,
  fingerprint: z.string(),
  needs: Needs,
  previews: z.array(z.object({ tool: z.string(), ok: z.boolean(), text: z.string() })),
  circumstances: Circumstances.optional(),
  /** The start of the requester's own words, masked, if a model made the call of them. */
  request: z.string().optional(),
  /** A rule's `summary`, filled in. */
  summary: z.string().optional(),
  /** As they stood at the last review. */
  totals: z.array(ShownTotal).optional(),
  /** The arguments that a grant from it would hold fixed, if its rules offer one. */
  fixed: z.array(z.string()).optional(),
  /** Why this is being asked again, if it is. */
  again: z.string().optional(),
  createdAt: z.number(),
  /** It comes from a backup, so the call may have run since. Set as a card is read, and not stored. */
  restored: z.boolean().optional(),
  expiresAt: z.number().optional(),

  status: ApprovalStatus,
  votes: z.array(Vote),
  reminded: z.boolean().optional(),
  /** When its needs or votes last changed because the config or the people had. */
  reviewedAt: z.number().optional(),
  approvedAt: z.number().optional(),
  /** Who denied, withdrew or edited it. */
  by: z.string().optional(),
  /** A reason for a denial, or what went wrong. */
  detail: z.string().optional(),
  editedArgs: JsonObject.optional(),
  /** What a person found out about an unknown outcome. */
  finding: z.object({ by: z.string(), is: Finding }).optional(),
});
export type Approval = z.infer<typeof Approval>;

/** What a person can do to an approval. */
const Act = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("approve"), grant: z.boolean().optional() }),
  z.object({ kind: z.literal("deny"), reason: z.string().optional() }),
  z.object({ kind: z.literal("withdraw") }),
  z.object({ kind: z.literal("edit"), args: JsonObject }),
  z.object({ kind: z.literal("find"), is: Finding }),
]);
export type Act = z.infer<typeof Act>;

export const Click = z.object({
  id: z.string(),
  /** An approval's id, or a card's id for all that still wait on it. */
  targets: z.array(z.string()),
  user: z.string(),
  at: z.number(),
  /** Where to tell them if it cannot be done. */
  place: Place,
  act: Act,
});
export type Click = z.infer<typeof Click>;

/** Permission for one person to call one tool in one thread, for a while, much as in the call that was approved. */
export const Grant = z.object({
  id: z.string(),
  thread: z.string(),
  place: Place,
  tool: z.string(),
  toolVersion: z.string(),
  to: z.string(),
  by: z.string(),
  needs: Needs,
  until: z.number(),
  /** When its card was made. Untrusted text from after that ends its cover of a model's calls. */
  askedAt: z.number().optional(),
  /** From the approval that it was given on. Format 1 has none, so there it is read from that approval. */
  given: Approval.pick({ args: true, fixed: true, circumstances: true }).optional(),
});
export type Grant = z.infer<typeof Grant>;

export const MAX_CALLS_PER_STEP = 100;

/** A card's id ends with its size, so that its approvals can be read in one trip. */
export function newCardId(size: number): string {
  return `${newId()}-${size}`;
}

export function approvalsOn(card: string): string[] {
  const size = Math.min(Number(card.split("-")[1]) || 0, MAX_CALLS_PER_STEP);
  return Array.from({ length: size }, (_, index) => `${card}.${index}`);
}

/** Whether an approval has its card to itself. */
export function isAlone(approvalId: string): boolean {
  return cardOf(approvalId).endsWith("-1");
}

export function cardOf(approvalId: string): string {
  return approvalId.replace(/\.\d+$/, "");
}

/** Whether its call has yet to end. */
export function isOpen({ status }: Approval): boolean {
  return status === "pending" || status === "approved" || status === "running";
}

/** Those who asked for the call or edited it. */
export function requestersOf({ requester, editors }: Approval): string[] {
  return [personBehind(requester) ?? [], editors].flat();
}

/** Whether a need lets this person's vote count, if they are among its approvers. */
export function mayVote(approval: Approval, { selfApproval }: Need, user: string): boolean {
  return selfApproval || !requestersOf(approval).includes(user);
}

export function approversOf(need: Approval["needs"][number]): string[] {
  return need.escalated ? possibleApprovers(need) : need.approvers;
}

export function votersOf({ votes }: Approval): string[] {
  return [...new Set(votes.map(({ by }) => by))];
}

export function votesFor(approval: Approval, need: number): Vote[] {
  return approval.votes.filter((vote) => vote.needs.includes(need));
}

export function unmetNeeds(approval: Approval): Approval["needs"] {
  return approval.needs.filter((need, index) => votesFor(approval, index).length < need.quorum);
}

/** It has its votes, but one could not be checked at the last click, so it takes another click. */
export function isUnconfirmed(approval: Approval): boolean {
  return approval.status === "pending" && unmetNeeds(approval).length === 0;
}

/** The needs whose approvers a pending approval waits for. */
export function awaitedNeeds(approval: Approval): Approval["needs"] {
  return isUnconfirmed(approval) ? approval.needs : unmetNeeds(approval);
}

/** How long a grant made from this approval would last, if its rules offer one. */
export function grantOffered({ needs, requester, editors, again }: Approval): number | undefined {
  if (requester.kind !== "person" || editors.length > 0 || again) return undefined;
  const shortest = Math.min(...needs.map((need) => (need.quorum === 1 ? (need.grant ?? 0) : 0)));
  return shortest > 0 ? shortest : undefined;
}
