import { isAnswer, latestCalls, type Call, type Run } from "../../core/thread.ts";
import { execute } from "../gate/execute.ts";
import { Gate, type Launch } from "../gate/gate.ts";
import { hasReachedServer, PausedCalls } from "../gate/pauses.ts";
import { abandoned, recordDecision, recordResult } from "../gate/results.ts";
import type { Lease } from "../../storage/index.ts";
import type { ThreadMessage } from "../mailboxes.ts";
import type { WorkerDeps } from "../deps.ts";
import { beginRun, waitingRequests } from "./intake.ts";
import { compactIfNeeded } from "./compact.ts";
import { isReady, nextStep, toolsUsed } from "./plan.ts";
import { interruptReads, isRepeatable, recover } from "./recover.ts";
import { applyRevision, isEarly } from "./revise.ts";
import { applyStop } from "./stop.ts";
import { InFlight } from "./in-flight.ts";
import type { ThreadCache } from "./thread-cache.ts";
import { ProgressReporter } from "./progress-reporter.ts";
import { ThreadWriter } from "./writer.ts";

/** The handler of a thread's mailbox. Returns when no run can make progress. */
export async function driveThread(
  deps: WorkerDeps,
  cache: ThreadCache,
  lease: Lease<ThreadMessage>,
): Promise<number | undefined> {
  const stored = await cache.borrow(lease.id, lease.preloaded);
  const folded = await compactIfNeeded(stored, lease, deps.store.retention);
  const driver = new Driver(deps, new ThreadWriter(deps, lease, folded));
  try {
    await driver.drive();
  } finally {
    await driver.windDown();
  }
  cache.giveBack(folded);
  return driver.nextWake();
}

class Driver {
  readonly #deps: WorkerDeps;
  readonly #writer: ThreadWriter;
  readonly #reporter: ProgressReporter;
  readonly #gate: Gate;
  readonly #pausedCalls: PausedCalls;
  readonly #inFlight = new InFlight();
  readonly #acknowledged = new Set<string>();

