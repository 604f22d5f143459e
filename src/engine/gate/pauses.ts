import { newId } from "../../core/ids.ts";
import { personBehind } from "../../core/request.ts";
import { openRunOf, type Call, type Run } from "../../core/thread.ts";
import type { Answer, Pause, Question } from "../../core/tools.ts";
import { reply, toOutbox, type Answered } from "../mailboxes.ts";
import type { ThreadWriter } from "../threads/writer.ts";
import { uncount } from "./totals.ts";

const LONG_WAIT_MS = 10_000;

/** Whether a paused call still waits: it has no answer, and its time has not come. */
export function isStillPaused({ state, pause }: Call): boolean {
  return state === "paused" && !pause?.answer && (pause?.until ?? 0) > Date.now();
}

/** Whether a call was paused after it reached its server. It then needs no second approval. */
export function hasReachedServer({ pause }: Call): boolean {
  return pause !== undefined && pause.next !== "unsent";
}

/** The questions that one worker's calls put to their requesters, and the answers that come back. */
export class PausedCalls {
  readonly #writer: ThreadWriter;
  /** Questions whose call is still running and waits for the answer, by id. */
  readonly #open = new Map<string, { run: Run; resolve: (answer: Answer) => void }>();

  constructor(writer: ThreadWriter) {
    this.#writer = writer;
  }

  async pause(run: Run, call: Call, pause: Pause): Promise<void> {
    if (pause.next === "poll") this.#mentionLongWait(run, call);
    // It will pass the gate again, and be counted then.
    if (pause.next === "unsent" && call.state === "running")
      this.#writer.lease.stage(...uncount(call.counted));
    const question = pause.question && this.#postQuestion(run, call, pause.question);
    // The question is left out of the log, because its link may be a credential.
    this.#writer.record(run, {
      type: "paused",
      call: call.id,
      pause: { ...pause, question: undefined },
      question,
    });
    if (pause.question && !question)
      this.#writer.record(run, { type: "answered", call: call.id, answer: { action: "decline" } });
    await this.#writer.lease.flush();
  }

  ask(run: Run, call: Call, question: Question): Promise<Answer> {
    const { lease } = this.#writer;
    const id = run.stopped || lease.ending.aborted ? undefined : this.#postQuestion(run, call, question);
    if (!id) return Promise.resolve({ action: "cancel" });
    lease.notify();
    return new Promise((resolve) => this.#open.set(id, { run, resolve }));
  }

  answer({ call: id, question, answer }: Answered): void {
    const { thread } = this.#writer;
    this.#open.get(question ?? "")?.resolve(answer);
    this.#open.delete(question ?? "");
    const call = thread.calls.get(id);
    const run = openRunOf(thread, call);
    if (!run || call?.state !== "paused" || call.pause?.answer) return;
    if (question && question !== call.pause?.questionId) return;
    this.#writer.record(run, { type: "answered", call: id, answer });
  }

  /** Answers `cancel` to the open questions of one run, or of every run. */
  cancel(run?: Run): void {
    for (const [id, open] of this.#open) {
      if (run && open.run !== run) continue;
      open.resolve({ action: "cancel" });
      this.#open.delete(id);
      this.#writer.lease.stage(toOutbox(this.#writer.thread.id, { kind: "question_ended", id }));
    }
  }

  /** Polling shows no progress, so the thread is told once when it has lasted a while. */
  #mentionLongWait({ request }: Run, call: Call): void {
    const times = this.#writer.thread.events.flatMap((event) =>
      event.type === "paused" && event.call === call.id ? [event.at] : [],
    );
    const due = (times[0] ?? Infinity) + LONG_WAIT_MS;
    if (request.quiet || due > Date.now() || (times.at(-1) ?? 0) >= due) return;
    const text = `\`${call.tool}\` is still at work. I will answer here when it ends, or say \`stop\`.`;
    this.#writer.lease.stage(reply(request, text));
  }

  /** Returns the question's id, or nothing if there is no person to ask. */
  #postQuestion({ request }: Run, { id: call, tool }: Call, question: Question): string | undefined {
    const { thread, place, requester } = request;
    const user = personBehind(requester);
    if (!user) return undefined;
    const id = newId();
    this.#writer.lease.stage(
      toOutbox(thread, { kind: "question", id, place, user, thread, call, tool, question }),
    );
    return id;
  }
}
