import { digest, newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Planner } from "../../core/planner.ts";
import type { Change, Guard } from "../../storage/index.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { judge } from "../../engine/index.ts";
import { requestFrom, spend, type Client, type ClientDeps } from "../clients/client.ts";
import { endingOf } from "./results.ts";

/** For this long after a call has ended, the same call is taken for a retry by a client that missed the result. */
const RETRY_WITHIN_MS = 5 * 60_000;

export interface GatewayDeps extends ClientDeps {
  catalogue: Catalogue;
  /** What the gate would say of a call. It changes nothing. */
  judge(call: Parameters<typeof judge>[1]): ReturnType<typeof judge>;
}

/** The client's call opens the run, and its result is read from the thread, so all that is left is to end it. */
export const gatewayPlanner: Planner = { name: "gateway", accepts: () => false, next: async () => ({}) };

/** Each call has a thread of its own, named after its client, so no client can reach another's. */
export function threadOf({ requester }: Client, call: string): string {
  return `gateway:${requester.id}:${call}`;
}

/** A client's calls, from the first time it asks until it has the result. */
export class Calls {
  readonly #parts: GatewayDeps;

  constructor(parts: GatewayDeps) {
    this.#parts = parts;
  }

  /** Starts a call, or joins the same one if that is open, or has just ended uncollected. Returns its id. */
  async begin(client: Client, tool: string, args: JsonObject): Promise<string> {
    const { engine, store, retention } = this.#parts;
    const { agent, requester, place } = client;
    const judged = await this.#parts.judge({ ...place, tool, args, agent, requester, editors: [] });
    // A read that needs nobody is made afresh, since an answer that was never collected may be stale.
    const afresh = "tool" in judged && judged.tool.readOnly && judged.verdict.decision === "allow";
    // A process that cannot reach the tool's server knows no defaults, so a call also goes by its arguments as sent.
    const fingerprints = new Set([digest([tool, args]), ...("tool" in judged ? [judged.fingerprint] : [])]);
    const keys = afresh ? [] : [...fingerprints].map((each) => `gateway-open:${requester.id}:${each}`);

    let { id, held } = await this.#openUnder(client, keys);
    if (!id) await spend(engine, client);
    while (!id) {
      const value = newId();
      const beaten =
        !afresh &&
        (await store.commit(
          keys.map((key, index): Guard => ({ is: "record", key, value: held[index] })),
          [
            ...keys.map((key): Change => ({ do: "put", key, value, ttl: retention })),
            this.#known(client, value, keys),
          ],
        ));
      if (beaten) ({ id, held } = await this.#openUnder(client, keys));
      else id = value;
    }
    // A repeat submits too, in case the first process died just here. The engine takes an id once.
    const thread = threadOf(client, id);
    const asked = { id: thread, thread, text: `run ${tool}`, opening: [{ tool, args }] };
    const request = requestFrom(client, { ...asked, planner: gatewayPlanner.name });
    await engine.submit(request, afresh ? [this.#known(client, id, [])] : []);
    return id;
  }

  async exists(client: Client, id: string): Promise<boolean> {
    return (await this.#parts.store.get(threadOf(client, id))) !== undefined;
  }

  /** Notes that a client has given up on a request. Many leave its connection open, on whichever replica it is. */
  async giveUp(client: Client, request: string): Promise<void> {
    const key = gaveUpKey(client, request);
    await this.#parts.store.commit([], [{ do: "put", key, value: "1", ttl: client.wait + 60_000 }]);
  }

  /** Returns what to do once the result has gone out in answer to `request`: let the next such call be a new one. */
  async collector(client: Client, id: string, request: string): Promise<() => Promise<unknown>> {
    const { store } = this.#parts;
    const { keys = [] } = JSON.parse((await store.get(threadOf(client, id))) ?? "{}") as { keys?: string[] };
    return async () =>
      keys.length > 0 &&
      store.commit(
        [
          ...keys.map((key): Guard => ({ is: "record", key, value: id })),
          { is: "record", key: gaveUpKey(client, request), value: undefined },
        ],
        keys.map((key) => ({ do: "delete", key })),
      );
  }

  /** The call that a repeat joins, if any, and what each key holds now. */
  async #openUnder(client: Client, keys: string[]): Promise<{ id?: string; held: (string | undefined)[] }> {
    const held = await this.#parts.store.getMany(keys);
    for (const id of new Set(held)) {
      if (id === undefined) continue;
      const ending = endingOf(await this.#parts.engine.thread(threadOf(client, id)), Date.now());
      if (!ending || Date.now() - ending.at < RETRY_WITHIN_MS) return { id, held };
    }
    return { held };
  }

  /** Records that a call exists, and the keys under which a repeat finds it. */
  #known(client: Client, id: string, keys: string[]): Change {
    return {
      do: "put",
      key: threadOf(client, id),
      value: JSON.stringify({ v: 1, keys }),
      ttl: this.#parts.retention,
    };
  }
}

function gaveUpKey({ requester }: Client, request: string): string {
  return `gateway-gave-up:${requester.id}:${request}`;
}
