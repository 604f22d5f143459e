import { z } from "zod";
import { defineIndex, defineRecord } from "../../storage/index.ts";

/** A thread starts to expire only when its runs have ended. A task's record allows this long for them to end. */
const LONGEST_WAIT_MS = 90 * 86_400_000;

/** Says where to find a task. Its id is that of its run, and everything else is in its thread. */
const TaskRecord = z.object({ id: z.string(), contextId: z.string(), messageId: z.string(), at: z.number() });
export type TaskRecord = z.infer<typeof TaskRecord>;

export const taskRecord = defineRecord({
  key: (client: string, id: string, _retention: number) => `a2a:${client}:task:${id}`,
  schema: TaskRecord,
  version: 1,
  ttl: (_record, _client, _id, retention) => retention + LONGEST_WAIT_MS,
});

/** The ids of a client's tasks, by when each began. */
export const taskIndex = defineIndex({ key: (client: string) => `a2a:${client}`, ttl: "retention" });
