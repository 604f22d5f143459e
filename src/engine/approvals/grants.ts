import { grantOffered, type Approval, Grant } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import type { Need } from "../../core/policy.ts";
import type { Requester } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import { defineIndex, defineRecord, type Change, type Guard, type Store } from "../../storage/index.ts";
import type { Tool } from "../../core/tools.ts";
import { audit } from "../audit/record.ts";
import type { EngineDeps } from "../deps.ts";
import { covers } from "../rules/decide.ts";
import { actorFor } from "./actor.ts";
import { withEscalations } from "./needs.ts";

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

/** The changes that make a grant from an approval, if its rules offer one. */
export function grantFrom(secrets: Secrets, approval: Approval, by: string, now: number): Change[] {
  const ttl = grantOffered(approval);
  if (!ttl) return [];
  const { thread, place, tool, toolVersion, needs, requester } = approval;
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
  };
  const detail = { grant: id, to: grant.to, until: new Date(grant.until).toISOString() };
  return [
    grantRecord(id).put(grant),
    grantIndex.removeBelow(now),
    grantIndex.add(id, grant.until),
    audit(secrets, { type: "grant", actor: by, thread, approval: approval.id, tool, detail }),
  ];
}

/** A grant replaces one vote, and only under rules that offer grants. The guard fails once it is revoked. */
export async function findGrant(
  deps: EngineDeps,
  thread: string,
  requester: Requester,
  { tool, verdict: { needs } }: { tool: Tool; verdict: { needs: Need[] } },
): Promise<{ grant: Grant; guard: Guard } | undefined> {
  if (requester.kind !== "person" || !needs.every((need) => need.grant && need.quorum === 1))
    return undefined;
  const { value: grant, unchanged } = await deps.store.read(
    grantRecord(idOf(thread, requester.id, tool.name)),
  );
  if (!grant) return undefined;
  const valid =
    grant.toolVersion === tool.version &&
    grant.until > Date.now() &&
    (await isStillValid(deps, grant, needs));
  return valid ? { grant, guard: unchanged } : undefined;
}

/** Whether a grant was given under these rules, by someone who could still approve under each. */
async function isStillValid(deps: EngineDeps, grant: Grant, needs: Need[]): Promise<boolean> {
  const sameRules = needs.every((need) => grant.needs.some(({ source }) => source === need.source));
  if (!sameRules || !covers(grant.needs, needs)) return false;
  const present = { needs: withEscalations(grant.needs, needs) };
  const giver = (await actorFor(deps, grant.by, [present]))(present);
  return typeof giver !== "string" && !giver.approves.includes(false);
}

/** The grants that would still allow a call under one of their rules. */
export async function validGrants(deps: EngineDeps, grants: Grant[]): Promise<Grant[]> {
  const offering = deps.policy.rules
    .map((rule) => rule.need)
    .filter((need) => need.grant && need.quorum === 1);
  const answers = await Promise.all(
    grants.map((grant) => Promise.all(offering.map((need) => isStillValid(deps, grant, [need])))),
  );
  return grants.filter((_, index) => answers[index]?.includes(true));
}

export async function liveGrants(store: Store): Promise<Grant[]> {
  const ids = await store.members(grantIndex, { since: Date.now() });
  return store.getExisting(ids.map((id) => grantRecord(id)));
}

export function revocation(secrets: Secrets, { id, thread, tool, to }: Grant, by: string): Change[] {
  return [
    grantRecord(id).delete(),
    grantIndex.remove(id),
    audit(secrets, { type: "revoke", actor: by, thread, tool, detail: { grant: id, to } }),
  ];
}
