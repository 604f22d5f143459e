import {
  TaskState,
  type AgentCard,
  type CancelTaskRequest,
  type GetTaskRequest,
  type ListTasksRequest,
  type ListTasksResponse,
  type SendMessageRequest,
  type StreamResponse,
  type SubscribeToTaskRequest,
  type Task,
} from "@a2a-js/sdk";
import {
  PushNotificationNotSupportedError,
  TaskNotCancelableError,
  UnsupportedOperationError,
} from "@a2a-js/sdk/errors";
import type { A2ARequestHandler } from "@a2a-js/sdk/server";
import { digest } from "../../core/ids.ts";
import type { WaitOptions } from "../clients/follow.ts";
import { listTasks } from "./list-tasks.ts";
import { readMessage } from "./read-message.ts";
import type { TaskRecord } from "./records.ts";
import type { ClientTasks } from "./client-tasks.ts";
import { hasEnded } from "./view.ts";

const noPush = (): Promise<never> =>
  Promise.reject(new PushNotificationNotSupportedError("Nothing is pushed. Stream the task, or get it."));

/**
 * Answers one request. The SDK's own handler keeps a task's events in one process, where a cancel or a
 * subscription on another replica would miss them.
 */
export class RequestHandler implements A2ARequestHandler {
  readonly #tasks: ClientTasks;
  readonly #card: AgentCard;
  readonly #wait: WaitOptions;
  readonly #rethrow: (error: unknown) => never;

  /** `rethrow` replaces an error with one that is safe to show to the client. */
  constructor(tasks: ClientTasks, card: AgentCard, wait: WaitOptions, rethrow: (error: unknown) => never) {
    this.#tasks = tasks;
    this.#card = card;
    this.#wait = wait;
    this.#rethrow = rethrow;
  }

  readonly createTaskPushNotificationConfig = noPush;
  readonly getTaskPushNotificationConfig = noPush;
  readonly listTaskPushNotificationConfigs = noPush;
  readonly deleteTaskPushNotificationConfig = noPush;

  async getAgentCard(): Promise<AgentCard> {
    return this.#card;
  }

  async getAuthenticatedExtendedAgentCard(): Promise<AgentCard> {
    throw new UnsupportedOperationError("There is no extended card.");
  }

  sendMessage(request: SendMessageRequest): Promise<Task> {
    const { returnImmediately, historyLength } = request.configuration ?? {};
    return this.#begin(request)
      .then((record) => (returnImmediately ? this.#tasks.view(record) : this.#settled(record)))
      .then((task) => withHistory(task, historyLength), this.#rethrow);
  }

  async *sendMessageStream(request: SendMessageRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.#stream(await this.#begin(request).catch(this.#rethrow));
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.#stream(await this.#findOpen(id).catch(this.#rethrow));
  }

  getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.#tasks
      .find(id)
      .then((record) => this.#tasks.view(record))
      .then((task) => withHistory(task, historyLength), this.#rethrow);
  }

  async listTasks(query: ListTasksRequest): Promise<ListTasksResponse> {
    const page = await listTasks(this.#tasks, query).catch(this.#rethrow);
    return { ...page, tasks: page.tasks.map((task) => withHistory(task, query.historyLength)) };
  }

  cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    return this.#cancel(id).catch(this.#rethrow);
  }

  async #begin({ message, configuration }: SendMessageRequest): Promise<TaskRecord> {
    return configuration?.taskPushNotificationConfig ? noPush() : this.#tasks.begin(readMessage(message));
  }

  async #findOpen(id: string): Promise<TaskRecord> {
    const record = await this.#tasks.find(id);
    if (!hasEnded(await this.#tasks.view(record))) return record;
    throw new UnsupportedOperationError("The task has ended, so there is nothing to follow. Get it instead.");
  }

  async #cancel(id: string): Promise<Task> {
    const record = await this.#tasks.find(id);
    if (!hasEnded(await this.#tasks.view(record))) await this.#tasks.stop(record);
    const task = await this.#settled(record);
    if (!hasEnded(task) || task.status?.state === TaskState.TASK_STATE_CANCELED) return task;
    throw new TaskNotCancelableError("The task has already ended.");
  }

  /** The task once it has ended, or as it stands when the client's `wait` is over. */
  async #settled(record: TaskRecord): Promise<Task> {
    let last: Task | undefined;
    for await (const task of this.#tasks.updates(record, this.#wait)) last = task;
    return last as Task;
  }

  async *#stream(record: TaskRecord): AsyncGenerator<StreamResponse, void> {
    const about = { taskId: record.id, contextId: record.contextId, metadata: undefined };
    let shown: string | undefined;
    try {
      for await (const task of this.#tasks.updates(record, { signal: this.#wait.signal })) {
        const { status, artifacts } = task;
        const showing = digest([status?.state, status?.message?.parts]);
        if (!shown) yield { payload: { $case: "task", value: task } };
        else if (showing !== shown) {
          for (const artifact of artifacts) {
            const value = { ...about, artifact, append: false, lastChunk: true };
            yield { payload: { $case: "artifactUpdate", value } };
          }
          yield { payload: { $case: "statusUpdate", value: { ...about, status } } };
        }
        shown = showing;
      }
    } catch (error) {
      this.#rethrow(error);
    }
  }
}

function withHistory(task: Task, length: number | undefined): Task {
  return length === 0 ? { ...task, history: [] } : task;
}
