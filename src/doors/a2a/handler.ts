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
import type { Patience } from "../clients/follow.ts";
import { listTasks } from "./list-tasks.ts";
import { readMessage } from "./read-message.ts";
import type { TaskRecord } from "./records.ts";
import type { Tasks } from "./tasks.ts";
import { hasEnded } from "./view.ts";

const noPush = (): Promise<never> =>
  Promise.reject(new PushNotificationNotSupportedError("Nothing is pushed. Stream the task, or get it."));

/**
 * Answers one request. The SDK's own handler keeps a task's events in one process, where a cancel or a
 * subscription on another replica would miss them.
 */
export class Handler implements A2ARequestHandler {
  readonly #tasks: Tasks;
  readonly #card: AgentCard;
  readonly #patience: Patience;
  readonly #told: (error: unknown) => never;

  /** `told` throws, for a failure, what the client may be told of it. */
  constructor(tasks: Tasks, card: AgentCard, patience: Patience, told: (error: unknown) => never) {
    this.#tasks = tasks;
    this.#card = card;
    this.#patience = patience;
    this.#told = told;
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
      .then((task) => withHistory(task, historyLength), this.#told);
  }

  async *sendMessageStream(request: SendMessageRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.#stream(await this.#begin(request).catch(this.#told));
  }

  async *resubscribe({ id }: SubscribeToTaskRequest): AsyncGenerator<StreamResponse, void> {
    yield* this.#stream(await this.#findOpen(id).catch(this.#told));
  }

  getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.#tasks
      .find(id)
      .then((record) => this.#tasks.view(record))
      .then((task) => withHistory(task, historyLength), this.#told);
  }

  async listTasks(query: ListTasksRequest): Promise<ListTasksResponse> {
    const page = await listTasks(this.#tasks, query).catch(this.#told);
    return { ...page, tasks: page.tasks.map((task) => withHistory(task, query.historyLength)) };
  }

  cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    return this.#cancel(id).catch(this.#told);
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
    for await (const task of this.#tasks.watch(record, this.#patience)) last = task;
    return last as Task;
  }

  async *#stream(record: TaskRecord): AsyncGenerator<StreamResponse, void> {
    const about = { taskId: record.id, contextId: record.contextId, metadata: undefined };
    let shown: string | undefined;
    try {
      for await (const task of this.#tasks.watch(record, { signal: this.#patience.signal })) {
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
      this.#told(error);
    }
  }
}

function withHistory(task: Task, length: number | undefined): Task {
  return length === 0 ? { ...task, history: [] } : task;
}
