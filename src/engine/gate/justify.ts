import { asText } from "../../core/json.ts";
import type { Justification } from "../../core/justification.ts";
import { personBehind } from "../../core/request.ts";
import { latestCalls, type Call, type Run } from "../../core/thread.ts";
import type { Pause } from "../../core/tools.ts";
import { count, listed } from "../../core/words.ts";
import type { Judged } from "./judge.ts";
import { isStillPaused } from "./pauses.ts";
import type { Ruling } from "./ruling.ts";

const WAIT_MS = 24 * 3_600_000;

/** One form serves all the calls of a tool in a step. */
function callsLike(run: Run, { tool }: Pick<Call, "tool">): Call[] {
  return latestCalls(run).filter((other) => other.tool === tool);
}

export function justificationOf(run: Run, call: Call): string | undefined {
  return call.justification ?? callsLike(run, call).findLast((other) => other.justification)?.justification;
}

/** Asks the requester for the justification that a call lacks, waits for it, or gives up. */
export function seekJustification(run: Run, call: Call, judged: Judged, wanted: Justification[]): Ruling {
  const labels = listed(new Set(wanted.map(({ label }) => label)));
  const refuse = (why: string): Ruling => ({
    kind: "refuse",
    text: `The rules need a justification (${labels}) for this call of \`${call.tool}\`, and ${why}.`,
  });
  if (!personBehind(run.request.requester)) return refuse("no person asked for it who could give one");

  const calls = callsLike(run, call);
  const asking = calls.find(({ pause }) => pause?.purpose === "justification");
  if (asking) return isStillPaused(asking) ? { kind: "wait" } : refuse("the requester gave none");

  const others = calls.filter((other) => other !== call && other.state === "new").length;
  const message = [
    ...Object.entries(judged.args).map(([name, value]) => `${name}: ${asText(value)}`),
    ...(others > 0 ? [`Your answer also stands for ${count(others, "more call")} of this tool.`] : []),
  ].join("\n");
  const pause: Pause = {
    status: "paused",
    state: null,
    until: Date.now() + WAIT_MS,
    next: "unsent",
    purpose: "justification",
    question: { message, justification: wanted },
  };
  return { kind: "pause", pause };
}
