import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import { forgetRuns, startRun, type Errand, type ScheduleDeps } from "./start-run.ts";

/** Makes the stored schedules those of the config, and starts firing them. */
export async function runSchedules(
  deps: ScheduleDeps,
  scheduler: Scheduler,
  schedules: (Schedule & { data: Errand })[],
): Promise<void> {
  const dropped = (await scheduler.list()).filter(({ id }) => !schedules.some((each) => each.id === id));
  await Promise.all([
    ...dropped.flatMap(({ id }) => [scheduler.remove(id), forgetRuns(deps, id)]),
    ...schedules.map((each) => scheduler.set(each)),
  ]);
  scheduler.work(async (name, data, plannedAt) => {
    await startRun(deps, name, data as Errand, plannedAt);
  });
}
