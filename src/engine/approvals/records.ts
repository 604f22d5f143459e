import { z } from "zod";
import {
  approvalsOn,
  approversOf,
  cardOf,
  isOpen,
  requestersOf,
  awaitedNeeds,
  votersOf,
  Approval,
} from "../../core/approval.ts";
import type { AuditFacts } from "../../core/audit.ts";
import type { JsonObject } from "../../core/json.ts";
import { nameOf } from "../../core/request.ts";
import {
  defineCollection,
  defineIndex,
  defineRecord,
  type Change,
  type Commit,
  type IndexRef,
  type Preloaded,
  type Store,
} from "../../storage/index.ts";
import { audit } from "../audit/record.ts";
import { threadMailbox, toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { countWait } from "./waits.ts";

export const approvalRecord = defineRecord({
  key: (id: string) => `approval:${id}`,
  schema: Approval,
  version: 1,
  ttl: (approval) => (isOpen(approval) ? "forever" : "retention"),
});

/** The ids of pending approvals, by when each was made. An approval leaves them when it is decided. */
export const indexes = {
  pending: defineIndex({ key: () => "pending", ttl: "forever" }),
  /** By an entry in a list of approvers: a user or a group. */
  waitingFor: defineIndex({ key: (approver: string) => `waiting-for:${approver}`, ttl: "forever" }),
  askedBy: defineIndex({ key: (user: string) => `asked-by:${user}`, ttl: "forever" }),
};

const indexAt = defineIndex({ key: (key: string) => key, ttl: "forever" });

/** The thread and the indexes that point to each pending approval, kept apart in case its record cannot be read. */
const references = defineCollection({
  key: "pending-references",
  schema: z.object({ thread: z.string(), indexKeys: z.array(z.string()) }),
  version: 1,
  ttl: "forever",
});

/** The changes that end the calls of a card whose approvals were pending, and are not among those that could be `read`. */
export async function endUnreadable(
  store: Store,
  card: string,
  read: readonly Approval[],
): Promise<Change[]> {
  const missing = approvalsOn(card).filter((id) => !read.some((approval) => approval.id === id));
  const found = await store.getMany(missing.map(references));
  return missing.flatMap((id, at) =>
    found[at]
      ? [
          threadMailbox.send(found[at].thread, { kind: "settled", approval: id }),
          approvalRecord(id).expire("retention"),
          references(id).delete(),
          ...found[at].indexKeys.map((key) => indexAt(key).remove(id)),
          toOutbox(`card:${card}`, { kind: "redraw", card }),
        ]
      : [],
  );
}

export function approvalKeys(ids: readonly string[]): string[] {
  return ids.map((id) => approvalRecord(id).address.key);
}

export function loadApprovals(
  store: Store,
  ids: readonly string[],
  preloaded?: Preloaded,
): Promise<Approval[]> {
  return store.getExisting(ids.map(approvalRecord), preloaded);
}

export function loadCard(store: Store, card: string, preloaded?: Preloaded): Promise<Approval[]> {
  return loadApprovals(store, approvalsOn(card), preloaded);
}

/**
 * All that goes with a new state of an approval: the record, its indexes, its audit and a redrawn card.
 * The guard lets only one of two racing changes through.
 */
export function revise(
  { secrets }: Pick<EngineDeps, "secrets">,
  before: Approval | undefined,
  after: Approval,
  auditDetail?: JsonObject,
): Commit {
  const { id, thread, run, call, tool } = after;
  const record = approvalRecord(id);
  const card = cardOf(id);
  const [was, is] = [before ? indexesOf(before) : [], indexesOf(after)];
  return {
    guards: before ? [record.is(before)] : [],
    changes: [
      record.put(after),
      ...(after.status === "pending"
        ? [references(id).put({ thread, indexKeys: is.map(({ key }) => key) })]
        : []),
      ...(after.status !== "pending" && before?.status === "pending" ? [references(id).delete()] : []),
      ...without(was, is).map((index) => index.remove(id)),
      ...without(is, was).map((index) => index.add(id, after.createdAt)),
      ...factsOf(before, after).map((facts) =>
        audit(secrets, { ...facts, thread, run, call, approval: id, tool }, auditDetail),
      ),
      ...countWait(before, after),
      ...(before ? [toOutbox(`card:${card}`, { kind: "redraw", card }, redrawAfter(after))] : []),
    ],
  };
}

/**
 * How long a redraw is delayed. 300 ms lets a quick call end first, so its card is updated once and not three times.
 * 20 ms lets the answer be posted first.
 */
function redrawAfter({ status }: Approval): number {
  return status === "approved" || status === "running" ? 300 : 20;
}

function without(some: IndexRef[], others: IndexRef[]): IndexRef[] {
  return some.filter(({ key }) => !others.some((other) => other.key === key));
}

function indexesOf(approval: Approval): IndexRef[] {
  if (approval.status !== "pending") return [];
  return [
    indexes.pending(),
    ...awaitedNeeds(approval)
      .flatMap(approversOf)
      .map((entry) => indexes.waitingFor(entry)),
    ...requestersOf(approval).map((user) => indexes.askedBy(user)),
  ];
}

/** Audit records are derived from the change, so that no code can change an approval without them. */
function factsOf(before: Approval | undefined, after: Approval): AuditFacts[] {
  const { status, by, detail, args, fingerprint, finding, editors, circumstances } = after;
  const needs = after.needs.map(({ source, approvers, quorum }) => ({ source, approvers, quorum }));
  if (!before) {
    const asked = { args, fingerprint, needs, editors, justification: circumstances?.justification };
    return status === "pending" ? [{ type: "ask", actor: nameOf(after.requester), detail: asked }] : [];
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
