import { isAnswer, latestCalls, type Call, type Run } from "../../core/thread.ts";
import { execute } from "../gate/execute.ts";
import { Gate, type Launch } from "../gate/gate.ts";
import { isUnderWay, Questions } from "../gate/pauses.ts";
import { abandoned, recordDecision, recordResult } from "../gate/results.ts";
import type { Hold } from "../mail/hold.ts";
import type { ThreadLetter } from "../mail/letters.ts";
import type { WorkerParts } from "../parts.ts";
import { beginRun, waitingRequests } from "./intake.ts";
import { unlessOutgrown } from "./outgrown.ts";
import { isReady, nextStep, toolsUsed } from "./plan.ts";
import { interruptReads, isRepeatable, recover } from "./recover.ts";
import { applyStop } from "./stop.ts";
import { Tasks } from "./tasks.ts";
import type { ThreadCache } from "./thread-cache.ts";
import { Voice } from "./voice.ts";
import { ThreadWriter } from "./writer.ts";

/** Works a thread's mailbox until nothing in it can move. */
export async function driveThread(
  parts: WorkerParts,
  cache: ThreadCache,
  hold: Hold<ThreadLetter>,
): Promise<number | undefined> {
  const folded = await unlessOutgrown(await cache.borrow(hold.id), hold, parts.retention);
  const driver = new Driver(parts, new ThreadWriter(parts, hold, folded));
  try {
    await driver.drive();
  } finally {
    await driver.windDown();
  }
  cache.giveBack(folded);
  return driver.nextWake();
}

class Driver {
  readonly #parts: WorkerParts;
  readonly #writer: ThreadWriter;
  readonly #voice: Voice;
  readonly #gate: Gate;
  readonly #questions: Questions;
  readonly #tasks = new Tasks();
  readonly #acknowledged = new Set<string>();

