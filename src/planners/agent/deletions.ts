import { asText } from "../../core/json.ts";
import type { Remark, Request } from "../../core/request.ts";
import { fileKeyPrefix, type Step, type Thread, type ThreadEvent } from "../../core/thread.ts";
import type { StoredFile } from "../../core/files.ts";
import { memoOf } from "./memo.ts";

const DELETED = "(Its author has deleted this.)";

type Brought = { earlier: Remark[]; files?: StoredFile[] };

/** The messages that people have deleted from a thread. Its log keeps them, but no model is shown them again. */
export class Deletions {
  /** The position in the log of the latest deletion, or -1. */
  readonly last: number = -1;
  readonly #thread: Thread;
  /** Each message's id, and how the ids and keys of what came with it begin. */
  readonly #messages = new Set<string>();
  readonly #prefixes: string[] = [];

  constructor(thread: Thread) {
    this.#thread = thread;
    for (const [position, event] of thread.events.entries()) {
      if (event.type !== "note" || !event.revises?.deleted) continue;
      const { message } = event.revises;
      this.#messages.add(message);
      this.#prefixes.push(`${message}:`, fileKeyPrefix(message));
      this.last = position;
    }
  }

  textOf({ id, text }: Request): string {
    return this.#messages.has(id) ? DELETED : text;
  }

  /** An event without the deleted messages' words, edits and files. */
  strip(event: ThreadEvent): ThreadEvent {
    if (this.last < 0) return event;
    switch (event.type) {
      case "request":
        return {
          ...event,
          ...this.#rest(event),
          request: { ...event.request, text: this.textOf(event.request) },
        };
      case "note":
        return { ...event, ...this.#rest(event) };
      case "step":
        return event.seen <= this.last ? { ...event, step: this.#stripStep(event.run, event.step) } : event;
      default:
        return event;
    }
  }

  #isDeleted(id: string): boolean {
    return this.#messages.has(id) || this.#prefixes.some((prefix) => id.startsWith(prefix));
  }

  #rest({ earlier = [], files }: Partial<Brought>): Brought {
    return {
      earlier: earlier.filter(({ id }) => !this.#isDeleted(id)),
      files: files?.filter(({ key }) => !this.#isDeleted(key)),
    };
  }

  /** A summary, the reasoning about a deleted request, and a page of its files may all repeat its words. */
  #stripStep(run: string, step: Step): Step {
    const memo = memoOf(step);
    if (!memo) return step;
    const isOwn = this.#messages.has(this.#thread.runs.get(run)?.request.id ?? "");
    const turn = isOwn ? { ...memo.turn, native: undefined } : memo.turn;
    const calls = step.calls?.map((call) =>
      call.outcome && this.#isDeleted(asText(call.args.id ?? "").trim())
        ? { ...call, outcome: { status: call.outcome.status, text: DELETED } }
        : call,
    );
    return { ...step, calls, memo: { ...memo, turn, summary: undefined } };
  }
}
