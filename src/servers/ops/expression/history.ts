import { findRules, runQuery } from "../backends/prometheus.ts";
import type { CallContext } from "../operations.ts";
import type { Range, Series } from "../series.ts";
import type { Labels } from "../settings.ts";
import { splitComparison } from "./split.ts";
import { departureOf, turnOf } from "./turn.ts";

/** Seconds that are read from before the expression must have turned. */
const LOOK_BACK = 3600;
const STEPS = 120;

/** Times are in epoch seconds. */
export interface History {
  expression: string;
  measured: string;
  threshold: number | null;
  /** What is measured, for this alert's labels. */
  series: Series[];
  /** When the expression came to hold. */
  turned?: number;
  /** When the signal began to move: no later than `turned`. */
  began?: number;
  /** It held from the first point on, so it turned at some earlier time. */
  heldThroughout: boolean;
}

/** Undefined if Prometheus has no such rule, and no expression is given. */
export async function readHistory(
  context: CallContext,
  alert: { alertname: string; labels: Labels; at: number; expression?: string },
): Promise<History | undefined> {
  const { labels, at } = alert;
  // Rules of one name differ in their labels, as a warning does from a page. A templated label says nothing.
  const agrees = (others: Labels): boolean =>
    Object.entries(others).every(
      ([name, value]) => value.includes("{{") || (labels[name] ?? value) === value,
    );
  const rules = await findRules(context, alert.alertname).catch((error: unknown) => {
    if (alert.expression) return [];
    throw error;
  });
  const fitting = rules.filter((each) => agrees(each.labels));
  const rule =
    fitting.find(({ query }) => query === alert.expression) ??
    fitting.find(({ alerts }) => alerts?.some((active) => agrees(active.labels))) ??
    (alert.expression ? undefined : fitting[0]);
  const expression = rule?.query ?? alert.expression;
  if (!expression) return undefined;

  const read = async (query: string, range: Range): Promise<Series[]> =>
    (await runQuery(context, query, range)).series.filter((series) =>
      // The rule's own labels replace those of a series.
      agrees(Object.fromEntries(Object.entries(series.labels).filter(([name]) => !rule?.labels[name]))),
    );
  const end = Math.min(Math.floor(Date.now() / 1000), at + LOOK_BACK);
  const step = Math.ceil((end - at + LOOK_BACK + (rule?.duration ?? 0)) / STEPS);
  const range = { start: end - STEPS * step, end, step };
  const { measured, threshold } = splitComparison(expression);
  const [held, series] = await Promise.all([read(expression, range), read(measured, range)]);

  const history = { expression, measured, threshold, series, heldThroughout: false };
  const roughly = turnOf(held, at, step);
  if (roughly === undefined) return history;
  if (roughly === range.start) return { ...history, began: roughly, heldThroughout: true };
  // A deploy can fall within one step of the turn, so that step is read again, more finely.
  const fine = { start: roughly - step, end: roughly, step: Math.ceil(step / STEPS) };
  const turned = turnOf(await read(expression, fine), roughly, step) ?? roughly;
  const [only, ...others] = series;
  const departed = only && others.length === 0 ? departureOf(only, roughly) : roughly;
  return { ...history, turned, began: Math.min(turned, departed) };
}
