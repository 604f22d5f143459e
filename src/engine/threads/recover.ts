import { latestCalls, type Call, type Run } from "../../core/thread.ts";
import { isStillPaused } from "../gate/pauses.ts";
import { recordResult } from "../gate/results.ts";
import { toOutbox } from "../mailboxes.ts";
import type { WorkerDeps } from "../deps.ts";
import { rejectRequest, waitingRequests } from "./intake.ts";
import { isReady } from "./plan.ts";
import type { ThreadWriter } from "./writer.ts";

/** After this many workers have died or failed at the same point, the work is taken to be the cause. */
const MOST_ATTEMPTS = 5;

const SET_ASIDE = `I failed at this ${MOST_ATTEMPTS} times in a row, so I have set it aside. Ask again; if it persists, an admin can find the cause in the log.`;

const NO_RESULT = {
  status: "unknown",
  text: "The bot stopped while it was waiting for the result.",
} as const;

/** Cleans up after the thread's last worker: reads are repeated, and a write with no result gets an unknown outcome. */
export async function recover(deps: WorkerDeps, writer: ThreadWriter): Promise<void> {
  const { lease, thread } = writer;
  if (lease.attempt > 1) {
    const [message] = waitingRequests(writer);
    const busy = [...thread.open].filter(isBusy);
    const places = new Map(
      [...thread.open, ...(message ? [message] : [])].map(({ request: { place } }) => [place.thread, place]),
    );
    for (const place of places.values())
      lease.stage(toOutbox(thread.id, { kind: "tidy", place, worker: lease.token, whose: "others" }));

    if (lease.attempt > MOST_ATTEMPTS) {
      deps.logger.error({ thread: thread.id }, "set aside work that kept failing");
      for (const run of busy) writer.record(run, { type: "stopped", by: "countersign", why: SET_ASIDE });
      if (message && busy.length === 0) rejectRequest(deps, writer, message, SET_ASIDE);
      lease.resetAttempts();
      await lease.flush();
    }
  }
  for (const run of thread.open) {
    interruptReads(writer, run);
    for (const call of latestCalls(run).filter(({ state }) => state === "running")) {
      await recordResult(deps, writer, run, call, { outcome: NO_RESULT, changes: [] });
    }
  }
}

/** Marks a run's running reads as interrupted, so that they pass the gate again. */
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
    latestCalls(run).some(
      (call) => call.state !== "waiting" && call.state !== "finished" && !isStillPaused(call),
    )
  );
}
