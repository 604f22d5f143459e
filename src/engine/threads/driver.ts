import { isAnswer, latestCalls, type Call, type Run } from "../../core/thread.ts";
import { execute } from "../gate/execute.ts";
import { Gate } from "../gate/gate.ts";
import { recordDecision, recordResult } from "../gate/results.ts";
import type { Start } from "../gate/ruling.ts";
import type { Hold } from "../mail/hold.ts";
import type { ThreadLetter } from "../mail/letters.ts";
import type { WorkerParts } from "../parts.ts";
import { beginRun, waitingRequests } from "./intake.ts";
import { isReady, nextStep, toolsUsed } from "./plan.ts";
import { interruptReads, recover } from "./recover.ts";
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
  const folded = await cache.borrow(hold.id);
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
  readonly #tasks = new Tasks();
  readonly #acknowledged = new Set<string>();

  constructor(parts: WorkerParts, writer: ThreadWriter) {
    this.#parts = parts;
    this.#writer = writer;
    this.#voice = new Voice(parts.outlet, writer.hold);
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
        await hold.flushMail();
        await beginRun(this.#parts, this.#writer, this.#voice, letter);
      }
    }
  }

  /** Drops what the next worker can redo, and lets writes finish so that their results are not lost. */
  async windDown(): Promise<void> {
    this.#tasks.cancel();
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
      return calls.every((call) => call.state === "finished") ? (run.steps.at(-1)?.until ?? []) : [];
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
      else {
        for (const run of await applyStop(this.#parts, writer, letter.stop)) {
          this.#tasks.cancel(run.id);
          interruptReads(writer, run);
        }
      }
      writer.hold.take(letter);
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
    await hold.flushMail();
    if (!hold.poked && !hold.ending.aborted) await this.#tasks.next();
  }

  #isAboutToPlan(id: string): boolean {
    const run = this.#writer.thread.runs.get(id);
    return run !== undefined && this.#writer.thread.open.has(run) && isReady(run);
  }

  #plan(run: Run): void {
    const { thread, hold } = this.#writer;
    const seen = thread.events.length;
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
        this.#writer.record(run, { type: "step", step, seen });
        hold.stage(...changes);
      };
    });
  }

  #launch(run: Run, call: Call, { judged, approvers }: Start): void {
    const { thread, requester } = run.request;
    // An approved call's card already shows that it is running.
    const progress = call.approval ? undefined : this.#voice.progress(run);
    const onProgress = (note?: string): void => progress?.call(call.id, call.tool, "running", note);
    onProgress();
    this.#tasks.spawn(run.id, judged.tool.readOnly, async (signal) => {
      const executed = await execute(this.#parts, judged, {
        id: call.id,
        thread,
        requester,
        approvers,
        signal,
        onProgress,
      });
      progress?.call(call.id, call.tool, executed.outcome.status === "done" ? "done" : "failed");
      return () => recordResult(this.#parts, this.#writer, run, call, executed);
    });
  }
}

/** A step's words lead its first cards only. */
function wasAsked(call: Call): boolean {
  return call.approval !== undefined || call.editors.length > 0;
}
