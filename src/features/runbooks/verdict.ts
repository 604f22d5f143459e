import type { Thread } from "../../core/thread.ts";
import type { Labels } from "../../planners/runbook/runbook.ts";
import type { TriageVerdict } from "../../planners/runbook/triage-verdict.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import { isBeyondDeploys } from "../alerts/signal.ts";
import { triageInputOf } from "../alerts/triage-input.ts";
import { evidenceOf } from "../alerts/triage.ts";
import { SUSPECT_FOR } from "../alerts/verdict/deploy.ts";
import { judge } from "../alerts/verdict/verdict.ts";

/** The verdict of the thread's latest triage of the alert that has these labels, unless it is over. */
export function triageVerdict(thread: Thread, labels: Labels): TriageVerdict | undefined {
  const run = [...thread.runs.values()].findLast((each) => {
    const theirs = triageInputOf(each)?.labels;
    return theirs && ["alertname", "service", "environment"].every((name) => theirs[name] === labels[name]);
  });
  if (!run || alertsIn(thread).some((alert) => alert.run === run && alert.ended)) return undefined;
  const evidence = evidenceOf(run);
  const { cause, confidence, fix } = judge(evidence).explanation ?? {};
  const isOpen = !isBeyondDeploys(evidence.signal) && (confidence ?? "low") === "low";
  return {
    cause: cause ?? null,
    confidence: confidence ?? null,
    fix: fix?.call?.tool ?? null,
    args: fix?.call?.args ?? {},
    examined: [evidence, evidence.lead].flatMap((each) => (each?.deploys && each.target?.service) ?? []),
    ...(isOpen && { suspect: { from: evidence.onset - SUSPECT_FOR, to: evidence.onset } }),
  };
}
