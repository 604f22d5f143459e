import type { Task } from "@a2a-js/sdk";
import { TaskNotFoundError, UnsupportedOperationError } from "@a2a-js/sdk/errors";
import { digest } from "../../core/ids.ts";
import { runId, type Run, type Thread } from "../../core/thread.ts";
import type { RecordRef } from "../../storage/index.ts";
import { requestFrom, spend, type Client, type ClientDeps } from "../clients/client.ts";
import { follow, type Patience } from "../clients/follow.ts";
import type { Asked } from "./read-message.ts";
import { taskIndex, taskRecord, type TaskRecord } from "./records.ts";
import { hasEnded, outlineOf, viewOf } from "./view.ts";

const MOST_LISTED = 1000;

/** How far out of order requests can reach a thread, as when two replicas' clocks differ. */
const DISORDER_MS = 60_000;

/** One client's tasks. Every key holds its name, so it can reach no other's. A context is a thread, and a task a run. */
export class Tasks {
  readonly #parts: ClientDeps;
  readonly #client: Client;
  readonly #name: string;

  constructor(parts: ClientDeps, client: Client) {
    this.#parts = parts;
    this.#client = client;
    this.#name = `a2a:${client.requester.id}`;
  }

  /** A message's id decides its task's, so a repeat finds the task that the first one began. */
  async begin({ messageId, contextId, taskId, text }: Asked): Promise<TaskRecord> {
    const { engine, store } = this.#parts;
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
    const record = await this.#parts.store.get(this.#record(id));
    if (!record) throw new TaskNotFoundError("This client has no task with that id.");
    if (this.#isKept(record, await this.#parts.engine.thread(this.#threadOf(record)))) return record;
    throw new TaskNotFoundError("That task has ended, and its result is no longer kept.");
  }

  /** The latest tasks of one context or of all, without their answers. */
  async recent(contextId: string): Promise<Task[]> {
    const { engine, store } = this.#parts;
    const ids = await store.members(taskIndex(this.#client.requester.id), {
      since: Date.now() - store.retention,
      limit: MOST_LISTED,
    });
    const tasks: Task[] = [];
    for (const record of await store.getExisting(ids.map((id) => this.#record(id)))) {
      if (contextId && record.contextId !== contextId) continue;
      const thread = await engine.thread(this.#threadOf(record));
      if (this.#isKept(record, thread)) tasks.push(outlineOf(this.#parts, record, thread));
    }
    return tasks;
  }

  async view(record: TaskRecord): Promise<Task> {
    return viewOf(this.#parts, record, await this.#parts.engine.thread(this.#threadOf(record)));
  }

  /** Yields a task again and again, until it has ended or patience runs out. */
  async *watch(record: TaskRecord, patience: Patience): AsyncGenerator<Task> {
    for await (const thread of follow(this.#parts.engine, this.#threadOf(record), patience)) {
      const task = await viewOf(this.#parts, record, thread);
      yield task;
      if (hasEnded(task)) return;
    }
  }

  async stop(record: TaskRecord): Promise<void> {
    const { requester: by, place } = this.#client;
    const thread = this.#threadOf(record);
    await this.#parts.engine.stop({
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
    const { retention } = this.#parts.store;
    const age = Date.now() - record.at;
    if (runs.has(record.id) || age < Math.min(DISORDER_MS, retention)) return true;
    // Requests begin in order, and only one that is cancelled can end before its turn.
    const overtakes = ({ request, stopped }: Run): boolean =>
      !stopped && request.at > record.at + DISORDER_MS;
    return age < retention && ![...runs.values()].some(overtakes);
  }

  #record(id: string): RecordRef<TaskRecord> {
    return taskRecord(this.#client.requester.id, id, this.#parts.store.retention);
  }

  #threadOf({ contextId }: TaskRecord): string {
    return `${this.#name}:${digest(contextId).slice(0, 24)}`;
  }
}
