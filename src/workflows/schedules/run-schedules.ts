import type { Json } from "../../core/json.ts";
import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import type { Engine } from "../../engine/index.ts";

/** What a schedule asks for. It travels with each job, so any process can fire one that its own config lacks. */
export type Errand = {
  channel: string;
  agent?: string;
  owner?: string;
  text: string;
  planner?: string;
  input?: Json;
};

/** Makes the stored schedules those of the config, and starts firing them. */
export async function runSchedules(
  engine: Engine,
  scheduler: Scheduler,
  schedules: (Schedule & { data: Errand })[],
): Promise<void> {
  const dropped = (await scheduler.list()).filter(({ id }) => !schedules.some((each) => each.id === id));
  await Promise.all([
    ...dropped.map(({ id }) => scheduler.remove(id)),
    ...schedules.map((each) => scheduler.set(each)),
  ]);

  scheduler.work(async (name, data, plannedAt) => {
    const { channel, owner, ...asked } = data as Errand;
    // Named by its planned time, a job that is run again after a crash makes no second request.
    const id = `schedule:${name}:${plannedAt}`;
    const requester = { kind: "schedule", id: name, owner } as const;
    await engine.submit({ ...asked, id, thread: id, requester, place: { channel }, at: plannedAt });
  });
}
