import { setTimeout as sleep } from "node:timers/promises";
import { SendMessageRequest, type Message, type Task } from "@a2a-js/sdk";
import type { Client } from "@a2a-js/sdk/client";
import { A2A_ERROR_CODE, A2AError, TaskNotFoundError, toJsonRpcError } from "@a2a-js/sdk/errors";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Storage } from "../bundled.ts";
import type { Call } from "../call.ts";
import { messageOf, OutcomeUnknown } from "../tool-error.ts";
import { NotStarted } from "./remote-agent.ts";
import { awaitsReply, resultOf } from "./results.ts";

/** A thread that has not asked for this long starts a new context. */
const CONTEXT_KEPT_MS = 30 * 86_400_000;

/** A quick answer is worth a few looks before the worker is given up. */
const FIRST_POLLS_MS = [10, 40, 150, 300];
const POLL_MS = { least: 250, most: 60_000 };
const LONGEST_TASK_MS = 7 * 86_400_000;

/** The state of a paused call. */
export const waiting = z.object({ task: z.string(), since: z.number() });
type Waiting = z.output<typeof waiting>;

/** What one thread has to do with one remote agent. */
export class Conversation {
  readonly #client: Client;
  readonly #storage: Storage;
  readonly #key: string;

  constructor(client: Client, storage: Storage, key: string) {
    this.#client = client;
    this.#storage = storage;
    this.#key = `a2a-context:${key}`;
  }

  async ask(text: string, { id, signal }: Call): Promise<CallToolResult> {
    const where = JSON.parse((await this.#storage.note(this.#key)) ?? "{}") as object;
    const request = SendMessageRequest.fromJSON({
      // An agent that knows a repeated id runs it once, as when a read is tried again.
      message: { ...where, messageId: id, role: "ROLE_USER", parts: [{ text }] },
      configuration: { returnImmediately: true, historyLength: 0 },
    });
    let reply = await this.#client.sendMessage(request, { signal }).catch(async (error: unknown) => {
      if (error instanceof NotStarted)
        throw new NotStarted(`The agent was not asked. ${error.message}`, error.challenged);
      if (!isRefusal(error)) throw new OutcomeUnknown(`The agent gave no answer: ${messageOf(error)}`);
      // It may have lost the task that was waiting, which must not spoil every later message.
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
      // The host's `fetch` uses this code too. Every later look would fetch the same reply.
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
    // To lose the context is better than to report as failed what the agent has done.
    if (reply.contextId) await this.#remember({ contextId: reply.contextId, taskId }).catch(() => {});
    return resultOf(reply) ?? pause(state);
  }

  #remember(where: { contextId?: string; taskId?: string }): Promise<void> {
    return this.#storage.keepNote(this.#key, JSON.stringify(where), CONTEXT_KEPT_MS);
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
