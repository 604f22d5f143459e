import type { JsonObject } from "../../core/json.ts";
import { addUsage, NO_USAGE } from "../../core/model.ts";
import type { Call, Thread } from "../../core/thread.ts";
import type { Catalogue } from "../../core/tools.ts";
import { Authority } from "../../engine/audit/authority.ts";
import { completeArguments } from "../../engine/index.ts";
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

export function observe({ deliveries, records }: CaseBot, thread: Thread, catalogue: Catalogue): Seen {
  const runs = [...thread.runs.values()];
  const memos = runs.flatMap(memosOf);
  const { input, output } = memos.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const texts = (kind: string): string[] =>
    deliveries.flatMap((each) => (each.kind === kind && "text" in each ? [each.text] : []));
  // A command or runbook that fails after its calls has still run. One that fails at once was most likely misspelt.
  const failed = runs
    .flatMap(({ planner, steps }) => (planner === AGENT || steps.length === 1 ? steps : []))
    .find((step) => step.failed);
  const verdicts = records.flatMap(({ call, detail }) => {
    const { verdict } = Authority.safeParse(detail?.judged).data ?? {};
    return verdict ? [{ call, ...verdict }] : [];
  });
  const denied = new Set(verdicts.filter(({ decision }) => decision === "deny").map(({ call }) => call));
  return {
    calls: [...thread.calls.values()].map((call) => ({
      ...asJudged(call, catalogue),
      decision: denied.has(call.id) ? "deny" : decisionOn(call),
    })),
    said: texts("reply").join("\n\n"),
    error: runs.length === 0 ? texts("notice").join(" ") || "Nothing ran." : failed?.text,
    reached: verdicts.flatMap(({ rules }) => rules),
    usage: { calls: memos.reduce((sum, { replies = 1 }) => sum + replies, 0), input, output },
  };
}

/** A call as the rules see it, with its tool's defaults. */
function asJudged({ tool, args }: Call, catalogue: Catalogue): Pick<SeenCall, "tool" | "args"> {
  const found = catalogue.find(tool);
  // A call of a tool that the agent lacks keeps the name that the model gave.
  if (!found) return { tool: tool.replace("__", "."), args };
  const completed = completeArguments(found, args);
  return { tool, args: "args" in completed ? completed.args : args };
}

function decisionOn({ approval, startedAt, outcome }: Call): string {
  if (approval) return "ask";
  if (startedAt !== undefined || outcome?.status === "done") return "allow";
  return outcome ? "refuse" : "waiting";
}
