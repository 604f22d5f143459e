import { grantOffered, votersOf, type Approval, Grant } from "../../core/approval.ts";
import type { PreviewFact } from "../../core/facts.ts";
import { describeScope, isInScope } from "../../core/grant-scope.ts";
import { digest } from "../../core/ids.ts";
import { steeredSince } from "../../core/origins.ts";
import type { Need } from "../../core/policy.ts";
import type { Requester } from "../../core/request.ts";
import type { Thread } from "../../core/thread.ts";
import type { Secrets } from "../../core/secrets.ts";
import { duration } from "../../core/words.ts";
import { defineIndex, defineRecord, type Change, type Guard, type Store } from "../../storage/index.ts";
import { audit } from "../audit/record.ts";
import type { EngineDeps } from "../deps.ts";
import type { Judged } from "../gate/judge.ts";
import { reply } from "../mailboxes.ts";
import { possibleNeeds } from "../rules/approver-table.ts";
import { covers } from "../rules/decide.ts";
import { withOwner } from "../rules/owner.ts";
import { hasChanged } from "../rules/previews.ts";
import { actorFor } from "./actor.ts";
import { fixedArguments } from "./fixed-arguments.ts";
import { withEscalations } from "./needs.ts";
import { loadApprovals } from "./records.ts";

const grantRecord = defineRecord({
  key: (id: string) => `grant:${id}`,
  schema: Grant,
  version: 1,
  ttl: ({ until }) => until - Date.now(),
});

/** The ids of grants, by when each ends. */
const grantIndex = defineIndex({ key: () => "grants", ttl: "forever" })();

const idOf = (thread: string, person: string, tool: string): string =>
  digest([thread, person, tool]).slice(0, 12);

/** The changes that make a grant from an approval, if its rules offer one, and tell its thread. */
export async function grantFrom(
  { secrets, directory }: EngineDeps,
  approval: Approval,
  by: string,
  now: number,
): Promise<Change[]> {
  const ttl = grantOffered(approval);
  if (!ttl) return [];
  const { thread, place, tool, toolVersion, needs, requester, args, fixed = [], circumstances } = approval;
  const id = idOf(thread, requester.id, tool);
  const grant: Grant = {
    id,
    thread,
    place,
    tool,
    toolVersion,
    to: requester.id,
    by,
    needs,
    until: now + ttl,
    askedAt: approval.createdAt,
    given: { args, fixed, circumstances },
  };
  const scope = describeScope({ args, fixed, needs }, secrets.maskSecretsAndTokens);
  const [giver, holder] = await Promise.all([directory.person(by), directory.person(grant.to)]);
  const text = `${giver.name} has allowed ${holder.name} to call \`${tool}\` here without asking for ${duration(ttl)}, with ${scope}. To end that, say \`revoke ${id}\`.`;
  const detail = { grant: id, to: grant.to, scope, until: new Date(grant.until).toISOString() };
  return [
    grantRecord(id).put(grant),
    reply(approval, text),
    grantIndex.removeBelow(now),
    grantIndex.add(id, grant.until),
    audit(secrets, { type: "grant", actor: by, thread, approval: approval.id, tool, detail }),
  ];
}

/** A grant replaces one vote, and only under rules that offer grants. The guard fails once it is revoked. */
export async function findGrant(
  deps: EngineDeps,
  thread: Thread,
  requester: Requester,
  judged: Judged,
): Promise<{ grant: Grant; guard: Guard } | undefined> {
  const { tool } = judged;
  const { needs } = judged.verdict;
  if (requester.kind !== "person" || !needs.every((need) => need.grant && need.quorum === 1))
    return undefined;
  const { value: grant, unchanged } = await deps.store.read(
    grantRecord(idOf(thread.id, requester.id, tool.name)),
  );
  if (!grant) return undefined;
  const valid =
    grant.toolVersion === tool.version &&
    grant.until > Date.now() &&
    (grant.askedAt ?? 0) >= (steeredSince(judged.facts.origins) ?? 0) &&
    (await isAlike(deps, thread, grant, judged)) &&
    (await isStillValid(deps, grant, needs));
  return valid ? { grant, guard: unchanged } : undefined;
}

/** Whether a call is within a grant's scope, both as its card stated it and as the present rules would. */
async function isAlike(deps: EngineDeps, thread: Thread, grant: Grant, judged: Judged): Promise<boolean> {
  const sources = grant.given ? [grant.given] : await approvalsBehind(deps.store, thread, grant);
  const needs = [...grant.needs, ...judged.verdict.needs];
  const fixedIn = (args: Judged["args"]): string[] =>
    fixedArguments(deps.policy, judged.tool, args, needs) ?? [];
  return (
    sources.length > 0 &&
    sources.every(({ args, fixed = [], circumstances }) => {
      const scope = { args, needs, fixed: [...fixed, ...fixedIn(args), ...fixedIn(judged.args)] };
      return isInScope(scope, judged.args) && isPreviewAlike(circumstances?.previews, judged.facts.previews);
    })
  );
}

/** A preview of another charge has other arguments, so previews are paired by their tool. */
function isPreviewAlike(granted: readonly PreviewFact[] = [], asked: readonly PreviewFact[] = []): boolean {
  return asked.every((now) =>
    granted.some(
      (before) => before.tool === now.tool && before.result !== undefined && !hasChanged(before, now),
    ),
  );
}

/** A grant of format 1 does not say what it was given on. It was one of these, so a call must be like them all. */
async function approvalsBehind(store: Store, { calls }: Thread, grant: Grant): Promise<Approval[]> {
  const ids = [...calls.values()].flatMap(({ tool, approval }) =>
    tool === grant.tool && approval ? approval : [],
  );
  return (await loadApprovals(store, ids)).filter(
    (approval) =>
      approval.requester.id === grant.to && grantOffered(approval) && votersOf(approval).includes(grant.by),
  );
}

/** Whether a grant was given under these rules, by someone who could still approve under each. */
async function isStillValid(deps: EngineDeps, grant: Grant, needs: Need[]): Promise<boolean> {
  const sameRules = needs.every((need) => grant.needs.some(({ source }) => source === need.source));
  if (!sameRules || !covers(grant.needs, needs)) return false;
  const { refusal, approves } = await actorFor(deps, grant.by, withEscalations(grant.needs, needs));
  return !refusal && !approves.includes(false);
}

/** The grants that would still allow a call under one of their rules. */
export async function validGrants(deps: EngineDeps, grants: Grant[]): Promise<Grant[]> {
  const offering = deps.policy.rules.flatMap(possibleNeeds).filter((need) => need.grant && need.quorum === 1);
  const answers = await Promise.all(
    grants.map((grant) =>
      Promise.all(
        offering.map((need) => isStillValid(deps, grant, [withOwner(need, grant.given?.args ?? {})])),
      ),
    ),
  );
  return grants.filter((_, index) => answers[index]?.includes(true));
}

export async function liveGrants(store: Store): Promise<Grant[]> {
  const ids = await store.members(grantIndex, { since: Date.now() });
  return store.getExisting(ids.map(grantRecord));
}

export function revocation(secrets: Secrets, { id, thread, tool, to }: Grant, by: string): Change[] {
  return [
    grantRecord(id).delete(),
    grantIndex.remove(id),
    audit(secrets, { type: "revoke", actor: by, thread, tool, detail: { grant: id, to } }),
  ];
}
