import type { Need, Scalar } from "../../core/policy.ts";
import { duration } from "../../core/words.ts";
import { whyNoApprovers } from "../../engine/approvals/needs.ts";
import type { Judged } from "../../engine/gate/judge.ts";
import { describeMatches, judgeAssuming, requesterOf, summaryOf } from "../assumed.ts";
import { timeIn } from "../time.ts";
import type { CallCase } from "./schema.ts";
import { agentFor, sourceOfRule, type Mismatch, type Subject, type Trial } from "./subject.ts";
import { holdsWords } from "./values.ts";

type Answer = Awaited<ReturnType<typeof judgeAssuming>>;

/** Hands a case to the gate's own judge, with the case's facts in place of the clock, Redis and the thread. */
export async function runCallCase(subject: Subject, given: CallCase): Promise<Trial> {
  const began = performance.now();
  const { catalogue: toolbox, agents, policy, settings } = subject;
  const requester = requesterOf(given.as, settings);
  const { call: tool, with: args, channel = "" } = given;
  const answer = await judgeAssuming(
    { toolbox, agents, policy },
    { tool, args, agent: agentFor(subject, given)?.name ?? "", channel, requester },
    { ...given, at: given.at === undefined ? undefined : timeIn(given.at) },
  );
  const matched = answer.verdict?.matched ?? [];
  return {
    mismatches: compare(subject, given.expect, answer),
    reached: matched.filter(({ certain }) => certain).map(({ rule }) => rule.need.source),
    notes: describeMatches(answer.verdict),
    ms: performance.now() - began,
  };
}

function outcomeOf(answer: Answer): { decision: string; why: string } {
  if ("refusal" in answer) return { decision: answer.verdict ? "deny" : "refuse", why: answer.refusal };
  const { decision, needs } = answer.verdict;
  const refusal = whyNoApprovers(answer.tool.name, needs);
  return refusal
    ? { decision: "refuse", why: refusal }
    : { decision, why: needs.map(({ reason }) => reason).join(" ") };
}

function compare({ policy }: Subject, expect: CallCase["expect"], answer: Answer): Mismatch[] {
  const { decision, why } = outcomeOf(answer);
  const got = why ? `${decision}: ${why}` : decision;
  if (decision !== expect.decision) return [{ path: ["expect", "decision"], expected: expect.decision, got }];

  const judged: Judged | undefined = "refusal" in answer ? undefined : answer;
  const needs: Need[] = decision === "ask" ? (judged?.verdict.needs ?? []) : [];
  const ofCard = <T>(value: T): T | string => (needs.length > 0 ? value : "none, as nobody is asked");
  const names = (list: string[]): string => [...new Set(list)].sort().join(", ") || "none";
  const time = (ms: number | "never"): string => (ms === "never" || ms === Infinity ? "never" : duration(ms));
  const summary = (judged && summaryOf(judged)) ?? "none";
  const pairs: Record<string, [expected: Scalar | undefined, got: Scalar]> = {
    quorum: [expect.quorum, ofCard(Math.max(...needs.map(({ quorum }) => quorum)))],
    approvers: [
      expect.approvers && names(expect.approvers),
      names(needs.flatMap(({ approvers }) => approvers)),
    ],
    self_approval: [expect.self_approval, ofCard(needs.every(({ selfApproval }) => selfApproval))],
    expires: [
      expect.expires && time(expect.expires),
      expect.expires ? ofCard(time(Math.min(...needs.map(({ expires = Infinity }) => expires)))) : "",
    ],
    // A plain `allow` says that the call runs at once, which it does not while it waits for a justification.
    needs_justification: [
      expect.needs_justification ?? (decision === "allow" ? false : undefined),
      judged?.verdict.unjustified !== undefined,
    ],
    rules: [
      expect.rules && names(expect.rules.map((name) => sourceOfRule(policy, name) ?? name)),
      names((answer.verdict?.matched ?? []).map(({ rule }) => rule.need.source)),
    ],
    reason: [expect.reason && (holdsWords(why, expect.reason) ? why : expect.reason), why || "none"],
    summary: [expect.summary && (holdsWords(summary, expect.summary) ? summary : expect.summary), summary],
  };
  return Object.entries(pairs)
    .filter(([, [expected, got]]) => expected !== undefined && expected !== got)
    .map(([key, [expected, got]]) => ({
      path: ["expect", key],
      expected: `${key}: ${expected}`,
      got: `${key}: ${got}`,
    }));
}
