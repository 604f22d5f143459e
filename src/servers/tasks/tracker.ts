import type { Storage } from "../bundled.ts";
import type { Call } from "../call.ts";
import { messageOf, OutcomeUnknown } from "../tool-error.ts";

/** Most pressing first. */
export const PRIORITIES = ["high", "medium", "low"] as const;

const TASKS = "tasks";
const TASK_OF_CALL = "task-calls";

interface Draft {
  title: string;
  description: string;
  priority: (typeof PRIORITIES)[number];
}

export interface Task extends Draft {
  id: number;
  status: "open" | "done";
  created_at: string;
  requested_by: string | null;
  approved_by: string[];
  completed_at: string | null;
  completed_by: string | null;
}

/** Adds one task for each call, however often the call is sent. */
export async function addTask(storage: Storage, draft: Draft, call: Call): Promise<Task> {
  const fresh = String(await storage.next(TASKS));
  await storage.swap(TASK_OF_CALL, call.id, undefined, fresh);
  const id = Number(await storage.get(TASK_OF_CALL, call.id));
  const task: Task = {
    id,
    ...draft,
    status: "open",
    created_at: new Date().toISOString(),
    requested_by: call.requester ?? null,
    approved_by: call.approvers,
    completed_at: null,
    completed_by: null,
  };
  return (await save(storage, undefined, task)) ? task : decode(await load(storage, id));
}

export async function completeTask(
  storage: Storage,
  id: number,
  call: Call,
): Promise<Task & { changed: boolean }> {
  const stored = await load(storage, id);
  const task = decode(stored);
  if (task.status === "done") return { ...task, changed: false };
  const done: Task = {
    ...task,
    status: "done",
    completed_at: new Date().toISOString(),
    completed_by: call.requester ?? null,
  };
  return (await save(storage, stored, done)) ? { ...done, changed: true } : completeTask(storage, id, call);
}

/** Every task, by priority and then oldest first. */
export async function listTasks(storage: Storage): Promise<Task[]> {
  // A scan can return a record twice.
  const tasks = new Map<number, Task>();
  for await (const stored of storage.values(TASKS)) {
    const task = decode(stored);
    tasks.set(task.id, task);
  }
  const rank = (task: Task) => PRIORITIES.indexOf(task.priority);
  return [...tasks.values()].sort((a, b) => rank(a) - rank(b) || a.id - b.id);
}

async function load(storage: Storage, id: number): Promise<string> {
  const stored = await storage.get(TASKS, String(id));
  if (stored === undefined) throw new Error(`There is no task ${id}. list_tasks shows the ids.`);
  return stored;
}

async function save(storage: Storage, expected: string | undefined, task: Task): Promise<boolean> {
  try {
    return await storage.swap(TASKS, String(task.id), expected, JSON.stringify({ v: 1, task }));
  } catch (error) {
    throw new OutcomeUnknown(
      `The store failed while saving task ${task.id} (${messageOf(error)}). Check list_tasks before trying again.`,
    );
  }
}

function decode(stored: string): Task {
  const { v, task } = JSON.parse(stored) as { v: number; task: Task };
  if (v !== 1)
    throw new Error(`A task is stored in format ${v}, which is newer than this program. Upgrade it.`);
  return task;
}
