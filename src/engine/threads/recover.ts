import { latestCalls, type Call, type Run } from "../../core/thread.ts";
import { isAsleep } from "../gate/pauses.ts";
import { recordResult } from "../gate/results.ts";
import { toOutbox } from "../mail/letters.ts";
import type { WorkerParts } from "../parts.ts";
import { turnAway, waitingRequests } from "./intake.ts";
import { isReady } from "./plan.ts";
import type { ThreadWriter } from "./writer.ts";

/** After this many workers have died or failed at the same point, the work is taken to be the cause. */
const MOST_ATTEMPTS = 5;

const SET_ASIDE = `I failed at this ${MOST_ATTEMPTS} times in a row, so I have set it aside. Ask again; if it persists, an admin can find the cause in the log.`;

/** Picks up after the thread's last worker, however it left. */
export async function recover(parts: WorkerParts, writer: ThreadWriter): Promise<void> {
  const { hold, thread } = writer;
  if (hold.attempt > 1) {
    const [letter] = waitingRequests(writer);
    const busy = [...thread.open].filter(isBusy);
    const places = new Map(
      [...thread.open, ...(letter ? [letter] : [])].map(({ request: { place } }) => [place.thread, place]),
    );
    for (const place of places.values())
      hold.stage(toOutbox(thread.id, { kind: "tidy", place, worker: hold.token, whose: "others" }));

    if (hold.attempt > MOST_ATTEMPTS) {
      parts.logger.error({ thread: thread.id }, "set aside work that kept failing");
      for (const run of busy) writer.record(run, { type: "stopped", by: "countersign", why: SET_ASIDE });
      if (letter && busy.length === 0) turnAway(parts, writer, letter, SET_ASIDE);
      hold.advance();
      await hold.flush();
    }
  }
  for (const run of thread.open) {
    interruptReads(writer, run);
    for (const call of latestCalls(run).filter(({ state }) => state === "running")) {
      const outcome = {
        status: "unknown",
        text: "The bot stopped while it was waiting for the result.",
      } as const;
      await recordResult(parts, writer, run, call, { outcome, changes: [] });
    }
  }
}

/** Sends the reads that nobody is waiting for any more back through the gate. */
export function interruptReads(writer: ThreadWriter, run: Run): void {
  for (const call of latestCalls(run)) {
    if (call.state === "running" && isRepeatable(call))
      writer.record(run, { type: "interrupted", call: call.id });
  }
}

export function isRepeatable({ write, pause }: Call): boolean {
  return !write || pause?.next === "poll";
}

function isBusy(run: Run): boolean {
  return (
    isReady(run) ||
    latestCalls(run).some((call) => call.state !== "waiting" && call.state !== "finished" && !isAsleep(call))
  );
}
