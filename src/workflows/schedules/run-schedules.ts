import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import { forgetRuns, startRun, type Errand, type ScheduleParts } from "./start-run.ts";

/** Makes the stored schedules those of the config, and starts firing them. */
export async function runSchedules(
  parts: ScheduleParts,
  scheduler: Scheduler,
  schedules: (Schedule & { data: Errand })[],
): Promise<void> {
  const dropped = (await scheduler.list()).filter(({ id }) => !schedules.some((each) => each.id === id));
  await Promise.all([
    ...dropped.flatMap(({ id }) => [scheduler.remove(id), forgetRuns(parts, id)]),
    ...schedules.map((each) => scheduler.set(each)),
  ]);
  scheduler.work(async (name, data, plannedAt) => {
    await startRun(parts, name, data as Errand, plannedAt);
  });
}
