import { EventEmitter, once } from "node:events";
import { nameOf } from "../../core/request.ts";
import type { CallContext } from "../../core/tools.ts";

/** How long a server's question waits for other people's calls to end, so that it is clear whom to ask. */
const WAIT_FOR_OTHERS_MS = 10_000;

/** A call that has been sent. Its time-out starts again on progress, and is suspended while the server waits for our answer. */
export class OpenCall {
  readonly context: CallContext;
  waits = 0;
  readonly #ending = new AbortController();
  readonly #timer: NodeJS.Timeout;

  constructor(context: CallContext, timeout: number) {
    this.context = context;
    this.#timer = setTimeout(() => this.waits === 0 && this.#abort(), timeout);
    if (context.signal.aborted) this.#abort();
    context.signal.addEventListener("abort", this.#abort);
  }

  get signal(): AbortSignal {
    return this.#ending.signal;
  }

  extend(): void {
    this.#timer.refresh();
  }

  async waitFor<T>(work: Promise<T>): Promise<T> {
    this.waits++;
    try {
      return await work;
    } finally {
      this.waits--;
      this.extend();
    }
  }

  end(): void {
    clearTimeout(this.#timer);
    this.context.signal.removeEventListener("abort", this.#abort);
  }

  readonly #abort = (): void => this.#ending.abort();
}

/** The calls that are under way on one connection. */
export class OpenCalls {
  readonly #calls = new Set<OpenCall>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  async during<T>(context: CallContext, timeout: number, work: (call: OpenCall) => Promise<T>): Promise<T> {
    const call = new OpenCall(context, timeout);
    this.#calls.add(call);
    try {
      return await work(call);
    } finally {
      call.end();
      this.#calls.delete(call);
      this.#events.emit("end");
    }
  }

  async ended(): Promise<void> {
    while (this.#calls.size > 0) await once(this.#events, "end");
  }

  /**
   * The call that a server's request belongs to. The older protocol does not say, and a guess could show one
   * person's question to another. So this waits for the other calls to end: the one that asked cannot end before it has its answer.
   */
  async asking(whose: (context: CallContext) => string = personAndThread): Promise<OpenCall> {
    const all = [...this.#calls];
    let candidates = all.some(({ waits }) => waits === 0) ? all.filter(({ waits }) => waits === 0) : all;
    const signal = AbortSignal.timeout(WAIT_FOR_OTHERS_MS);
    while (new Set(candidates.map(({ context }) => whose(context))).size > 1) {
      await once(this.#events, "end", { signal }).catch(() => {
        throw new Error("Several people's calls are under way, and it is not clear whom to ask. Try again.");
      });
      candidates = candidates.filter((call) => this.#calls.has(call));
    }
    if (!candidates[0]) throw new Error("This can be asked only during a tool call.");
    return candidates[0];
  }
}

function personAndThread({ requester, thread }: CallContext): string {
  return `${nameOf(requester)} ${thread}`;
}
