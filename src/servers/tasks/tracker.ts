import { z } from "zod";
import { Conflict, defineCollection, type Store, type Transaction } from "../../storage/index.ts";
import type { Call } from "../call.ts";
import { messageOf, OutcomeUnknown } from "../tool-error.ts";

/** Most pressing first. */
export const PRIORITIES = ["high", "medium", "low"] as const;

const Task = z.object({
  id: z.number(),
  title: z.string(),
  description: z.string(),
  priority: z.enum(PRIORITIES),
  status: z.enum(["open", "done"]),
  created_at: z.string(),
  requested_by: z.string().nullable(),
  approved_by: z.array(z.string()),
  completed_at: z.string().nullable(),
  completed_by: z.string().nullable(),
});
export type Task = z.infer<typeof Task>;

const tasks = defineCollection({
  key: "tasks",
  schema: z.object({ task: Task }),
  version: 1,
  ttl: "forever",
});
/** By call id: the id of the task that the call added. */
const taskOfCall = defineCollection({ key: "task-calls", ttl: "forever" });
const lastId = defineCollection({ key: "counters", ttl: "forever" })("tasks");

/** Adds one task for each call, however often the call is sent. */
export function addTask(
  store: Store,
  draft: Pick<Task, "title" | "description" | "priority">,
  call: Call,
): Promise<Task> {
  return changeTask(store, async (transaction, save) => {
    let id = await transaction.get(taskOfCall(call.id));
    if (id === undefined) {
      id = await nextId(transaction);
      transaction.write(lastId.put(id), taskOfCall(call.id).put(id));
    } else {
      const added = await transaction.get(tasks(id));
      if (added) return added.task;
    }
    return save({
      id: Number(id),
      ...draft,
      status: "open",
      created_at: new Date().toISOString(),
      requested_by: call.requester ?? null,
      approved_by: call.approvers,
      completed_at: null,
      completed_by: null,
    });
  });
}

/** Skips ids that are in use, so that a counter that was lost or damaged costs no task. */
async function nextId({ get }: Transaction): Promise<string> {
  let id = (Number(await get(lastId)) || 0) + 1;
  while (await get(tasks(String(id)))) id++;
  return String(id);
}

export function completeTask(store: Store, id: number, call: Call): Promise<Task & { changed: boolean }> {
  return changeTask(store, async (transaction, save) => {
    const { task } = (await transaction.get(tasks(String(id)))) ?? {};
    if (!task) throw new Error(`There is no task ${id}. list_tasks shows the ids.`);
    if (task.status === "done") return { ...task, changed: false };
    const completion = { completed_at: new Date().toISOString(), completed_by: call.requester ?? null };
    return { ...save({ ...task, ...completion, status: "done" }), changed: true };
  });
}

/** Every task, by priority and then oldest first. */
export async function listTasks(store: Store): Promise<Task[]> {
  // A scan can return a record twice.
  const byId = new Map<number, Task>();
  for await (const { task } of store.values(tasks)) byId.set(task.id, task);
  const rank = (task: Task) => PRIORITIES.indexOf(task.priority);
  return [...byId.values()].sort((a, b) => rank(a) - rank(b) || a.id - b.id);
}

/** A transaction that reports an unknown outcome if the store fails after `save`, since the commit may have arrived. */
async function changeTask<T>(
  store: Store,
  work: (transaction: Transaction, save: (task: Task) => Task) => Promise<T>,
): Promise<T> {
  let saved: Task | undefined;
  try {
    return await store.transact((transaction) => {
      saved = undefined;
      return work(transaction, (task) => {
        transaction.write(tasks(String(task.id)).put({ task }));
        return (saved = task);
      });
    });
  } catch (error) {
    if (!saved || error instanceof Conflict) throw error;
    throw new OutcomeUnknown(
      `The store failed while saving task ${saved.id} (${messageOf(error)}). Check list_tasks before trying again.`,
    );
  }
}
