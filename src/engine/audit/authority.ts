import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import type { Facts } from "../../core/facts.ts";
import { digest } from "../../core/ids.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import { entriesOf, Need, type Policy } from "../../core/policy.ts";
import type { Run } from "../../core/thread.ts";
import { defineRecord } from "../../storage/index.ts";
import type { EngineDeps } from "../deps.ts";
import { policyFor, type Verdict } from "../rules/decide.ts";
import { audit } from "./record.ts";

const Decided = z.object({
  decision: z.enum(["allow", "ask", "deny"]),
  /** The rules that applied, each by its `id` or else its position. */
  rules: z.array(z.string()),
  needs: z.array(Need),
  /** Set if a rule asks for a justification. */
  justification: z.enum(["given", "missing"]).optional(),
});
export type Decided = z.infer<typeof Decided>;

/** What the audit keeps of a judgement, as `detail.judged`. It is enough to judge the call again. */
export const Authority = z.object({
  /** The digest of the policy. */
  policy: z.string(),
  /** The arguments are in `detail.args`. */
  facts: z.custom<Omit<Facts, "args">>(isObject),
  /** The requesters that the rules named. The facts say nothing of any other group. */
  named: z.array(z.string()).default([]),
  /** By name, a digest of how each total was counted. */
  totals: z.record(z.string(), z.string()).default({}),
  /** A digest of which tools were `untrusted`. */
  untrusted: z.string().optional(),
  verdict: Decided,
});
export type Authority = z.infer<typeof Authority>;

export const policyInForce = defineRecord({
  key: () => "policy-in-force",
  schema: z.object({ digest: z.string(), channels: z.record(z.string(), z.string()) }),
  version: 1,
  ttl: "forever",
});

const digests = new WeakMap<object, string>();

/** For the policy and its parts, which never change. */
export function digestOf(part: object): string {
  return getOrInsert(digests, part, () => digest(part).slice(0, 16));
}

export function decidedBy({ decision, matched, needs, unjustified }: Verdict): Decided {
  const isWanted = decision !== "deny" && matched.some(({ rule }) => rule.justification);
  return {
    decision,
    rules: matched.map(({ rule }) => rule.need.source),
    needs,
    justification: unjustified ? "missing" : isWanted ? "given" : undefined,
  };
}

/** The part of a record's `detail` that says what the policy was told, what it said, and which model chose the call. */
export function judgedDetail(
  policy: Policy,
  judged: { facts: Facts; verdict: Verdict },
  run?: Run,
): JsonObject {
  const { args, ...facts } = judged.facts;
  const { rules, totals } = policyFor(policy, facts.tool);
  const authority: Authority = {
    policy: digestOf(policy),
    facts,
    named: [...new Set(rules.flatMap(({ requesters }) => entriesOf(requesters)))],
    totals: Object.fromEntries(totals.map((total) => [total.name, digestOf(total)])),
    untrusted: digestOf(policy.untrusted),
    verdict: decidedBy(judged.verdict),
  };
  return { args, write: !facts.readOnly, judged: authority, ...run?.steps.at(-1)?.madeBy };
}

/** Audits the whole policy, unless it is the one that last came into force. */
export async function recordPolicy({ store, policy, secrets, logger }: EngineDeps): Promise<void> {
  const now = { digest: digestOf(policy), channels: policy.scope.channels };
  if ((await store.get(policyInForce()))?.digest === now.digest) return;
  const detail = { digest: now.digest, policy: policy as unknown as JsonObject };
  // A full Redis must not keep the bot from starting, and commits take effect in the order in which they are made.
  store
    .write(policyInForce().put(now), audit(secrets, { type: "policy", detail }))
    .catch((error: unknown) => logger.error({ cause: messageOf(error) }, "could not audit the policy"));
}
