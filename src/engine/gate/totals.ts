import { z } from "zod";
import type { ShownTotal } from "../../core/approval.ts";
import { decimalOf, Exact } from "../../core/decimal.ts";
import type { Facts } from "../../core/facts.ts";
import { digest } from "../../core/ids.ts";
import type { Total } from "../../core/policy.ts";
import type { Counted } from "../../core/thread.ts";
import { defineIndex, type Change, type Commit, type Guard, type Store } from "../../storage/index.ts";
import type { Verdict } from "../rules/decide.ts";
import { unitOfTotal } from "../rules/templates.ts";
import { amountOf, keyOf } from "../rules/totals.ts";

/**
 * The calls that count towards a total, by time. Each entry has the running sum before and after it, so the total is
 * the newest entry minus the oldest in the window, and no other entry has to be read.
 */
const entries = defineIndex({ key: (key: string, _per: number) => `total:${key}`, ttl: (_key, per) => per });

/** The few entries whose calls turned out not to have been sent. */
const unsent = defineIndex({
  key: (key: string, _per: number) => `total:${key}:unsent`,
  ttl: (_key, per) => per,
});

const time = z.string().regex(/^\d+$/).transform(Number);
const sum = z
  .string()
  .regex(/^\d+(?:\.\d+)?$/)
  .transform((text) => new Exact(text));

/** `series` is when the running sum last began from zero. Sums of two series cannot be compared. */
const Entry = z
  .tuple([time, time, sum, sum])
  .transform(([at, series, before, after]) => ({ at, series, before, after }));
type Entry = z.infer<typeof Entry>;

/** One total as it stands for one call. */
export interface Reading {
  total: Total;
  key: string;
  /** Undefined if the total cannot be read. */
  before?: Exact;
  /** Undefined if the call's amount or key is missing. */
  adds?: Exact;
  newest?: Entry;
  /** Holds until another call is counted. */
  unchanged?: Guard;
}

export function readTotals(store: Store, totals: readonly Total[], facts: Facts): Promise<Reading[]> {
  return Promise.all(totals.map((total) => readTotal(store, total, facts)));
}

async function readTotal(store: Store, total: Total, facts: Facts): Promise<Reading> {
  const values = keyOf(total, facts);
  // A change to `per` or `tools` must not start a total again.
  const key = digest([total.name, total.sum, total.by.toSorted(), sortedBy(total.by, values)]).slice(0, 32);
  if (!values) return { total, key };

  const [index, since] = [entries(key, total.per), facts.at - total.per];
  const [[last], [first], returned] = await Promise.all([
    store.members(index, { since, limit: 1 }),
    store.members(index, { since, limit: 1, lowestFirst: true }),
    store.members(unsent(key, total.per), { since }),
  ]);
  const [oldest, newest] = [first, last].map((text) => Entry.safeParse(text?.split(" ")).data);
  return {
    total,
    key,
    before: last === undefined ? new Exact(0) : sumBetween(oldest, newest, returned),
    adds: amountOf(total, facts.args),
    newest,
    unchanged: index.hasFewer(1, {
      since: last === undefined ? since : (newest?.at ?? facts.at),
      besides: last ?? "",
    }),
  };
}

function sortedBy(paths: string[], values: string[] = []): (string | undefined)[] {
  return paths.toSorted().map((path) => values[paths.indexOf(path)]);
}

function sumBetween(
  oldest: Entry | undefined,
  newest: Entry | undefined,
  returned: string[],
): Exact | undefined {
  if (!oldest || oldest.series !== newest?.series) return undefined;
  return returned.reduce((rest, text) => {
    const [at, amount] = text.split(" ");
    return Number(at) >= oldest.at && Number(at) <= newest.at ? rest.minus(decimalOf(amount) ?? 0) : rest;
  }, newest.after.minus(oldest.before));
}

/** For the commit that starts a call: guards that its totals are still as judged, and the changes that count it. */
export function countCall(
  readings: readonly Reading[],
  { approved }: { approved: boolean },
): Commit & { counted: Counted[] } {
  const now = Date.now();
  const counts = readings.flatMap(({ total: { per, only }, key, adds, newest }) => {
    if (!adds?.gt(0) || (approved && only === "unasked")) return [];
    // Times only rise, even where clocks disagree, so the entries keep their order.
    const at = Math.max(now, (newest?.at ?? 0) + 1);
    const { series = at, after: before = new Exact(0) } = newest ?? {};
    const changes = [
      entries(key, per).removeBelow(now - per),
      entries(key, per).add([at, series, before.toFixed(), before.plus(adds).toFixed()].join(" "), at),
    ];
    return [{ changes, counted: { key, per, at, amount: adds.toFixed() } }];
  });
  return {
    guards: readings.flatMap(({ unchanged }) => unchanged ?? []),
    changes: counts.flatMap(({ changes }) => changes),
    counted: counts.map(({ counted }) => counted),
  };
}

/** Takes a call out of its totals again, because it never reached its server. */
export function uncount(counted: readonly Counted[] = []): Change[] {
  return counted.flatMap(({ key, per, at, amount }) => [
    unsent(key, per).removeBelow(Date.now() - per),
    unsent(key, per).add(`${at} ${amount}`, at),
  ]);
}

export function shownTotals(judged: {
  totals: Reading[];
  verdict: Verdict;
  facts: Facts;
}): ShownTotal[] | undefined {
  const { totals: readings, verdict, facts } = judged;
  if (readings.length === 0) return undefined;
  const summaries = verdict.matched.flatMap(({ rule }) => rule.summary ?? []).join(" ");
  return readings.map(({ total, total: { name, by, per, only }, key, before, adds }) => ({
    name,
    by,
    per,
    only,
    key,
    before: before?.toFixed(),
    adds: adds?.toFixed(),
    unit: unitOfTotal(total, summaries, facts.args),
  }));
}
