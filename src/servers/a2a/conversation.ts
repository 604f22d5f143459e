import { setTimeout as sleep } from "node:timers/promises";
import { SendMessageRequest, type Message, type Task } from "@a2a-js/sdk";
import type { Client } from "@a2a-js/sdk/client";
import { A2A_ERROR_CODE, A2AError, TaskNotFoundError, toJsonRpcError } from "@a2a-js/sdk/errors";
import { z } from "zod";
import { defineRecord, type RecordRef, type Store } from "../../storage/index.ts";
import type { Call } from "../call.ts";
import { messageOf, OutcomeUnknown } from "../tool-error.ts";
import { NotStarted } from "./remote-agent.ts";
import { awaitsReply, resultOf } from "./results.ts";
import type { CallToolResult } from "../sdk.ts";

/** The remote agent's ids for a thread's conversation, and for its task that waits for a reply. */
const RemoteIds = z.object({ contextId: z.string().optional(), taskId: z.string().optional() });
type RemoteIds = z.infer<typeof RemoteIds>;

/** A thread that has not asked for 30 days starts a new conversation. */
const remoteIds = defineRecord({
  key: (id: string) => `note:a2a-context:${id}`,
  schema: RemoteIds,
  version: 1,
  ttl: 30 * 86_400_000,
});

/** Many answers come quickly, so a call polls a few times before it pauses and frees its worker. */
const FIRST_POLLS_MS = [10, 40, 150, 300];
const POLL_MS = { least: 250, most: 60_000 };
const LONGEST_TASK_MS = 7 * 86_400_000;

/** The state of a paused call. */
export const waiting = z.object({ task: z.string(), since: z.number() });
type Waiting = z.output<typeof waiting>;

/** One thread's conversation with one remote agent. */
export class Conversation {
  readonly #client: Client;
  readonly #store: Store;
  readonly #ids: RecordRef<RemoteIds>;

  constructor(client: Client, store: Store, id: string) {
    this.#client = client;
    this.#store = store;
    this.#ids = remoteIds(id);
  }

  async ask(text: string, { id, signal }: Call): Promise<CallToolResult> {
    const ids = await this.#store.get(this.#ids);
    const request = SendMessageRequest.fromJSON({
      // An agent that knows a repeated id runs it once, as when a read is tried again.
      message: { ...ids, messageId: id, role: "ROLE_USER", parts: [{ text }] },
      configuration: { returnImmediately: true, historyLength: 0 },
    });
    let reply = await this.#client.sendMessage(request, { signal }).catch(async (error: unknown) => {
      if (error instanceof NotStarted)
        throw new NotStarted(`The agent was not asked. ${error.message}`, error.challenged);
      if (!isRefusal(error)) throw new OutcomeUnknown(`The agent gave no answer: ${messageOf(error)}`);
      // The agent may have lost the waiting task. Its id is dropped, or every later message would be refused too.
      await this.#remember({ contextId: request.message?.contextId });
      throw new Error(`The agent refused the message: ${messageOf(error)}`);
    });
    if ("messageId" in reply) return this.#report(reply, { task: "", since: 0 });

    const state = { task: reply.id, since: Date.now() };
    for (const ms of FIRST_POLLS_MS) {
      if (resultOf(reply) || signal.aborted) break;
      await sleep(ms);
      reply = await this.#get(state).catch(() => reply as Task);
    }
    if (signal.aborted && !resultOf(reply)) return this.cancel(state);
    return this.#report(reply, state);
  }

  /** An agent that cannot be reached may only be restarting, so the wait goes on. */
  async poll(state: Waiting): Promise<CallToolResult> {
    const task = await this.#get(state).catch((error: unknown) => {
      if (error instanceof TaskNotFoundError) throw new OutcomeUnknown("The agent no longer knows the task.");
      // The host's `fetch` uses this code too. Every later poll would fetch the same reply.
      if ((error as NodeJS.ErrnoException).code === "too_large") throw new OutcomeUnknown(messageOf(error));
    });
    return task ? this.#report(task, state) : pause(state);
  }

  async cancel(state: Waiting): Promise<CallToolResult> {
    const task = await this.#client
      .cancelTask({ id: state.task, tenant: "", metadata: undefined })
      .catch(() => this.#get(state))
      .catch(() => {});
    const result = task && resultOf(task);
    if (!result) throw new OutcomeUnknown("The agent did not confirm that it has stopped.");
    return result;
  }

  #get({ task }: Waiting): Promise<Task> {
    return this.#client.getTask({ id: task, tenant: "", historyLength: 0 });
  }

  async #report(reply: Message | Task, state: Waiting): Promise<CallToolResult> {
    const taskId = "status" in reply && awaitsReply(reply) ? reply.id : undefined;
    // A failure to store the ids is ignored, so that the agent's finished work is not reported as failed.
    if (reply.contextId) await this.#remember({ contextId: reply.contextId, taskId }).catch(() => {});
    return resultOf(reply) ?? pause(state);
  }

  #remember(ids: RemoteIds): Promise<void> {
    return this.#store.write(this.#ids.put(ids));
  }
}

/** An agent's internal error may have come after it began. */
function isRefusal(error: unknown): boolean {
  const unclear: number[] = [A2A_ERROR_CODE.INTERNAL_ERROR, A2A_ERROR_CODE.INVALID_AGENT_RESPONSE];
  return error instanceof A2AError && !unclear.includes(toJsonRpcError(error).code);
}

function pause(state: Waiting): CallToolResult {
  const waited = Date.now() - state.since;
  if (waited > LONGEST_TASK_MS) throw new OutcomeUnknown("The agent has not finished in 7 days.");
  const until = Date.now() + Math.round(Math.min(Math.max(waited / 10, POLL_MS.least), POLL_MS.most));
  return {
    content: [{ type: "text", text: "The agent is still working." }],
    _meta: { "countersign/pause": { state, until, next: "poll" } },
  };
}
