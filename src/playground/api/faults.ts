import type { Args } from "./method.ts";

export interface Fault {
  /** The HTTP status. The default is 200 if there is an `error`, and 500 otherwise. */
  status?: number;
  /** Seconds, for a 429. */
  retryAfter?: number;
  /** Slack's error code. */
  error?: string;
  /** How many calls fail. The default is one; `Infinity` lasts until the fault is removed. */
  times?: number;
  /** The call takes effect before it fails. */
  applied?: boolean;
  /** No answer comes until the fault is removed, and then the connection is closed. */
  hang?: boolean;
  /** The connection is closed without a response. */
  drop?: boolean;
  /** Picks the calls that fail. */
  when?: (args: Args) => boolean;
}

type ActiveFault = Fault & { method: string; times: number; removed: Promise<void> };

export class Faults {
  readonly #active = new Set<ActiveFault>();

  /** Returns a function that removes the fault. */
  add(method: string, fault: Fault): () => void {
    let release: () => void;
    const removed = new Promise<void>((resolve) => (release = resolve));
    const active = { ...fault, method, times: fault.times ?? 1, removed };
    this.#active.add(active);
    return () => {
      this.#active.delete(active);
      release();
    };
  }

  take(method: string, args: Args): ActiveFault | undefined {
    const fault = [...this.#active].find((it) => it.method === method && (it.when?.(args) ?? true));
    if (fault && --fault.times <= 0) this.#active.delete(fault);
    return fault;
  }
}
