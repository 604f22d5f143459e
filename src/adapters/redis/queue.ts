import { Queue as Jobs, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Queue } from "../../storage/backend.ts";
import { PREFIX } from "./keys.ts";

/** Threads mostly wait for a model, so one process can hold many. */
const CONCURRENCY = 1000;

/** Clicks and posts have a queue of their own, so that a backlog of threads never delays a card. */
const NAMES = ["threads", "chores"] as const;

/** A job is only the name of a mailbox. Retries and crash recovery belong to the store's leases. */
export function bullQueue(
  connection: Redis,
  onError: (error: Error) => void,
): Queue & { close(): Promise<void> } {
  const options = { connection, prefix: PREFIX, skipVersionCheck: true };
  const [threads, others] = NAMES.map((name) =>
    new Jobs<string>(name, {
      ...options,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    }).on("error", onError),
  ) as [Jobs<string>, Jobs<string>];
  let workers: Worker<string>[] = [];

  return {
    async add(mailbox) {
      await (mailbox.startsWith("thread:") ? threads : others).add("wake", mailbox);
    },
    work(handle) {
      const settings = { ...options, concurrency: CONCURRENCY };
      workers = NAMES.map((name) => new Worker<string>(name, (job) => handle(job.data), settings));
      for (const worker of workers) worker.on("error", onError);
    },
    async drain() {
      await Promise.all(workers.map((worker) => worker.close()));
    },
    async close() {
      await Promise.all([threads.close(), others.close()]);
    },
  };
}
