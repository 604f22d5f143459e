import { z } from "zod";
import { Json } from "../../core/json.ts";
import { defineRecord } from "../../storage/index.ts";
import type { Uses } from "../dependencies.ts";

/** It is stored in each job, so a process can start a schedule that its own config lacks. */
export const ScheduledRequest = z.object({
  channel: z.string(),
  agent: z.string().optional(),
  owner: z.string().optional(),
  text: z.string(),
  timeZone: z.string().optional(),
  planner: z.string().optional(),
  input: Json.optional(),
});
export type ScheduledRequest = z.infer<typeof ScheduledRequest>;

export type ScheduleDeps = Uses<"engine" | "store">;

/** `told`: the channel has been told that later runs are skipped until this one ends. */
export const lastRun = defineRecord({
  key: (name: string) => `last-run:${name}`,
  schema: z.object({ thread: z.string(), told: z.boolean().optional() }),
  version: 1,
  ttl: "forever",
});

/** Starts a run of a schedule. Returns false if it was skipped, because the last one is still open. */
export async function startRun(
  { engine, store }: ScheduleDeps,
  name: string,
  { channel, owner, ...asked }: ScheduledRequest,
  plannedAt: number,
): Promise<boolean> {
  // The id has the planned time, so a job that is run again after a crash makes no second request.
  const id = `schedule:${name}:${plannedAt}`;
  const requester = { kind: "schedule", id: name, owner } as const;
  const place = { channel };

  const last = await store.get(lastRun(name));
  if (!last || last.thread === id || !(await engine.isBusy(last.thread))) {
    await engine.submit({ ...asked, id, thread: id, requester, place, at: plannedAt }, [
      lastRun(name).put({ thread: id }),
    ]);
    return true;
  }
  if (!last.told) {
    const text = `The schedule \`${name}\` was skipped, because its last run is still open. It is skipped until that run ends: if it has a card, approve or deny it.`;
    await engine.send(id, { kind: "reply", place, requester, text }, [
      lastRun(name).put({ ...last, told: true }),
    ]);
  }
  return false;
}
