import type { Task } from "@a2a-js/sdk";
import { TaskNotFoundError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { digest } from "../../core/ids.ts";
import { runId, type Run, type Thread } from "../../core/thread.ts";
import type { RecordRef } from "../../storage/index.ts";
import { requestFrom, spend, type Client, type ClientDeps } from "../clients/client.ts";
import { follow, type WaitOptions } from "../clients/follow.ts";
import type { ClientMessage } from "./read-message.ts";
import { taskIndex, taskRecord, type TaskRecord } from "./records.ts";
import { hasEnded, summaryOf, viewOf } from "./view.ts";

const MOST_LISTED = 1000;

/** How far out of order requests can reach a thread, as when two replicas' clocks differ. */
const CLOCK_SKEW_MS = 60_000;

/** One client's tasks. Every key includes its name, so it cannot reach another client's. A context is a thread, and a task a run. */
export class ClientTasks {
  readonly #deps: ClientDeps;
  readonly #client: Client;
  readonly #name: string;

  constructor(deps: ClientDeps, client: Client) {
    this.#deps = deps;
    this.#client = client;
    this.#name = `a2a:${client.requester.id}`;
  }

  /** A message's id decides its task's, so a repeat finds the task that the first one began. */
  async begin({ messageId, contextId, taskId, text }: ClientMessage): Promise<TaskRecord> {
    const { engine, store } = this.#deps;
    const requestId = `${this.#name}:${messageId}`;
    const id = runId({ id: requestId });
    if (await store.get(this.#record(id))) return this.find(id);
    if (taskId) {
      await this.find(taskId);
      throw new UnsupportedOperationError(
        "A task takes no further messages, and only a person in Slack can approve. To go on talking, send the `contextId` without a `taskId`.",
      );
    }

    await spend(engine, this.#client, id);
    const at = Date.now();
    const record: TaskRecord = { id, contextId: contextId || `context-${id}`, messageId, at };
    const request = requestFrom(this.#client, { id: requestId, thread: this.#threadOf(record), text });
    const index = taskIndex(this.#client.requester.id);
    const first = await engine.submit(request, [
      this.#record(id).put(record),
      index.add(id, at),
      index.removeBelow(at - store.retention),
    ]);
    return first ? record : this.find(id);
  }

  async find(id: string): Promise<TaskRecord> {
    const record = await this.#deps.store.get(this.#record(id));
    if (!record) throw new TaskNotFoundError("This client has no task with that id.");
    if (this.#isKept(record, await this.#deps.engine.thread(this.#threadOf(record)))) return record;
    throw new TaskNotFoundError("That task has ended, and its result is no longer kept.");
  }

  /** The latest tasks of one context or of all, without their answers. */
  async recent(contextId: string): Promise<Task[]> {
    const { engine, store } = this.#deps;
    const ids = await store.members(taskIndex(this.#client.requester.id), {
      since: Date.now() - store.retention,
      limit: MOST_LISTED,
    });
    const tasks: Task[] = [];
    for (const record of await store.getExisting(ids.map((id) => this.#record(id)))) {
      if (contextId && record.contextId !== contextId) continue;
      const thread = await engine.thread(this.#threadOf(record));
      if (this.#isKept(record, thread)) tasks.push(summaryOf(this.#deps, record, thread));
    }
    return tasks;
  }

  async view(record: TaskRecord): Promise<Task> {
    return viewOf(this.#deps, record, await this.#deps.engine.thread(this.#threadOf(record)));
  }

  /** Yields a task again and again, until it has ended or the wait is over. */
  async *updates(record: TaskRecord, wait: WaitOptions): AsyncGenerator<Task> {
    for await (const thread of follow(this.#deps.engine, this.#threadOf(record), wait)) {
      const task = await viewOf(this.#deps, record, thread);
      yield task;
      if (hasEnded(task)) return;
    }
  }

  async stop(record: TaskRecord): Promise<void> {
    const { requester: by, place } = this.#client;
    const thread = this.#threadOf(record);
    await this.#deps.engine.stop({
      id: `cancel:${record.id}`,
      thread,
      run: record.id,
      by,
      place,
      at: Date.now(),
    });
  }

  /** A task that is not in its thread has yet to begin, unless the thread has expired or has started afresh. */
  #isKept(record: TaskRecord, { runs }: Thread): boolean {
    const { retention } = this.#deps.store;
    const age = Date.now() - record.at;
    if (runs.has(record.id) || age < Math.min(CLOCK_SKEW_MS, retention)) return true;
    // Requests begin in order, and only one that is cancelled can end before its turn.
    const overtakes = ({ request, stopped }: Run): boolean =>
      !stopped && request.at > record.at + CLOCK_SKEW_MS;
    return age < retention && ![...runs.values()].some(overtakes);
  }

  #record(id: string): RecordRef<TaskRecord> {
    return taskRecord(this.#client.requester.id, id, this.#deps.store.retention);
  }

  #threadOf({ contextId }: TaskRecord): string {
    return `${this.#name}:${digest(contextId).slice(0, 24)}`;
  }
}
