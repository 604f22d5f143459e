import type { Edge } from "./measure.ts";

/** Each service that a walk reaches, nearest first, with the one through which it first does. */
type Walk = Map<string, string | undefined>;

/** The calls, followed in one direction. */
class Direction {
  readonly next = new Map<string, Set<string>>();
  readonly #walks = new Map<string, Walk>();

  add(from: string, to: string): void {
    this.next.set(from, (this.next.get(from) ?? new Set<string>()).add(to));
  }

  walk(start: string): Walk {
    const known = this.#walks.get(start);
    if (known) return known;
    const reached: Walk = new Map([[start, undefined]]);
    for (const service of reached.keys()) {
      for (const next of this.next.get(service) ?? []) if (!reached.has(next)) reached.set(next, service);
    }
    this.#walks.set(start, reached);
    return reached;
  }
}

/** Who calls whom, as far as that is known. It may have cycles. Each service that a question starts from costs a walk. */
export class Graph {
  readonly #down = new Direction();
  readonly #up = new Direction();

  constructor(edges: Edge[]) {
    for (const [caller, callee] of edges) {
      if (caller === callee) continue;
      this.#down.add(caller, callee);
      this.#up.add(callee, caller);
    }
  }

  callers(service: string): string[] {
    return [...(this.#up.next.get(service) ?? [])];
  }

  /** The service and all that it depends on, nearest first. */
  below(service: string): string[] {
    return [...this.#down.walk(service).keys()];
  }

  reaches(start: string, to: string): boolean {
    return this.#down.walk(start).has(to);
  }

  isReachedBy(start: string, from: string): boolean {
    return this.#up.walk(start).has(from);
  }

  /** The shortest chain of calls, with both of its ends. */
  path(start: string, to: string): string[] | undefined {
    if (!this.reaches(start, to)) return undefined;
    const caller = this.#down.walk(start).get(to);
    return [...(caller === undefined ? [] : (this.path(start, caller) ?? [])), to];
  }
}
