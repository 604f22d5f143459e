import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { PlanContext } from "../../core/planner.ts";
import { allCalls, type Call, type PlannedCall, type Run, type Step } from "../../core/thread.ts";
import { parametersOf, type Outcome } from "../../core/tools.ts";
import { typedValue } from "../../core/typed-value.ts";
import { clip, clipLine, codeBlock, duration } from "../../core/words.ts";
import { memoReader } from "../memo-reader.ts";
import { fillText, fillValue, holds } from "./expressions.ts";
import { furtherDeploy, readDeploys } from "./further-deploy.ts";
import { callsOf, Labels, Runbook, type Instruction } from "./runbook.ts";
import { isRollback, objectionTo, TriageVerdict } from "./triage-verdict.ts";

export const POLL_MS = 10_000;

const Start = z.object({
  book: Runbook,
  labels: Labels,
  annotations: Labels.optional(),
  verdict: TriageVerdict.optional(),
  /** It adds to an alert's triage, so it asks nobody, and shows what it read. */
  isEvidence: z.boolean().optional(),
});
type Start = z.infer<typeof Start>;

const Memo = z.object({
  /** The index of the runbook's step. */
  at: z.number(),
  /** When that step's waiting ends. */
  deadline: z.number(),
  /** The conditions so far that had no data to be evaluated with. */
  unjudged: z.array(z.string()),
  /** An earlier wait, after a write, ended without its condition being met. */
  ranOut: z.boolean().optional(),
  /** The step was a rollback that the evidence does not support. */
  skipped: z.boolean().optional(),
  /** On a run's first step: the runbook as it was then, so that editing its file cannot change a run that waits. */
  start: Start.optional(),
});
type Memo = z.infer<typeof Memo>;

const readMemo = memoReader(Memo);

/** Without its memo a step's position is unknown, and a guess could repeat a write. So the run ends. */
function memoOf(step: Pick<Step, "memo">): Memo {
  const memo = readMemo(step);
  if (memo) return memo;
  throw new Problem(
    "unreadable_run",
    "This runbook stopped early, because its stored progress cannot be read. Check what it has done before you start it again.",
  );
}

const READING_LENGTH = 1000;

const ENDINGS = { refused: "did not run", failed: "failed", unknown: "may or may not have taken effect" };

const SAME_ENVIRONMENT = { environment: "{{ labels.environment }}" };

const oneLine = (text: string): string => clipLine(text, 300);

/** The runbook that a run followed to its answer, and whether a wait after a write ran out on the way. */
export function followed({ steps }: Run, answer: Step): (Start & { waitRanOut: boolean }) | undefined {
  const start = readMemo(steps[0])?.start;
  return start && { ...start, waitRanOut: [...steps, answer].some((step) => readMemo(step)?.ranOut) };
}

/** The next step of a run that follows a runbook. `begin` is asked only for the first. */
export function follow(context: PlanContext, begin: () => Start): Step {
  const [first] = context.run.steps;
  const pinned = first && memoOf(first).start;
  const start = pinned ?? begin();
  const next = new RunbookRun(start, context).next();
  const step = start.isEvidence && next.calls ? { ...next, neverAsks: true } : next;
  return pinned || !step.memo ? step : { ...step, memo: { ...memoOf(step), start } };
}

/** A run's progress through its runbook, rebuilt from the log for each step. */
class RunbookRun {
  readonly #start: Start;
  readonly #context: PlanContext;
  readonly #scope: JsonObject;
  /** Each name's first result, if that came before any write. */
  readonly #firstScope: JsonObject;
  readonly #unjudged: Set<string>;
  #lastWrite: Call | undefined;
  #ranOut = false;
  /** The latest call under each name. */
  readonly #results = new Map<string, Call>();

