import type { Evidence } from "./evidence.ts";
import { isFlow } from "./glossary.ts";
import { fitsWhen, MONTHS_IN, monthsBetween, type Period, type When } from "./periods.ts";

/** Picks from a series, which is newest first, the values that some words of time can mean. */
export type Time = (series: Evidence[]) => Evidence[];

/** Counting back from more periods than this would take long, and say nothing. */
const MOST_ENDS = 24;
const WEEK_MS = 604_800_000;
/** The first Monday of 1970. */
const MONDAY_MS = 345_600_000;

export const orderOf = ({ when }: Evidence): number => when.order ?? 0;

export function either(...times: (Time | false | undefined)[]): Time {
  // Times are built on one another, and each would otherwise be worked out again for every later one.
  const known = new WeakMap<Evidence[], Evidence[]>();
  return (series) => {
    const found = known.get(series) ?? [...new Set(times.flatMap((time) => (time ? time(series) : [])))];
    known.set(series, found);
    return found;
  };
}

export function orElse(time: Time, other: Time): Time {
  return (series) => (time(series).length > 0 ? time : other)(series);
}

/** Those that rank highest among the periods of their own length. */
function top(time: Time, rank: (each: Evidence) => number): Time {
  return (series) => {
    const [items, best] = [time(series), new Map<When["span"], number>()];
    for (const each of items)
      best.set(each.when.span, Math.max(rank(each), best.get(each.when.span) ?? -Infinity));
    return items.filter((each) => rank(each) === best.get(each.when.span));
  };
}
export const newest = (time: Time): Time => top(time, orderOf);
export const oldest = (time: Time): Time => top(time, (each) => -orderOf(each));
export const highest = (time: Time): Time => top(time, ({ match }) => match.value);
export const lowest = (time: Time): Time => top(time, ({ match }) => -match.value);

export const reported: Time = (series) => series.filter(({ when }) => !when.isTotal);
export const latest = newest(reported);

/** The same period as that of another value, which may be another company's. */
export function sameAs({ when: { order, span, fiscal } }: Evidence): Time {
  const same: Time = (series) => series.filter(({ when }) => when.order === order && when.span === span);
  return span && fiscal.year ? orElse(same, named({ ...fiscal, span, calendar: "fiscal" })) : same;
}

/** Some months earlier, or some steps along the series. Later if negative. */
export function earlier(time: Time, { months, steps = 1 }: Pick<Period, "months" | "steps"> = {}): Time {
  return either((series) =>
    time(series)
      .slice(0, MOST_ENDS)
      .flatMap((from) => {
        const alike = series.filter(({ when }) => when.span === from.when.span);
        if (months) return alike.filter(({ when }) => monthsBetween(when, from.when) === months);
        const orders = [...new Set(alike.map(orderOf))];
        const order = orders[orders.indexOf(orderOf(from)) + steps];
        return alike.filter((each) => orderOf(each) === order);
      }),
  );
}

/** What a change is measured from when nothing says: the period before, or the year before. */
export const previous = (time: Time): Time => either(earlier(time), earlier(time, { months: 12 }));

/** The quarters that make up a time, such as a year, or else that time itself. */
export function partsOf(time: Time): Time {
  return either((series) => {
    const quarters = series.filter(({ when }) => when.span === "quarter");
    // A year can be named though the series has no value for it.
    const years = quarters.map((each): Evidence => {
      const { year, quarter = 4 } = each.when.fiscal;
      const order = orderOf(each) + (4 - quarter) * 3;
      return { ...each, when: { ...each.when, fiscal: { year }, span: "year", order } };
    });
    const wholes = orElse(time, () => time(years))(series);
    const months = new Set<number>();
    for (const { when } of wholes)
      for (let back = 0; back < MONTHS_IN[when.span ?? "quarter"]; back++)
        months.add(Math.round(when.order ?? NaN) - back);
    const parts = quarters.filter((each) => months.has(orderOf(each)));
    return parts.length > 0 ? parts : time(series);
  });
}

/** Every period from one time to another. */
export function stretch(from: Time, to: Time): Time {
  return either((series) => {
    const end = Math.max(...newest(to)(series).map(orderOf));
    return oldest(from)(series).flatMap((start) =>
      series.filter(
        (each) =>
          each.when.span === start.when.span && orderOf(each) >= orderOf(start) && orderOf(each) <= end,
      ),
    );
  });
}

/** The latest week of which a series has several days. */
const week: Time = (series) => {
  const weeks = series.map(({ when }) => Math.floor((Number(when.dates[0]) - MONDAY_MS) / WEEK_MS));
  const last = series.findIndex(
    (each, at) => weeks[at] === weeks[at + 1] && orderOf(each) !== series[at + 1]?.when.order,
  );
  return last < 0 ? latest(series) : series.filter((_, at) => weeks[at] === weeks[last]);
};

/** A period that is named outright. One with no year, such as "Q3", is the latest of that name. */
export function named(period: Period): Time {
  if (period.relative === "week") return week;
  const fits = ({ when, line = "" }: Evidence): boolean =>
    (period.span !== undefined || !when.isTotal) && fitsWhen(period, when, isFlow(line));
  const fitting: Time = (series) => series.filter(fits);
  if (period.year || (period.month && !period.day && !period.span)) return fitting;
  // A fiscal year stands for the last twelve months only if nothing has ended since.
  if (period.span === "ttm")
    return (series) => fitting(series).filter((each, _, [first]) => each.when.order === first?.when.order);
  return either(newest(fitting), period.weekday !== undefined && ((series) => fitting(week(series))));
}
