import { digest, newId } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Planner } from "../../core/planner.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { judge } from "../../engine/index.ts";
import { requestFrom, spend, type Client, type ClientDeps } from "../clients/client.ts";
import { callRecord, cancelledRequest, openCall, openCallKey, threadOf } from "./records.ts";
import { callEndOf } from "./results.ts";

/** For this long after a call has ended, the same call counts as a retry by a client that missed the result. */
const RETRY_WITHIN_MS = 5 * 60_000;

export interface GatewayDeps extends ClientDeps {
  catalogue: Catalogue;
  /** What the gate would say of a call. It changes nothing. */
  judge(call: Parameters<typeof judge>[1]): ReturnType<typeof judge>;
}

/** The client's call opens the run, and its result is read from the thread, so all that is left is to end it. */
export const gatewayPlanner: Planner = { name: "gateway", accepts: () => false, next: async () => ({}) };

/** A client's calls, from the first time it asks until it has the result. */
export class GatewayCalls {
  readonly #deps: GatewayDeps;

  constructor(deps: GatewayDeps) {
    this.#deps = deps;
  }

  /** Starts a call, or joins the same one if that is open, or has just ended uncollected. Returns its id. */
  async begin(client: Client, tool: string, args: JsonObject): Promise<string> {
    const { engine } = this.#deps;
    const { agent, requester, place } = client;
    const judged = await this.#deps.judge({ ...place, tool, args, agent, requester, editors: [] });
    // A read that needs no approval is always made again, since an answer that was never collected may be stale.
    const isPlainRead = "tool" in judged && judged.tool.readOnly && judged.verdict.decision === "allow";
    // A process that cannot reach the tool's server knows no defaults, so a call is also found by its arguments as sent.
    const fingerprints = new Set([digest([tool, args]), ...("tool" in judged ? [judged.fingerprint] : [])]);
    const keys = isPlainRead ? [] : [...fingerprints].map((each) => openCallKey(client, each));

    if (isPlainRead) await spend(engine, client);
    const id = isPlainRead ? newId() : await this.#joinOrOpen(client, keys);
    // A repeat submits too, in case the first process died just here. The engine accepts an id only once.
    const thread = threadOf(client, id);
    const asked = { id: thread, thread, text: `run ${tool}`, opening: [{ tool, args }] };
    const request = requestFrom(client, { ...asked, planner: gatewayPlanner.name });
    await engine.submit(request, isPlainRead ? [callRecord(client, id).put({ keys })] : []);
    return id;
  }

  async exists(client: Client, id: string): Promise<boolean> {
    return (await this.#deps.store.get(callRecord(client, id))) !== undefined;
  }

  /** It is stored because many clients leave the request's connection open, and that may be on another replica. */
  markCancelled(client: Client, request: string): Promise<void> {
    return this.#deps.store.write(cancelledRequest(client, request).put("1"));
  }

  /** Returns a function to run once the result has been sent in answer to `request`. After it, a repeat is a new call. */
  async collector(client: Client, id: string, request: string): Promise<() => Promise<unknown>> {
    const { store } = this.#deps;
    const open = (await store.get(callRecord(client, id)))?.keys.map((key) => openCall(key)) ?? [];
    return async () =>
      open.length > 0 &&
      store.commit(
        [...open.map((record) => record.is(id)), cancelledRequest(client, request).isAbsent()],
        open.map((record) => record.delete()),
      );
  }

  /** Returns the id of the call that is open under one of `keys`, or else of a new one. */
  #joinOrOpen(client: Client, keys: string[]): Promise<string> {
    const { engine, store } = this.#deps;
    const open = keys.map((key) => openCall(key));
    const id = newId();
    return store.transact(async (transaction) => {
      for (const other of new Set(await Promise.all(open.map((record) => transaction.get(record))))) {
        if (other === undefined) continue;
        const end = callEndOf(await engine.thread(threadOf(client, other)), Date.now());
        if (!end || Date.now() - end.at < RETRY_WITHIN_MS) return other;
      }
      // Uses with the same id count as one, so a second attempt costs the client nothing.
      await spend(engine, client, id);
      transaction.write(...open.map((record) => record.put(id)), callRecord(client, id).put({ keys }));
      return id;
    });
  }
}
