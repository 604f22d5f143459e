import { isObject } from "../../core/json.ts";
import type { ContextProvider, PlanContext, Planner } from "../../core/planner.ts";
import type { Offer, Run, Step, Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";
import { elapsed } from "../oncall/elapsed.ts";
import { opsTool } from "../oncall/ops.ts";
import { quoted } from "../oncall/outside-text.ts";
import { Evidence, evidenceCalls } from "./evidence.ts";
import type { Labels } from "./alert-event.ts";
import type { Target } from "./target.ts";

export const TRIAGE = "triage";

/** A deploy younger than this is the first suspect. */
const SUSPECT_MINUTES = 30;
const RESULT_LENGTH = 8000;

/** What a triage run is given about its alert. */
export type TriageInput = {
  title: string;
  /** The alert's labels, with `service` and `environment` from the catalogue. */
  labels: Labels;
  /** As the alert has them. */
  ownLabels?: Labels;
  /** The link to its source, which may hold its expression. */
  url?: string;
  target?: Target;
  firedAt: number;
  pagerduty?: string;
  lastTime?: { url: string; at: number };
  runbook?: string;
  hasModel: boolean;
};

/** Reports the evidence that a request's opening calls gathered. It needs no model, so it works when one is down. */
export const triagePlanner: Planner = {
  name: TRIAGE,
  accepts: () => false,
  async next(context) {
    const { target } = context.run.request.input as TriageInput;
    const calls = context.run.steps.length === 0 ? evidenceCalls(context.tools, target) : [];
    return calls.length > 0 ? { calls } : report(context);
  },
};

/** Gives the agent the whole of what triage gathered, before its first model call. */
export const evidenceContext: ContextProvider = async ({ input, requester }, { thread }) => {
  const triage = requester.kind === "alert" && isObject(input) && thread.runs.get(input.evidenceOf as string);
  return (triage ? callsOf(triage) : []).map(({ id, tool, args, outcome }) => ({
    id,
    author: `the tool ${tool}`,
    trusted: false,
    text: `${JSON.stringify(args)}\n${outcome?.status ?? "waiting"}: ${clip(outcome?.text ?? "", RESULT_LENGTH)}`,
  }));
};

/** The alerts that were triaged in a thread. */
export function triagedIn({ runs }: Thread): TriageInput[] {
  return [...runs.values()]
    .filter(({ planner }) => planner === TRIAGE)
    .map(({ request }) => request.input as TriageInput);
}

const callsOf = ({ steps }: Run) => steps[0]?.calls ?? [];

function report({ run, tools }: PlanContext): Step {
  const input = run.request.input as TriageInput;
  const { title, labels, target, lastTime, runbook, hasModel } = input;
  const evidence = new Evidence(callsOf(run), labels);
  const [findings, gaps] = [evidence.findings(), evidence.gaps(target !== undefined)];
  const { cause, fix, call } = diagnose(evidence);
  const tool = call && opsTool(tools, call.tool);
  const args = Object.entries({ ...target, ...call?.args }).map(
    ([key, value]) => `${key}=${JSON.stringify(value)}`,
  );
  const offers: Offer[] = [
    ...(tool && !runbook && !hasModel
      ? [{ label: call.label, command: `run ${tool} ${args.join(" ")}` }]
      : []),
    { label: "Declare incident", command: "incident declare" },
  ];
  const paragraphs = [
    [
      `**${title}**${target?.environment ? ` in ${target.environment}` : ""}`,
      // If these simple rules find nothing, the lines are left out, because the agent's own conclusion follows.
      (cause ?? !hasModel) && `**Likely cause:** ${cause ?? "not clear from this evidence."}`,
      (fix ?? !(hasModel || runbook)) && `**Proposed fix:** ${fix ?? "none that this evidence supports."}`,
    ],
    [
      ...findings.map((finding) => `- ${finding}`),
      gaps.length > 0 && `- **Not checked:** ${gaps.join("; ")}`,
      lastTime &&
        `- **Fired before:** [last time](${lastTime.url}) was ${elapsed(input.firedAt - lastTime.at)} earlier`,
    ],
  ];
  const text = paragraphs.map((lines) => lines.filter(Boolean).join("\n")).join("\n\n");
  return { text: text.trim(), offers };
}

interface Diagnosis {
  cause?: string;
  fix?: string;
  call?: { label: string; tool: string; args: Labels };
}

const isRecent = (minutes?: number | null): boolean => (minutes ?? Infinity) < SUSPECT_MINUTES;

function diagnose({ deploys, health, otherAlerts = [] }: Evidence): Diagnosis {
  const {
    current_revision: current,
    previous_revision: previous,
    rolled_back_from: givenUp,
    age_minutes: age,
    rows = [],
  } = deploys ?? {};
  const buildOf = (revision: string): string =>
    rows.find((row) => row.revision === revision)?.version ?? revision;
  if (current && givenUp && isRecent(rows.find((row) => row.current)?.age_minutes))
    return { cause: `something that the recent rollback to ${quoted(buildOf(current))} did not cure.` };
  if (current && isRecent(age)) {
    const cause = `the deploy of ${quoted(buildOf(current))}, shortly before the alert.`;
    if (!previous) return { cause };
    const args = { to_revision: previous, expected_revision: current };
    return {
      cause,
      fix: `roll back to ${quoted(buildOf(previous))}.`,
      call: { label: "Roll back", tool: "rollback_deploy", args },
    };
  }
  if (health && !health.healthy) {
    return {
      cause: `the service itself, which is ${health.status}${deploys ? " with no recent deploy to blame" : ""}.`,
      fix: "restart it.",
      call: { label: "Restart", tool: "restart_service", args: {} },
    };
  }
  return otherAlerts.length > 0 ? { cause: "perhaps one that it shares with the other alerts." } : {};
}
