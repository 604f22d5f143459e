import { LRUCache } from "lru-cache";
import type { Call } from "../call.ts";
import type { Prepare } from "../define-tool.ts";
import type { Ops } from "./operations.ts";

/** How old the list of discovered services may be. A name that is not in it is looked for sooner. */
const KEPT_MS = 60_000;
const KEPT_ON_A_MISS_MS = 5000;

/** Before each call, finds the service that it names, or throws. A listed service never waits for discovery. */
export function prepareCall(ops: Ops): Prepare {
  const { catalogue, settings } = ops;
  const discoveries = new LRUCache<"last", number, Call>({
    max: 1,
    ttl: KEPT_MS,
    async fetchMethod(_key, _stale, { context: call }) {
      const { discover } = await import("./discovery.ts");
      // Other calls share this discovery, so the first one's cancelling must not end it.
      catalogue.adopt(await discover({ ...ops, call: { ...call, signal: new AbortController().signal } }));
      return Date.now();
    },
  });

  return async ({ service, environment }, call) => {
    const named = typeof service === "string" ? service : undefined;
    if (settings.discover && !(named && catalogue.isListed(named))) {
      const age = Date.now() - (discoveries.peek("last") ?? Date.now());
      const forceRefresh = named !== undefined && !catalogue.has(named) && age > KEPT_ON_A_MISS_MS;
      await discoveries.fetch("last", { context: call, forceRefresh });
    }
    if (named === undefined) return;
    if (typeof environment === "string") catalogue.target({ service: named, environment });
    else catalogue.service(named);
  };
}