  constructor(start: Start, context: PlanContext) {
    const { book, labels, annotations = {}, verdict } = start;
    this.#start = start;
    this.#context = context;
    this.#scope = { labels, annotations, verdict: verdict ?? null };
    this.#firstScope = { ...this.#scope };
    this.#unjudged = new Set(readMemo(context.run.steps.at(-1))?.unjudged);
    for (const step of context.run.steps) {
      const planned = callsOf(book.steps[memoOf(step).at] ?? {});
      for (const [index, call] of step.calls.entries()) this.#recordResult(planned[index]?.name, call);
    }
  }

  next(): Step {
    try {
      const last = this.#context.run.steps.at(-1);
      return last ? this.#after(last) : this.#from(0);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.#stop(error.message);
    }
  }

  #recordResult(name: string | undefined, call: Call): void {
    if (call.write && call.outcome?.status === "done") this.#lastWrite = call;
    if (!name) return;
    const { status, text, data } = call.outcome ?? {};
    this.#results.set(name, call);
    this.#scope[name] = status === "done" ? { text, ...(isObject(data) && data) } : null;
    if (!this.#lastWrite) this.#firstScope[name] ??= this.#scope[name];
  }

  #after({ calls, memo }: Run["steps"][number]): Step {
    const { at, deadline, skipped } = memoOf({ memo });
    if (skipped) return this.#from(at + 1);
    const step = this.#start.book.steps[at] ?? {};
    for (const { tool, outcome } of calls.slice(0, callsOf(step).length)) {
      // A read that fails leaves a gap in the evidence. Anything else that goes wrong ends the runbook.
      if (!outcome || outcome.status === "done" || (this.#isGap(outcome) && step.get)) continue;
      return this.#stop(`\`${tool}\` ${ENDINGS[outcome.status]}. ${clip(outcome.text, 1000)}`);
    }
    const deploys = step.until && this.#lastWrite && readDeploys(this.#lastWrite, this.#context.tools);
    if (calls.length === 0 && callsOf(step).length > 0)
      return { calls: [...this.#calls(step), ...(deploys ? [deploys] : [])], memo: this.#memo(at, deadline) };
    const news = deploys ? furtherDeploy(allCalls(this.#context.run), deploys) : undefined;
    const isWaiting = step.until && !holds(step.until, this.#scope);
    if (news || (isWaiting && Date.now() < deadline))
      return {
        text: news,
        until: isWaiting ? Math.min(Date.now() + (step.every ?? POLL_MS), deadline) : Date.now(),
        memo: this.#memo(at, deadline),
      };
    this.#ranOut = Boolean(isWaiting && this.#lastWrite);
    return this.#from(at + 1);
  }

  #from(first: number): Step {
    const { book, verdict, isEvidence } = this.#start;
    const at = book.steps.findIndex((step, index) => index >= first && this.#applies(step));
    const step = book.steps[at];
    const ending = this.#ranOut ? { memo: this.#memo(at, Date.now()) } : {};
    if (!step && isEvidence) return { text: this.#closing(...this.#readings()) };
    if (!step)
      return { text: this.#closing(`The runbook \`${book.name}\` has finished.`, this.#ran()), ...ending };
    if (step.end)
      return {
        text: this.#closing(this.#nothingToRecover(at) ?? fillText(step.end, this.#scope)),
        ...ending,
      };

    const deadline = Date.now() + (step.wait ?? 0);
    const memo = this.#memo(at, deadline);
    // This throws if an argument is missing, before the step has announced anything.
    const calls = this.#calls(step);
    const objection =
      isRollback(step.call) &&
      calls[0] &&
      verdict &&
      objectionTo(calls[0], verdict, [...this.#results.values()]);
    // The steps after one that has an `if` are written to do without it. Otherwise they may take it as done.
    if (objection)
      return step.if
        ? { text: objection, until: Date.now(), memo: { ...memo, skipped: true } }
        : this.#stop(objection);
    const waiting =
      step.until && this.#lastWrite
        ? `**Waiting for recovery,** for up to ${duration(step.wait ?? 0)}: until \`${oneLine(step.until)}\`.`
        : undefined;
    const text = step.say ? fillText(step.say, this.#scope) : waiting;
    if (calls.length > 0 && !text) return { calls, memo };
    return { text, until: step.until ? Date.now() : deadline, memo };
  }

  /** What to say in place of a step's claim of recovery, if the test for it passed before anything was done. */
  #nothingToRecover(at: number): string | undefined {
    const { steps } = this.#start.book;
    const test = steps[at]?.if ?? steps[at - 1]?.until;
    if (!test || !/(?<!not |n't |never )\brecovered\b/i.test(steps[at]?.end ?? "")) return undefined;
    if (!holds(test, this.#firstScope) || holds(test, { labels: this.#start.labels })) return undefined;
    return `**There was nothing to recover from:** \`${oneLine(test)}\` was already true at the first check.\n\n${this.#ran()}`;
  }

  #applies({ if: condition }: Instruction): boolean {
    if (!condition) return true;
    const truth = holds(condition, this.#scope);
    if (truth === undefined) this.#unjudged.add(condition);
    return truth === true;
  }

  #calls(step: Instruction): PlannedCall[] {
    return callsOf(step).map(({ tool }) => {
      const schema = this.#context.tools.find(({ name }) => name === tool)?.schema ?? {};
      const takes = new Map(parametersOf({ schema }).map((each) => [each.name, each.schema]));
      // Left to the tool's default, an alert about staging could be acted on in production.
      const place: JsonObject =
        takes.has("service") && this.#start.labels.environment ? SAME_ENVIRONMENT : {};
      const shared = Object.entries({ ...place, ...this.#start.book.with }).filter(([key]) => takes.has(key));
      const args = Object.entries({ ...Object.fromEntries(shared), ...step.with }).map(([key, template]) => {
        const value = fillValue(template, this.#scope);
        // Labels are always text, even where a tool wants a number.
        const typed = typeof value === "string" ? typedValue(schema, takes.get(key), value, true) : value;
        return [key, typed] as const;
      });
      return { tool, args: Object.fromEntries(args) };
    });
  }

  #memo(at: number, deadline: number): Memo {
    return { at, deadline, unjudged: [...this.#unjudged], ...(this.#ranOut && { ranOut: true }) };
  }

  #stop(why: string): Step {
    const opening = `**The runbook \`${this.#start.book.name}\` stopped early.** ${why}`;
    return { text: this.#closing(opening, this.#ran()), failed: true };
  }

  #isGap({ status }: Outcome): boolean {
    return status === "failed" || (status === "refused" && this.#start.isEvidence === true);
  }

  #readings(): string[] {
    const read = [...this.#results].flatMap(([name, { outcome }]) =>
      outcome?.status === "done" ? [`**${name}**\n${codeBlock(clip(outcome.text, READING_LENGTH))}`] : [],
    );
    return [
      `The runbook \`${this.#start.book.name}\` ${read.length > 0 ? "read this:" : "has finished."}`,
      ...read,
    ];
  }

  #ran(): string {
    const writes = allCalls(this.#context.run).filter(({ write }) => write);
    const done = writes.flatMap(({ tool, outcome }) =>
      outcome?.status === "done" ? [`- \`${tool}\` ran: ${oneLine(outcome.text)}`] : [],
    );
    return writes.length > 0 ? done.join("\n") : "Nothing was changed.";
  }

  /** The final message, followed by a list of what could not be checked. */
  #closing(...words: string[]): string {
    const unread = [...this.#results.values()].filter(({ outcome }) => outcome && this.#isGap(outcome));
    const gaps = [
      ...unread.map(({ tool, outcome }) => `- \`${tool}\` failed: ${oneLine(outcome?.text ?? "")}`),
      ...[...this.#unjudged].map((condition) => `- \`${condition}\` had no data, so its step was skipped.`),
    ];
    return [...words, gaps.length > 0 && `**Could not check**\n${gaps.join("\n")}`]
      .filter(Boolean)
      .join("\n\n");
  }
}
