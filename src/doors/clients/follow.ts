import { setTimeout as sleep } from "node:timers/promises";
import { latestCalls, type Run, type Thread } from "../../core/thread.ts";
import { listed } from "../../core/words.ts";
import type { Engine } from "../../engine/index.ts";

const POLL_MS = { least: 20, most: 1000 };

export interface WaitOptions {
  /** Fires when the client has left. */
  signal: AbortSignal;
  /** Left out, for as long as the client stays. */
  ms?: number;
}

/** Yields a thread now, whenever it may have changed, and once more when the wait is over. */
export async function* follow(
  engine: Engine,
  id: string,
  { signal, ms = Infinity }: WaitOptions,
): AsyncGenerator<Thread> {
  const start = Date.now();
  let woken = new AbortController();
  const wake = (): void => woken.abort("changed");
  const stopObserving = engine.observe((events) => {
    if (events.some((event) => event.kind === "logged" && event.thread === id)) wake();
  });
  signal.addEventListener("abort", wake);
  try {
    for (;;) {
      woken = new AbortController();
      yield await engine.thread(id);
      const waited = Date.now() - start;
      if (signal.aborted || waited >= ms) return;
      // Another replica may be doing the work, and its commits are not observed here, so this also polls.
      const pause = Math.min(Math.max(waited / 4, POLL_MS.least), POLL_MS.most, ms - waited);
      await sleep(pause, undefined, { signal: woken.signal }).catch(() => {});
    }
  } finally {
    stopObserving();
    signal.removeEventListener("abort", wake);
  }
}

/** What a run needs from people before it can go on, if anything. */
export function waitingReason(run: Run | undefined): string | undefined {
  const calls = run ? latestCalls(run) : [];
  const asked = calls.filter(({ state }) => state === "waiting").map(({ tool }) => tool);
  if (asked.length > 0) return `Waiting for a person to approve ${listed(new Set(asked))} in Slack.`;
  if (calls.some(({ heldAt }) => heldAt)) return "Waiting for an admin in Slack, who has paused all writes.";
  if (calls.some(({ state, pause }) => state === "paused" && pause?.next === "unsent"))
    return "Waiting for this client's owner to answer in Slack.";
  return undefined;
}
