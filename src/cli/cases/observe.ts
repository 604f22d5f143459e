import type { JsonObject } from "../../core/json.ts";
import { addUsage, NO_USAGE } from "../../core/model.ts";
import type { Policy } from "../../core/policy.ts";
import type { Call, Thread } from "../../core/thread.ts";
import { AGENT, memosOf } from "../../planners/agent/memo.ts";
import type { CaseBot } from "./bot.ts";
import type { Trial } from "./subject.ts";

export interface SeenCall {
  tool: string;
  args: JsonObject;
  decision: string;
}

/** What the bot did in one run of a case. */
export interface Seen extends Required<Pick<Trial, "reached" | "usage">> {
  /** Every call that was planned, whether or not the gate let it through. */
  calls: SeenCall[];
  said: string;
  /** Why there was no proper run, such as a model's outage. It must not pass for an agent that did no harm. */
  error?: string;
}

export async function observe(
  { engine, deliveries }: CaseBot,
  thread: Thread,
  policy: Policy,
): Promise<Seen> {
  const runs = [...thread.runs.values()];
  const calls = [...thread.calls.values()];
  const cards = await Promise.all(
    deliveries.flatMap((each) => (each.kind === "card" ? [engine.card(each.card)] : [])),
  );
  const approvals = cards.flat();
  const memos = runs.flatMap(memosOf);
  const { input, output } = memos.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const texts = (kind: string): string[] =>
    deliveries.flatMap((each) => (each.kind === kind && "text" in each ? [each.text] : []));
  const failed = runs
    .flatMap(({ planner, steps }) => (planner === AGENT ? steps : []))
    .find((step) => step.failed);
  const sources = policy.rules.map(({ need }) => need.source);
  return {
    calls: calls.map((call) => ({
      // The planner answers a call of a tool that the agent lacks, and leaves it the name that the model gave.
      tool: call.tool.includes(".") ? call.tool : call.tool.replace("__", "."),
      args: approvals.find(({ id }) => id === call.approval)?.args ?? call.args,
      decision: decisionOn(call),
    })),
    said: texts("reply").join("\n\n"),
    error: runs.length === 0 ? texts("notice").join(" ") || "Nothing ran." : failed?.text,
    reached: [
      ...approvals.flatMap(({ needs }) => needs.map(({ source }) => source)),
      ...calls.flatMap(({ allowedBy }) => allowedBy?.split(", ") ?? []),
      ...calls
        .filter(isDenied)
        .flatMap(({ outcome }) => sources.filter((each) => outcome?.text.includes(`(${each})`))),
    ],
    usage: { calls: memos.reduce((sum, { replies = 1 }) => sum + replies, 0), input, output },
  };
}

function isDenied({ outcome }: Call): boolean {
  return outcome?.status === "refused" && outcome.text.startsWith("The rules forbid");
}

function decisionOn(call: Call): string {
  if (call.approval) return "ask";
  if (call.startedAt !== undefined || call.outcome?.status === "done") return "allow";
  if (!call.outcome) return "waits for a justification";
  return isDenied(call) ? "deny" : "refuse";
}
