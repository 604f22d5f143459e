import type { Edge } from "./measure.ts";

/** Who calls whom, as far as that is known. It may have cycles. */
export class Graph {
  readonly #callees = new Map<string, Set<string>>();
  readonly #callers = new Map<string, Set<string>>();
  readonly #walks = new Map<string, Map<string, string | undefined>>();

  constructor(edges: Edge[]) {
    for (const [caller, callee] of edges) {
      if (caller === callee) continue;
      this.#callees.set(caller, (this.#callees.get(caller) ?? new Set<string>()).add(callee));
      this.#callers.set(callee, (this.#callers.get(callee) ?? new Set<string>()).add(caller));
    }
  }

  callers(service: string): string[] {
    return [...(this.#callers.get(service) ?? [])];
  }

  /** The service and all that it depends on, nearest first. */
  below(service: string): string[] {
    return [...this.#walk(service).keys()];
  }

  reaches(from: string, to: string): boolean {
    return this.#walk(from).has(to);
  }

  /** The shortest chain of calls, with both of its ends. */
  path(from: string, to: string): string[] | undefined {
    if (!this.reaches(from, to)) return undefined;
    const caller = this.#walk(from).get(to);
    return [...(caller === undefined ? [] : (this.path(from, caller) ?? [])), to];
  }

  /** Each service that `start` reaches, with the caller through which it first does. */
  #walk(start: string): Map<string, string | undefined> {
    const known = this.#walks.get(start);
    if (known) return known;
    const reached = new Map<string, string | undefined>([[start, undefined]]);
    for (const service of reached.keys()) {
      for (const callee of this.#callees.get(service) ?? [])
        if (!reached.has(callee)) reached.set(callee, service);
    }
    this.#walks.set(start, reached);
    return reached;
  }
}