  constructor(parts: WorkerParts, writer: ThreadWriter) {
    this.#parts = parts;
    this.#writer = writer;
    this.#voice = new Voice(parts.outlet, writer.hold);
    this.#questions = new Questions(writer);
    this.#gate = new Gate(parts, writer, {
      launch: (run, call, start) => this.#launch(run, call, start),
      lead: (run) =>
        this.#voice.say(run, { text: latestCalls(run).some(wasAsked) ? "" : run.steps.at(-1)?.text }),
    });
    writer.hold.onPoke = this.#tasks.wake;
  }

  async drive(): Promise<void> {
    const { hold, thread } = this.#writer;
    await recover(this.#parts, this.#writer);
    while (!hold.ending.aborted) {
      await this.#tasks.collect();
      if (hold.poked) await hold.refresh();
      await this.#readSignals();
      if (!(await this.#advanceCalls())) continue;

      if (this.#tasks.size > 0) {
        await this.#wait();
        continue;
      }
      // Runs that are under way come before new requests.
      const run = [...thread.open].find(isReady);
      const [letter] = waitingRequests(this.#writer);
      if (run) this.#plan(run);
      else if (!letter) return;
      else {
        hold.stage(...(await this.#voice.hushAll()));
        await hold.flushUrgent();
        await beginRun(this.#parts, this.#writer, this.#voice, letter);
      }
    }
  }

  /** Drops what the next worker can redo, and lets writes finish so that their results are not lost. */
  async windDown(): Promise<void> {
    this.#tasks.cancel();
    this.#questions.cancel();
    try {
      while (this.#tasks.size > 0) {
        await this.#tasks.next();
        await this.#tasks.collect();
      }
    } finally {
      this.#writer.hold.stage(...(await this.#voice.hushAll()));
    }
  }

  nextWake(): number | undefined {
    const times = [...this.#writer.thread.open].flatMap((run) => {
      const calls = latestCalls(run);
      // Looking again now and then is all that `resume` needs to reach every held write.
      if (calls.some((call) => call.heldAt)) return [Date.now() + this.#parts.lease / 10];
      if (calls.every((call) => call.state === "finished")) return run.steps.at(-1)?.until ?? [];
      return calls.flatMap(({ state, pause }) => (state === "paused" && pause ? [pause.until] : []));
    });
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  /** Decisions and Stop are read at once. Only requests wait their turn. */
  async #readSignals(): Promise<void> {
    const writer = this.#writer;
    for (const letter of writer.hold.letters) {
      if (letter.kind === "request") continue;
      if (letter.kind === "settled") await recordDecision(this.#parts, writer, letter.approval);
      else if (letter.kind === "note") writer.note(letter.run, letter.text);
      else if (letter.kind === "answer") this.#questions.answer(letter);
      else {
        for (const run of await applyStop(this.#parts, writer, letter.stop)) {
          this.#tasks.cancel(run.id);
          this.#questions.cancel(run);
          interruptReads(writer, run);
        }
      }
      writer.hold.take(letter);
      // Whoever asked for a Stop may be watching the log for it.
      if (letter.kind === "stop") await writer.hold.flush();
    }
  }

  async #advanceCalls(): Promise<boolean> {
    for (const run of this.#writer.thread.open) {
      if (this.#writer.hold.ending.aborted || !(await this.#gate.advance(run))) return false;
    }
    return true;
  }

  async #wait(): Promise<void> {
    const { hold } = this.#writer;
    for (const { request } of waitingRequests(this.#writer)) {
      if (!this.#acknowledged.has(request.id)) this.#parts.outlet.acknowledge(request);
      this.#acknowledged.add(request.id);
    }
    hold.stage(...(await this.#voice.hushAll((run) => this.#tasks.has(run) || this.#isAboutToPlan(run))));
    await hold.flushUrgent();
    if (!hold.poked && !hold.ending.aborted) await this.#tasks.next();
  }

  #isAboutToPlan(id: string): boolean {
    const run = this.#writer.thread.runs.get(id);
    return run !== undefined && this.#writer.thread.open.has(run) && isReady(run);
  }

  #plan(run: Run): void {
    const { thread, hold } = this.#writer;
    const [seen, began] = [thread.events.length, Date.now()];
    const progress = this.#voice.progress(run);
    this.#tasks.spawn(run.id, true, async (signal) => {
      const step = await nextStep(this.#parts, {
        thread,
        run,
        signal,
        draft: (text) => progress.draft(text),
      });
      return async () => {
        const spoken = isAnswer(step) || (step.until !== undefined && step.text !== undefined);
        const changes = spoken
          ? await this.#voice.say(run, step, isAnswer(step) ? toolsUsed(run) : undefined)
          : [];
        this.#writer.record(run, { type: "step", step, seen, began });
        hold.stage(...changes);
      };
    });
  }

  #launch(run: Run, call: Call, { judged, approvers }: Launch): void {
    const { thread, requester } = run.request;
    const { id, tool, pause } = call;
    // An approved call's card already shows that it is running, and a poll is nothing to watch.
    const progress = call.approval || isUnderWay(call) ? undefined : this.#voice.progress(run);
    progress?.call(id, tool, "running");
    const stopping = run.stopped !== undefined;
    this.#tasks.spawn(run.id, isRepeatable(call) && !stopping, async (signal) => {
      const executed = await execute(this.#parts, judged, {
        id,
        thread,
        requester,
        agent: run.agent,
        approvers,
        signal,
        onProgress: (note) =>
          signal.aborted ||
          (call.state === "running" && this.#voice.progress(run).call(id, tool, "running", note)),
        ask: (question) => this.#questions.ask(run, call, question),
        resumed: pause && { state: pause.state, answer: stopping ? { action: "cancel" } : pause.answer },
      });
      if ("outcome" in executed) {
        progress?.call(id, tool, executed.outcome.status === "done" ? "done" : "failed");
        return () => recordResult(this.#parts, this.#writer, run, call, executed);
      }
      return () =>
        stopping
          ? recordResult(this.#parts, this.#writer, run, call, abandoned(call, "It did not stop."))
          : this.#questions.pause(run, call, executed);
    });
  }
}

/** A step's words lead its first cards only. */
function wasAsked(call: Call): boolean {
  return call.approval !== undefined || call.editors.length > 0;
}
