import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import { lastRun, ScheduledRequest, startRun, type ScheduleDeps } from "./start-run.ts";

/** Replaces the stored schedules with those of the config, and starts running them. */
export async function runSchedules(
  deps: ScheduleDeps,
  scheduler: Scheduler,
  schedules: (Schedule & { data: ScheduledRequest })[],
): Promise<void> {
  const dropped = (await scheduler.list()).filter(({ id }) => !schedules.some((each) => each.id === id));
  await Promise.all([
    ...dropped.flatMap(({ id }) => [scheduler.remove(id), deps.store.write(lastRun(id).delete())]),
    ...schedules.map((each) => scheduler.set(each)),
  ]);
  scheduler.work(async (name, data, plannedAt) => {
    await startRun(deps, name, ScheduledRequest.parse(data), plannedAt);
  });
}
