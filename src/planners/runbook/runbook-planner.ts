import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import type { Command, PlanContext, Planner } from "../../core/planner.ts";
import type { Thread } from "../../core/thread.ts";
import { didYouMean, listed } from "../../core/words.ts";
import { follow } from "./follow.ts";
import { Labels, toolsOf, type Runbook } from "./runbook.ts";
import type { TriageVerdict } from "./triage-verdict.ts";

const USAGE = "runbook NAME label=value …";

const Input = z.object({
  runbook: z.string(),
  labels: Labels,
  annotations: Labels.optional(),
  /** The triage run that it adds evidence to. */
  evidenceFor: z.string().optional(),
});

/** What triage made of the alert in a thread that has some labels. */
type VerdictIn = (thread: Thread, labels: Labels) => TriageVerdict | undefined;

/** Takes requests that name this planner and carry an `Input`. */
export function runbookPlanner(runbooks: Runbook[], verdictIn: VerdictIn): Planner {
  return {
    name: "runbook",
    accepts: () => false,
    async next(context) {
      return follow(context, () => {
        const { runbook, evidenceFor, ...alert } = Input.parse(context.run.request.input);
        const verdict = verdictIn(context.thread, alert.labels);
        return { book: named(runbooks, runbook), ...alert, verdict, isEvidence: evidenceFor !== undefined };
      });
    },
  };
}

/** `labelsFor` gives a runbook its labels, from the `key=value` that people type and from the thread. */
export function runbookCommand(
  runbooks: Runbook[],
  labelsFor: (text: string, book: Runbook, context: PlanContext) => Labels,
  verdictIn: VerdictIn,
): Command {
  return {
    name: "runbook",
    usage: USAGE,
    example: "runbook",
    group: "On call",
    summary: "starts a runbook; alone, it lists them",
    takes: (rest) => /^(?:\S*$|\S+\s+[^\s=]+\s*=)/.test(rest),
    async next(rest, context) {
      const [word = ""] = rest.split(/\s/, 1);
      const usable = runbooksFor(context.agent, runbooks);
      if (word === "") return { text: list(usable), private: true };
      const name = word.replaceAll("`", "").toLowerCase();
      const hasIt = (agent: PlanContext["agent"]): boolean =>
        runbooksFor(agent, runbooks).some((each) => each.name === name);
      const elsewhere =
        context.run.steps.length === 0 && !hasIt(context.agent) && (await context.whereElse(hasIt));
      if (elsewhere) throw new Problem("no_runbook", `There is no runbook \`${name}\` here.${elsewhere}`);
      return follow(context, () => {
        const book = named(usable, name);
        const labels = labelsFor(rest.slice(word.length), book, context);
        return { book, labels, verdict: verdictIn(context.thread, labels) };
      });
    },
  };
}

/** The runbooks whose every tool is in one of an agent's toolsets. */
export function runbooksFor({ toolsets }: PlanContext["agent"], runbooks: Runbook[]): Runbook[] {
  return runbooks.filter((runbook) =>
    toolsOf(runbook).every((tool) => toolsets.includes(tool.split(".", 1)[0] ?? "")),
  );
}

function named(runbooks: Runbook[], name: string): Runbook {
  const runbook = runbooks.find((each) => each.name === name);
  if (runbook) return runbook;
  const names = runbooks.map((each) => each.name);
  throw new Problem(
    "no_runbook",
    `There is no runbook \`${name}\` here.${didYouMean(name, names) || " Say `runbook` to list them."}`,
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
