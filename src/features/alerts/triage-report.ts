import type { Call, Offer, Step } from "../../core/thread.ts";
import type { Tool } from "../../core/tools.ts";
import { commandLine } from "../../planners/command/assignments.ts";
import { resultOf, toChart, type Exhibit } from "../../present/index.ts";
import { opsTool } from "../oncall/ops.ts";
import type { Evidence } from "./evidence.ts";
import { findingsOf } from "./findings.ts";
import { callOf, gapsIn } from "./probes.ts";
import type { TriageInput } from "./triage-input.ts";
import { judge, type Verdict } from "./verdict/verdict.ts";

const FIX_LABEL = "**Proposed fix:**";

/** What triage posts: the verdict first, then all that it rests on. `calls` are those about the alert itself. */
export function report(input: TriageInput, evidence: Evidence, calls: Call[], tools: readonly Tool[]): Step {
  const { title, target } = input;
  const verdict = judge(evidence);
  const unread = evidence.kubernetes?.unread.map((why) => `part of Kubernetes (${why})`) ?? [];
  const gaps = [...gapsIn(calls, tools, input), ...unread];
  const paragraphs = [
    [
      `**${title}**${target?.environment ? ` in ${target.environment}` : ""}`,
      ...verdictLines(verdict, input),
    ],
    [
      ...findingsOf(evidence).map((finding) => `- ${finding}`),
      gaps.length > 0 && `- **Not checked:** ${gaps.join("; ")}`,
    ],
  ];
  const text = paragraphs.map((lines) => lines.filter(Boolean).join("\n")).join("\n\n");
  const exhibits = chartsOf(evidence, calls);
  return {
    text: text.trim(),
    memo: { cause: verdict.explanation?.cause, fix: verdict.explanation?.fix?.words },
    ...(exhibits.length > 0 && { exhibits }),
    offers: [...fixOffer(verdict, input, tools), { label: "Declare incident", command: "incident declare" }],
  };
}

export function withoutFix(text: string): string {
  return text
    .split("\n")
    .filter((line) => !line.startsWith(FIX_LABEL))
    .join("\n");
}

function verdictLines(
  { explanation, ruledOut, alsoPossible }: Verdict,
  { hasModel, runbook }: TriageInput,
): string[] {
  const { cause, confidence, because, fix } = explanation ?? {};
  return [
    `**${confidence === "low" ? "Possible" : "Likely"} cause:** ${cause ?? "not known"}.`,
    confidence && `**Confidence:** ${confidence}, as ${because}.`,
    alsoPossible && `**Less likely:** ${alsoPossible}.`,
    ruledOut.length > 0 && `**Ruled out:** ${ruledOut.join("; ")}.`,
    // An agent or a runbook follows, and may yet have one.
    (fix ?? !(hasModel || runbook)) && `${FIX_LABEL} ${fix?.words ?? "none that this evidence supports"}.`,
  ].filter((line) => typeof line === "string");
}

function fixOffer(
  { explanation }: Verdict,
  { runbook, hasModel, target }: TriageInput,
  tools: readonly Tool[],
): Offer[] {
  const call = explanation?.fix?.call;
  const tool = call && opsTool(tools, call.tool);
  // A runbook acts on the alert's own service, so a fix for another still needs its button.
  if (!tool || (runbook ? call.args.service === target?.service : hasModel)) return [];
  return [{ label: call.label, command: commandLine(`run ${tool}`, call.args) }];
}

/** What the alert measures, and the change in the service that the metrics blame. */
function chartsOf({ causes, target }: Evidence, calls: Call[]): Exhibit[] {
  const rule = callOf(calls, "explain_alert");
  const own = rule && toChart(resultOf(rule));
  const blamed = own && causes?.cause === target?.service ? undefined : causes?.chart;
  const display = {
    title: blamed?.title,
    chart: { type: "line", x: "time", y: ["value"], series: "series" },
  };
  const other = blamed && toChart({ structuredContent: { rows: blamed.rows, display } });
  return [own, other].flatMap((chart) => (chart ? [{ chart, notes: [] }] : []));
}