  constructor(deps: WorkerDeps, writer: ThreadWriter) {
    this.#deps = deps;
    this.#writer = writer;
    this.#reporter = new ProgressReporter(deps.outlet, writer.lease);
    this.#pausedCalls = new PausedCalls(writer);
    this.#gate = new Gate(deps, writer, {
      launch: (run, call, start) => this.#launch(run, call, start),
      postIntro: (run) =>
        this.#reporter.say(run, { text: latestCalls(run).some(wasAsked) ? "" : run.steps.at(-1)?.text }),
    });
    writer.lease.onNotify = this.#inFlight.wake;
  }

  async drive(): Promise<void> {
    const { lease, thread } = this.#writer;
    await recover(this.#deps, this.#writer);
    while (!lease.ending.aborted) {
      await this.#inFlight.collect();
      if (lease.notified) await lease.refresh();
      await this.#handleControlMessages();
      if (!(await this.#advanceCalls())) continue;

      if (this.#inFlight.size > 0) {
        await this.#wait();
        continue;
      }
      // Runs that are under way come before new requests.
      const run = [...thread.open].find(isReady);
      const [message] = waitingRequests(this.#writer);
      if (run) this.#plan(run);
      else if (!message) return;
      else {
        lease.stage(...(await this.#reporter.dismissAll()));
        await lease.flushUrgent();
        await beginRun(this.#deps, this.#writer, this.#reporter, message);
      }
    }
  }

  /** Cancels what the next worker can redo, and waits for writes so that their results are not lost. */
  async windDown(): Promise<void> {
    this.#inFlight.cancel();
    this.#pausedCalls.cancel();
    try {
      while (this.#inFlight.size > 0) {
        await this.#inFlight.next();
        await this.#inFlight.collect();
      }
    } finally {
      this.#writer.lease.stage(...(await this.#reporter.dismissAll()));
    }
  }

  nextWake(): number | undefined {
    const times = [...this.#writer.thread.open].flatMap((run) => {
      const calls = latestCalls(run);
      // `resume` sends no message, so a thread with a held write polls for it.
      if (calls.some((call) => call.heldAt)) return [Date.now() + this.#deps.leaseMs / 10];
      if (calls.every((call) => call.state === "finished")) return run.steps.at(-1)?.until ?? [];
      return calls.flatMap(({ state, pause }) => (state === "paused" && pause ? [pause.until] : []));
    });
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  /** Handles every message but requests, so that a decision or a Stop never waits behind a running request. */
  async #handleControlMessages(): Promise<void> {
    const writer = this.#writer;
    for (const message of writer.lease.messages) {
      if (message.kind === "request") continue;
      if (message.kind === "revision" && isEarly(writer, message.revision)) continue;
      if (message.kind === "settled") await recordDecision(this.#deps, writer, message.approval);
      else if (message.kind === "note") writer.note(message.run, message.text);
      else if (message.kind === "answer") this.#pausedCalls.answer(message);
      else if (message.kind === "revision")
        await applyRevision(this.#deps, writer, message.revision, (run) => this.#interrupt(run));
      else for (const run of await applyStop(this.#deps, writer, message.stop)) this.#interrupt(run);
      writer.lease.take(message);
      // Whoever asked for a Stop may be watching the log for it, and a planner reads a revision's files from the store.
      if (message.kind === "stop" || message.kind === "revision") await writer.lease.flush();
    }
  }

  #interrupt(run: Run): void {
    this.#inFlight.cancel(run.id);
    this.#pausedCalls.cancel(run);
    interruptReads(this.#writer, run);
  }

  async #advanceCalls(): Promise<boolean> {
    for (const run of this.#writer.thread.open) {
      if (this.#writer.lease.ending.aborted || !(await this.#gate.advance(run))) return false;
    }
    return true;
  }

  async #wait(): Promise<void> {
    const { lease, thread } = this.#writer;
    for (const { request } of waitingRequests(this.#writer)) {
      if (!this.#acknowledged.has(request.id)) this.#deps.outlet.acknowledge(request);
      this.#acknowledged.add(request.id);
    }
    const isActive = (id: string): boolean =>
      this.#inFlight.has(id) || [...thread.open].some((run) => run.id === id && isReady(run));
    lease.stage(...(await this.#reporter.dismissAll(isActive)));
    await lease.flushUrgent();
    if (!lease.notified && !lease.ending.aborted) await this.#inFlight.next();
  }

  #plan(run: Run): void {
    const { thread, lease } = this.#writer;
    const [seen, began] = [thread.events.length, Date.now()];
    const progress = this.#reporter.progress(run);
    const draft = (text: string): void => progress.draft(text);
    this.#inFlight.spawn(run.id, true, async (signal) => {
      const step = await nextStep(this.#deps, { thread, run, signal, draft });
      return async () => {
        const spoken = isAnswer(step) || (step.until !== undefined && step.text !== undefined);
        const changes = spoken
          ? await this.#reporter.say(run, step, isAnswer(step) ? toolsUsed(run) : undefined)
          : [];
        this.#writer.record(run, { type: "step", step, seen, began });
        lease.stage(...changes);
      };
    });
  }

  #launch(run: Run, call: Call, { judged, approvers }: Launch): void {
    const { thread, requester } = run.request;
    const { id, tool, pause } = call;
    // An approved call's card already shows that it is running, and a poll has no progress to show.
    const progress = call.approval || hasReachedServer(call) ? undefined : this.#reporter.progress(run);
    progress?.call(id, tool, "running");
    const stopping = run.stopped !== undefined;
    this.#inFlight.spawn(run.id, isRepeatable(call) && !stopping, async (signal) => {
      const executed = await execute(this.#deps, judged, {
        id,
        thread,
        requester,
        agent: run.agent,
        approvers,
        signal,
        onProgress: (note) =>
          signal.aborted ||
          (call.state === "running" && this.#reporter.progress(run).call(id, tool, "running", note)),
        ask: (question) => this.#pausedCalls.ask(run, call, question),
        resumed: pause && { state: pause.state, answer: stopping ? { action: "cancel" } : pause.answer },
      });
      if ("outcome" in executed) {
        progress?.call(id, tool, executed.outcome.status === "done" ? "done" : "failed");
        return () => recordResult(this.#deps, this.#writer, run, call, executed);
      }
      return () =>
        stopping
          ? recordResult(this.#deps, this.#writer, run, call, abandoned(call, "It did not stop."))
          : this.#pausedCalls.pause(run, call, executed);
    });
  }
}

/** A step's text is posted before its first cards only, and not again when a call is asked anew. */
function wasAsked(call: Call): boolean {
  return call.approval !== undefined || call.editors.length > 0;
}
