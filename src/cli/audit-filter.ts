import { duration } from "../features/config-values.ts";
import type { AuditRecord } from "../core/audit.ts";
import { Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import { timeIn } from "./time.ts";

export interface Filters {
  since?: string;
  until?: string;
  type?: string[];
  actor?: string;
  tool?: string;
  thread?: string;
  approval?: string;
}

const DATE = /^\d{4}-\d\d-\d\d$/;

/** A moment as ISO 8601, from a date, a time or a duration ago. */
export function momentOf(text: string): string {
  const ago = duration.safeParse(text).data;
  const moment = new Date(ago ? Date.now() - ago : (timeIn(text) ?? Number.NaN));
  if (!Number.isNaN(moment.getTime())) return moment.toISOString();
  throw new Problem(
    "bad_time",
    `"${text}" is not a time. Write 2027-01-31, 2027-01-31T09:00Z, or a duration ago such as 24h.`,
  );
}

export function limitOf(text: string): number {
  const limit = Number(text);
  if (Number.isInteger(limit) && limit >= 1) return limit;
  throw new Problem("bad_limit", "Give --limit as a whole number, 1 or more.");
}

export function matcherFor(filters: Filters): (record: AuditRecord) => boolean {
  const { since, until, type, actor, tool, thread, approval } = filters;
  const from = since && momentOf(since);
  // A date alone means the whole of that day.
  const to = until && momentOf(DATE.test(until) ? `${until}T23:59:59.999` : until);
  const types = type?.flatMap((each) => each.toLowerCase().split(","));
  const isTool = nameMatcher([tool?.toLowerCase() ?? "*"]);
  return (record) =>
    (!from || record.at >= from) &&
    (!to || record.at <= to) &&
    (!types || types.includes(record.type)) &&
    (!actor || record.actor?.toLowerCase() === actor.replace(/^<?@|>$/g, "").toLowerCase()) &&
    (!tool || isTool(record.tool?.toLowerCase() ?? "")) &&
    (!thread || record.thread === thread) &&
    (!approval || record.approval === approval);
}
