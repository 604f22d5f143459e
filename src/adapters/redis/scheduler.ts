import { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { digest } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import { keys, PREFIX, SCHEDULE_QUEUE } from "./keys.ts";

const JOBS = {
  removeOnComplete: true,
  removeOnFail: true,
  attempts: 5,
  backoff: { type: "exponential", delay: 1000 },
};

export function bullScheduler(
  connection: Redis,
  onError: (error: Error) => void,
  logger: Logger,
): Scheduler & { close(): Promise<void> } {
  const options = { connection, prefix: PREFIX, skipVersionCheck: true };
  const queue = new Queue<Schedule>(SCHEDULE_QUEUE, options).on("error", onError);
  let worker: Worker<Schedule> | undefined;
  // BullMQ builds job ids from a scheduler's key, and gives colons in those a meaning.
  const keyOf = (id: string): string => `s${digest(id).slice(0, 24)}`;

  /** BullMQ throws on a schedule that is not JSON. It counts as absent, since the config has the original. */
  async function stored(key: string): Promise<Schedule | undefined> {
    try {
      return (await queue.getJobScheduler(key))?.template?.data;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      logger.error({ key }, "a stored schedule cannot be read, so the config's replaces it");
      return undefined;
    }
  }

  async function set(schedule: Schedule): Promise<void> {
    const { id, when } = schedule;
    // Setting it again would drop a run that is overdue.
    if (digest(await stored(keyOf(id))) === digest(schedule)) return;
    const repeat = "every" in when ? when : { pattern: when.cron, tz: when.zone };
    await queue.upsertJobScheduler(keyOf(id), repeat, { data: schedule, opts: JOBS });
  }

  async function remove(key: string): Promise<string[]> {
    const schedule = await stored(key);
    await queue.removeJobScheduler(key);
    return schedule ? [schedule.id] : [];
  }

  return {
    async replaceAll(schedules) {
      const kept = new Set(schedules.map(({ id }) => keyOf(id)));
      const dropped = (await connection.zrange(keys.schedules, 0, "-1")).filter((key) => !kept.has(key));
      const [removed] = await Promise.all([Promise.all(dropped.map(remove)), ...schedules.map(set)]);
      return removed.flat();
    },
    work(handle) {
      const recovery = { lockDuration: 10_000, stalledInterval: 1000, maxStalledCount: 5, concurrency: 20 };
      worker = new Worker<Schedule>(
        queue.name,
        ({ data, opts, timestamp }) => handle(data.id, data.data, opts.prevMillis ?? timestamp),
        { ...options, ...recovery },
      )
        .on("error", onError)
        .on("failed", (job, { message }) =>
          logger.error({ schedule: job?.data.id, cause: message }, "a schedule could not start"),
        );
    },
    drain: async () => worker?.close(),
    close: () => queue.close(),
  };
}
