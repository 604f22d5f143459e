import type { Args } from "./method.ts";

export interface Fault {
  /** The HTTP status. The default is 200 if there is an `error`, and 500 otherwise. */
  status?: number;
  /** Seconds, for a 429. */
  retryAfter?: number;
  /** Slack's error code. */
  error?: string;
  /** How many calls fail. The default is one; `Infinity` lasts until the fault is lifted. */
  times?: number;
  /** The call takes effect before it fails. */
  applied?: boolean;
  /** No answer comes until the fault is lifted, and then the connection is cut. */
  hang?: boolean;
  /** The connection is cut in place of an answer. */
  drop?: boolean;
  /** Picks the calls that fail. */
  when?: (args: Args) => boolean;
}

type Armed = Fault & { method: string; times: number; lifted: Promise<void> };

export class Faults {
  readonly #armed = new Set<Armed>();

  /** Returns a function that lifts the fault. */
  add(method: string, fault: Fault): () => void {
    let release: () => void;
    const lifted = new Promise<void>((resolve) => (release = resolve));
    const armed = { ...fault, method, times: fault.times ?? 1, lifted };
    this.#armed.add(armed);
    return () => {
      this.#armed.delete(armed);
      release();
    };
  }

  take(method: string, args: Args): Armed | undefined {
    const fault = [...this.#armed].find((it) => it.method === method && (it.when?.(args) ?? true));
    if (fault && --fault.times <= 0) this.#armed.delete(fault);
    return fault;
  }
}
