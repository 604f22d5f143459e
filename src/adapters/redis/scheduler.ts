import { Queue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { digest } from "../../core/ids.ts";
import type { Schedule, Scheduler } from "../../core/scheduler.ts";
import { PREFIX } from "./keys.ts";

const JOBS = {
  removeOnComplete: true,
  removeOnFail: true,
  attempts: 5,
  backoff: { type: "exponential", delay: 1000 },
};

export function bullScheduler(
  name: string,
  connection: Redis,
  onError: (error: Error) => void,
): Scheduler & { drain(): Promise<void>; close(): Promise<void> } {
  const options = { connection, prefix: PREFIX, skipVersionCheck: true };
  const queue = new Queue<Schedule>(`schedules-${name}`, options).on("error", onError);
  let worker: Worker<Schedule> | undefined;
  // BullMQ builds job ids from a scheduler's key, and gives colons in those a meaning.
  const keyOf = (id: string): string => `s${digest(id).slice(0, 24)}`;

  return {
    async set(schedule) {
      const { id, when } = schedule;
      // Setting it again would drop a run that is overdue.
      if (digest((await queue.getJobScheduler(keyOf(id)))?.template?.data) === digest(schedule)) return;
      const repeat = "every" in when ? when : { pattern: when.cron, tz: when.zone };
      await queue.upsertJobScheduler(keyOf(id), repeat, { data: schedule, opts: JOBS });
    },
    async remove(id) {
      await queue.removeJobScheduler(keyOf(id));
    },
    list: async () => (await queue.getJobSchedulers()).flatMap(({ template }) => template?.data ?? []),
    work(handle) {
      const recovery = { lockDuration: 10_000, stalledInterval: 1000, maxStalledCount: 5, concurrency: 20 };
      worker = new Worker<Schedule>(
        queue.name,
        ({ data, opts, timestamp }) => handle(data.id, data.data, opts.prevMillis ?? timestamp),
        { ...options, ...recovery },
      ).on("error", onError);
    },
    drain: async () => worker?.close(),
    close: () => queue.close(),
  };
}
