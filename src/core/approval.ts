import { newId } from "./ids.ts";
import type { JsonObject } from "./json.ts";
import type { Need } from "./policy.ts";
import { personBehind, type Place, type Requester } from "./request.ts";

export type ApprovalStatus =
  | "pending"
  | "approved"
  | "running"
  | "done"
  | "failed"
  | "unknown"
  | "denied"
  | "expired"
  | "withdrawn"
  /** An edit, or a change that outgrew it, put another approval in its place. */
  | "replaced";

export interface Vote {
  by: string;
  at: number;
  /** The needs that it counts towards, by index. */
  needs: number[];
}

/** People's consent to one call. What it covers never changes; only who must give it, its votes and its fate do. */
export interface Approval {
  v: 1;
  /** `CARD.N`: the Nth approval on a card. */
  id: string;
  thread: string;
  run: string;
  call: string;
  agent: string;
  place: Place;
  requester: Requester;
  editors: string[];
  tool: string;
  toolVersion: string;
  /** See `Tool.versionFor`. */
  callVersion?: string;
  args: JsonObject;
  fingerprint: string;
  needs: (Need & { escalated?: boolean })[];
  previews: { tool: string; ok: boolean; text: string }[];
  /** Why this is being asked again, if it is. */
  again?: string;
  createdAt: number;
  expiresAt?: number;

  status: ApprovalStatus;
  votes: Vote[];
  reminded?: boolean;
  /** When its needs or votes last changed because the config or the people had. */
  reviewedAt?: number;
  approvedAt?: number;
  /** Who denied, withdrew or edited it. */
  by?: string;
  /** A reason for a denial, or what went wrong. */
  detail?: string;
  editedArgs?: JsonObject;
  /** What a person found out about an unknown outcome. */
  finding?: { by: string; is: "happened" | "did_not_happen" | "run_again" };
}

/** What a person can do to an approval. */
export type Act =
  | { kind: "approve"; grant?: boolean }
  | { kind: "deny"; reason?: string }
  | { kind: "withdraw" }
  | { kind: "edit"; args: JsonObject }
  | { kind: "find"; is: NonNullable<Approval["finding"]>["is"] };

export interface Click {
  id: string;
  /** An approval's id, or a card's id for all that still wait on it. */
  targets: string[];
  user: string;
  at: number;
  /** Where to tell them if it cannot be done. */
  place: Place;
  act: Act;
}

/** Leave for one person to call one tool in one thread, for a while, without asking. */
export interface Grant {
  id: string;
  thread: string;
  place: Place;
  tool: string;
  toolVersion: string;
  to: string;
  by: string;
  needs: Need[];
  until: number;
}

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

/** Those who asked for the call or shaped it. */
export function requestersOf({ requester, editors }: Approval): string[] {
  return [personBehind(requester) ?? [], editors].flat();
}

export function approversOf(need: Approval["needs"][number]): string[] {
  return need.escalated ? [...need.approvers, ...(need.escalate?.to ?? [])] : need.approvers;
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

/** How long a grant made from this approval would last, if its rules offer one. */
export function grantOffered({ needs, requester, editors, again }: Approval): number | undefined {
  if (requester.kind !== "person" || editors.length > 0 || again) return undefined;
  const shortest = Math.min(...needs.map((need) => (need.quorum === 1 ? (need.grant ?? 0) : 0)));
  return shortest > 0 ? shortest : undefined;
}
