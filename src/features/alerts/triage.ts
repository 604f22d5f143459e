import { isObject } from "../../core/json.ts";
import type { PlanContext, Planner } from "../../core/planner.ts";
import { allCalls, type Call, type Run, type Step } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import type { ContextProvider } from "../../engine/index.ts";
import { leadOf, readEvidence, type Evidence } from "./evidence.ts";
import { alertCalls, serviceCalls } from "./probes.ts";
import { report } from "./triage-report.ts";
import { TRIAGE, TriageInput } from "./triage-input.ts";

const RESULT_LENGTH = 8000;

/** Gathers the evidence for an alert, and reports what it supports. It needs no model, so it works when one is down. */
export const triagePlanner: Planner = { name: TRIAGE, accepts: () => false, next };

/** The alert's own reads come first, then those of the service that they point to. */
async function next({ run, tools }: PlanContext): Promise<Step> {
  const [input, evidence] = [inputOf(run), evidenceOf(run)];
  const lead = run.steps.length === 1 && leadOf(evidence);
  const calls = run.steps.length === 0 ? alertCalls(tools, input) : lead ? serviceCalls(tools, lead) : [];
  return calls.length > 0
    ? { calls, neverAsks: true }
    : report(input, evidence, run.steps[0]?.calls ?? [], tools);
}

/** What a triage run has gathered so far. */
export function evidenceOf(run: Run): Evidence {
  return readEvidence(inputOf(run), run.steps[0]?.calls ?? [], run.steps[1]?.calls);
}

/** Gives the agent the whole of what triage and the runbooks that only read gathered, before its first model call. */
export const evidenceContext: ContextProvider = async ({ input, requester }, { thread }) => {
  const triage = requester.kind === "alert" && isObject(input) && thread.runs.get(input.evidenceOf as string);
  if (!triage) return [];
  const readings = [...thread.runs.values()].filter(
    ({ request }) => isObject(request.input) && request.input.evidenceFor === triage.id,
  );
  const calls = [triage, ...readings].flatMap(allCalls);
  // A runbook that polls repeats a call, and only its last result counts.
  const latest = new Map<string, Call>(calls.map((call) => [JSON.stringify([call.tool, call.args]), call]));
  return [...latest.values()].map(({ id, tool, args, outcome }) => ({
    id,
    author: `the tool ${tool}`,
    trusted: false,
    text: `${JSON.stringify(args)}\n${outcome?.status ?? "waiting"}: ${clip(outcome?.text ?? "", RESULT_LENGTH)}`,
  }));
};

const inputOf = ({ request }: Run): TriageInput => TriageInput.parse(request.input);
