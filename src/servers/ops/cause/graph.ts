import type { Edge } from "./measure.ts";

type Links = Map<string, Set<string>>;

/** Who calls whom, as far as that is known. It may have cycles. */
export class Graph {
  readonly #callees: Links = new Map();
  readonly #callers: Links = new Map();

  constructor(edges: Edge[]) {
    for (const [caller, callee] of edges) {
      if (caller === callee) continue;
      this.#callees.set(caller, (this.#callees.get(caller) ?? new Set<string>()).add(callee));
      this.#callers.set(callee, (this.#callers.get(callee) ?? new Set<string>()).add(caller));
    }
  }

  callees(service: string): string[] {
    return [...(this.#callees.get(service) ?? [])];
  }

  callers(service: string): string[] {
    return [...(this.#callers.get(service) ?? [])];
  }

  /** The service and all that it depends on, nearest first, each with the shortest path to it. */
  below(service: string, passes?: (service: string) => boolean): Map<string, string[]> {
    return walk(this.#callees, service, passes);
  }

  /** The same for all that depend on it. */
  above(service: string, passes?: (service: string) => boolean): Map<string, string[]> {
    return walk(this.#callers, service, passes);
  }
}

function walk(links: Links, start: string, passes = (_service: string) => true): Map<string, string[]> {
  const paths = new Map([[start, [start]]]);
  for (const [service, path] of paths) {
    if (service !== start && !passes(service)) continue;
    for (const next of links.get(service) ?? []) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return paths;
}
