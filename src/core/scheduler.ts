import type { Json } from "./json.ts";

export interface Schedule {
  id: string;
  /** A cron pattern in an IANA time zone, or an interval in milliseconds. */
  when: { cron: string; zone: string } | { every: number };
  data: Json;
}

/** Recurring jobs, each fired on one process. After downtime, one late run stands for all that were missed. */
export interface Scheduler {
  /** Makes these the only schedules, and returns the ids of those removed. One that is unchanged keeps its next run. */
  replaceAll(schedules: readonly Schedule[]): Promise<string[]>;
  /** A run can be repeated after a crash, so `handle` should name its work by `plannedAt`. */
  work(handle: (id: string, data: Json, plannedAt: number) => Promise<void>): void;
  /** Takes no more, and waits for the runs that are being started. */
  drain(): Promise<void>;
}
