import type { Storage } from "../../src/servers/bundled.ts";

/** An empty store for one test. */
export async function openStorage(): Promise<Storage> {
  const counters = new Map<string, number>();
  const collections = new Map<string, Map<string, string>>();
  const records = (name: string) => collections.get(name) ?? collections.set(name, new Map()).get(name)!;
  return {
    next: async (counter) => counters.set(counter, (counters.get(counter) ?? 0) + 1).get(counter)!,
    get: async (collection, id) => records(collection).get(id),
    async swap(collection, id, expected, value) {
      if (records(collection).get(id) !== expected) return false;
      records(collection).set(id, value);
      return true;
    },
    async *values(collection) {
      yield* records(collection).values();
    },
  };
}
