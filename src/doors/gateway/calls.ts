import { digest, newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Planner } from "../../core/planner.ts";
import type { Change } from "../../core/store.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { judge } from "../../engine/index.ts";
import { requestFrom, spend, type Client, type ClientParts } from "../clients/client.ts";

export interface GatewayParts extends ClientParts {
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
  readonly #parts: GatewayParts;

  constructor(parts: GatewayParts) {
    this.#parts = parts;
  }

  /** Starts a call, or joins the same one if its result has yet to be collected. Returns its id. */
  async begin(client: Client, tool: string, args: JsonObject): Promise<string> {
    const { engine, store, retention } = this.#parts;
    const { agent, requester, place } = client;
    const judged = await this.#parts.judge({ ...place, tool, args, agent, requester, editors: [] });
    // A read that needs nobody is made afresh, since an answer that was never collected may be stale.
    const afresh = "tool" in judged && judged.tool.readOnly && judged.verdict.decision === "allow";
    // What this process would refuse may still run, on one that can reach the tool's server.
    const fingerprint = "tool" in judged ? judged.fingerprint : digest([tool, args]);
    const key = afresh ? undefined : `gateway-open:${requester.id}:${fingerprint}`;

    let id = key && (await store.get(key));
    if (!id) await spend(engine, client);
    while (!id) {
      const value = newId();
      const beaten =
        key &&
        (await store.commit(
          [{ is: "record", key, value: undefined }],
          [{ do: "put", key, value, ttl: retention }],
        ));
      id = beaten ? await store.get(key) : value;
    }
    // A repeat submits too, in case the first process died just here. The engine takes an id once.
    const thread = threadOf(client, id);
    const asked = { id: thread, thread, text: `run ${tool}`, opening: [{ tool, args }] };
    const known: Change = { do: "put", key: thread, value: JSON.stringify({ v: 1, key }), ttl: retention };
    await engine.submit(requestFrom(client, { ...asked, planner: gatewayPlanner.name }), [known]);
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
    const { key } = JSON.parse((await store.get(threadOf(client, id))) ?? "{}") as { key?: string };
    return async () =>
      key &&
      store.commit(
        [
          { is: "record", key, value: id },
          { is: "record", key: gaveUpKey(client, request), value: undefined },
        ],
        [{ do: "delete", key }],
      );
  }
}

function gaveUpKey({ requester }: Client, request: string): string {
  return `gateway-gave-up:${requester.id}:${request}`;
}
