import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import type { Command, PlanContext, Planner } from "../../core/planner.ts";
import { plainWords, withFirstWordPlain } from "../../core/typed-text.ts";
import { didYouMean, listed } from "../../core/words.ts";
import { parseAssignments } from "../../planners/command/assignments.ts";
import { follow } from "../../planners/runbook/follow.ts";
import { Labels, runbooksFor, startsOn, type Runbook } from "../../planners/runbook/runbook.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import { triageVerdict } from "./verdict.ts";

const USAGE = "runbook NAME label=value …";

const Input = z.object({
  runbook: z.string(),
  labels: Labels,
  annotations: Labels.optional(),
  /** The triage run that it adds evidence to. */
  evidenceFor: z.string().optional(),
});

/** Takes requests that name this planner and carry an `Input`. */
export function runbookPlanner(runbooks: Runbook[]): Planner {
  return {
    name: "runbook",
    accepts: () => false,
    async next(context) {
      return follow(context, () => {
        const { runbook, evidenceFor, ...alert } = Input.parse(context.run.request.input);
        const verdict = triageVerdict(context.thread, alert.labels);
        return { book: named(runbooks, runbook), ...alert, verdict, isEvidence: evidenceFor !== undefined };
      });
    },
  };
}

export function runbookCommand(runbooks: Runbook[]): Command {
  return {
    name: "runbook",
    usage: USAGE,
    example: "runbook",
    group: "On call",
    summary: "starts a runbook; alone, it lists them",
    isListedFor: (agent) => runbooksFor(agent, runbooks).length > 0,
    tidy: withFirstWordPlain,
    takes: (rest) => /^(?:\S*$|\S+\s+[^\s=]+\s*=)/.test(rest),
    async next(rest, context) {
      const [word = ""] = rest.split(/\s/, 1);
      const usable = runbooksFor(context.agent, runbooks);
      const name = plainWords(word).toLowerCase();
      if (name === "") return { text: list(usable), private: true };
      const hasIt = (agent: PlanContext["agent"]): boolean =>
        runbooksFor(agent, runbooks).some((each) => each.name === name);
      const elsewhere =
        context.run.steps.length === 0 && !hasIt(context.agent) && (await context.whereElse(hasIt));
      if (elsewhere) throw new Problem("no_runbook", `There is no runbook \`${name}\` here.${elsewhere}`);
      return follow(context, () => {
        const book = named(usable, name);
        const labels = labelsFor(rest.slice(word.length), book, context);
        return { book, labels, verdict: triageVerdict(context.thread, labels) };
      });
    },
  };
}

function named(runbooks: Runbook[], name: string): Runbook {
  const runbook = runbooks.find((each) => each.name === name);
  if (runbook) return runbook;
  throw new Problem(
    "no_runbook",
    `There is no runbook \`${name}\` here.${didYouMean(name, runbooks) || " Say `runbook` to list them."}`,
  );
}

function list(runbooks: Runbook[]): string {
  const lines = runbooks.map(({ name, description, on }) => {
    const alerts = on?.alertname && ` (starts on ${listed(on.alertname, "or")})`;
    return `- \`${name}\`${description ? `: ${description}` : ""}${alerts ?? ""}`;
  });
  return lines.length > 0
    ? [`Start one with \`${USAGE}\`.`, ...lines].join("\n")
    : "This agent has no runbooks.";
}

/** In an alert's thread, what is typed adds to that alert's labels. Of several, it is the first that fits best. */
function labelsFor(text: string, book: Runbook, { thread }: PlanContext): Labels {
  const typed = Object.fromEntries(
    parseAssignments(text).map(({ key, value }) => [key.toLowerCase(), value]),
  );
  const all = alertsIn(thread);
  const alerts = all.filter(({ labels }) => !typed.service || typed.service === labels.service);
  const open = alerts.filter(({ ended }) => !ended);
  const alert = open.find(({ labels }) => startsOn(book, labels)) ?? open[0] ?? alerts[0];
  // Another service has none of the alert's hosts or pods, but is meant in the same environment.
  const environment = all[0]?.labels.environment;
  return { ...(environment && { environment }), ...alert?.labels, ...typed };
}
