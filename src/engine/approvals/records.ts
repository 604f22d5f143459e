import {
  approvalsOn,
  approversOf,
  cardOf,
  isOpen,
  requestersOf,
  unmetNeeds,
  votersOf,
  type Approval,
} from "../../core/approval.ts";
import type { AuditFacts } from "../../core/audit.ts";
import { nameOf } from "../../core/request.ts";
import type { Change, Guard, Store } from "../../storage/backend.ts";
import { audit } from "../audit/record.ts";
import { toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";

export const approvalKey = (id: string): string => `approval:${id}`;

export const indexes = {
  pending: "pending",
  /** By an entry in a list of approvers: a user or a group. */
  waitingFor: (approver: string): string => `waiting-for:${approver}`,
  askedBy: (user: string): string => `asked-by:${user}`,
};

export async function loadApprovals(store: Store, ids: readonly string[]): Promise<Approval[]> {
  const records = await store.getMany(ids.map(approvalKey));
  return records.flatMap((record) => (record ? [JSON.parse(record) as Approval] : []));
}

export async function loadApproval(store: Store, id: string | undefined): Promise<Approval | undefined> {
  return id === undefined ? undefined : (await loadApprovals(store, [id]))[0];
}

export function loadCard(store: Store, card: string): Promise<Approval[]> {
  return loadApprovals(store, approvalsOn(card));
}

/**
 * All that goes with a new state of an approval: the record, its indexes, its audit and a redrawn card.
 * The guard lets only one of two racing changes through.
 */
export function revise(
  { secrets, retention }: Pick<EngineDeps, "secrets" | "retention">,
  before: Approval | undefined,
  after: Approval,
): { guards: Guard[]; changes: Change[] } {
  const { id, thread, run, call, tool } = after;
  const key = approvalKey(id);
  const card = cardOf(id);
  const [was, is] = [before ? indexesOf(before) : [], indexesOf(after)];
  return {
    guards: before ? [{ is: "record", key, value: JSON.stringify(before) }] : [],
    changes: [
      { do: "put", key, value: JSON.stringify(after), ttl: isOpen(after) ? undefined : retention },
      ...was
        .filter((index) => !is.includes(index))
        .map((index): Change => ({ do: "unindex", index, member: id })),
      ...is
        .filter((index) => !was.includes(index))
        .map((index): Change => ({ do: "index", index, member: id, score: after.createdAt })),
      ...factsOf(before, after).map((facts) =>
        audit(secrets, { ...facts, thread, run, call, approval: id, tool }),
      ),
      ...(before ? [toOutbox(`card:${card}`, { kind: "redraw", card }, redrawAfter(after))] : []),
    ],
  };
}

/** A quick call is done within the longer wait, and its card goes to "done" in one update and not three. The shorter lets the answer go first. */
function redrawAfter({ status }: Approval): number {
  return status === "approved" || status === "running" ? 300 : 20;
}

function indexesOf(approval: Approval): string[] {
  if (approval.status !== "pending") return [];
  return [
    indexes.pending,
    ...unmetNeeds(approval).flatMap(approversOf).map(indexes.waitingFor),
    ...requestersOf(approval).map(indexes.askedBy),
  ];
}

/** The audit is read off the change itself, so that no path can make one without the other. */
function factsOf(before: Approval | undefined, after: Approval): AuditFacts[] {
  const { status, by, detail, args, fingerprint, finding } = after;
  const needs = after.needs.map(({ source, approvers, quorum }) => ({ source, approvers, quorum }));
  if (!before) {
    const asked = {
      type: "ask",
      actor: nameOf(after.requester),
      detail: { args, fingerprint, needs, editors: after.editors },
    };
    return status === "pending" ? [asked] : [];
  }
  if (after.reviewedAt !== before.reviewedAt)
    return [{ type: "reviewed", detail: { needs, votes: votersOf(after) } }];
  const facts: AuditFacts[] = after.votes
    .slice(before.votes.length)
    .map((vote) => ({ type: "vote", actor: vote.by }));
  if (finding && !before.finding)
    facts.push({ type: "finding", actor: finding.by, detail: { is: finding.is } });
  if (
    before.status === "pending" &&
    after.needs.some((need, index) => need.escalated !== before.needs[index]?.escalated)
  )
    facts.push({ type: "escalated" });
  if (status === before.status) return facts;
  if (after.editedArgs) facts.push({ type: "edit", actor: by, detail: { args: after.editedArgs } });
  else if (status === "approved") facts.push({ type: status, detail: { approvers: votersOf(after) } });
  else if (["denied", "expired", "withdrawn", "replaced"].includes(status))
    facts.push({ type: status, actor: by, detail: { reason: detail } });
  return facts;
}
