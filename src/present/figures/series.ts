import { groupBy } from "../../core/maps.ts";
import { outside, parentOf } from "./aliases.ts";
import type { Evidence } from "./evidence.ts";
import { FORMULAS } from "./formulas.ts";
import { isFlow, isRate } from "./glossary.ts";
import { dayBefore, MONTHS_IN, monthsBetween } from "./periods.ts";
import { orderOf } from "./time.ts";

/** One line of one company or segment over time, newest first. */
export type Series = [Evidence, ...Evidence[]];
/** What a derived value has of its own. The rest is that of its first operand. */
type Own = Partial<Omit<Evidence, "match">> & { match?: Partial<Evidence["match"]> };

const MOST_SHOWN = 12;
/** One period can have several values, as the sums of two axes. */
const MOST_RIVALS = 3;
/** The share by which sums of rounded amounts may differ. */
const ROUNDING = 1e-4;
/** No answer may hold up the process. */
const MAX_WORK = 100_000;

export class TooMuchWork extends Error {}

export const subjectOf = ({ subjects }: Evidence): string | undefined => subjects[0];
export const valueOf = ({ match }: Evidence): number => match.value;
export const shown = (each: Evidence): string => String(Number(valueOf(each).toPrecision(12)));

const keyOf = (each: Evidence): string =>
  [subjectOf(each), each.segment, each.change, each.kind === "percent"].join("\n");
const timeOf = ({ when }: Evidence): string => `${when.span} ${when.order}`;

/** Revenue below zero is a deduction, such as rebates, and is spoken of by its size. */
export const isDeduction = (each?: Evidence): boolean =>
  each?.line === "revenue" && !each.change && valueOf(each) < 0;
export const unsure = (each: Evidence): Evidence => ({ ...each, match: { ...each.match, from: "unsure" } });
const isTyped = ({ kind }: Evidence): boolean => kind !== "any";
const unlessEmpty = (items: Evidence[]): Series[] => (items.length > 0 ? [items as Series] : []);

export function derived(operands: Evidence[], formula: string, value: number, own: Own = {}): Evidence[] {
  const [first] = operands;
  const currencies = new Set(
    operands.flatMap(({ currency, kind }) => (kind !== "percent" && currency) || []),
  );
  if (!first || !Number.isFinite(value) || currencies.size > 1) return [];
  const from =
    (["user", "unsure"] as const).find((each) => operands.some(({ match }) => match.from === each)) ?? "tool";
  return [{ ...first, ...own, operands, match: { ...first.match, ...own.match, from, value, formula } }];
}

export function total(items: Evidence[], own: Own = {}, isMean = false): Evidence[] {
  if (items.length < 2) return [];
  const value = items.reduce((all, each) => all + valueOf(each), 0);
  const formula =
    items.slice(0, MOST_SHOWN).map(shown).join(" + ") + (items.length > MOST_SHOWN ? " + …" : "");
  return derived(
    items,
    isMean ? `(${formula}) / ${items.length}` : formula,
    isMean ? value / items.length : value,
    own,
  );
}

/** `%` divides, and gives the result in percent. */
export function calculate(
  a: Evidence,
  operator: "+" | "−" | "/" | "%",
  b: Evidence,
  own: Own = {},
): Evidence[] {
  // Spending may be reported with either sign.
  const [x, y] = [valueOf(a), b.line === "capex" ? Math.abs(valueOf(b)) : valueOf(b)];
  if ((a.kind === "percent") !== (b.kind === "percent")) return [];
  const value = { "+": x + y, "−": x - y, "/": x / y, "%": (x / y) * 100 }[operator];
  const kind = operator === "%" ? "percent" : operator === "/" ? "count" : a.kind;
  return derived([a, b], `${shown(a)} ${operator.replace("%", "/")} ${shown(b)}`, value, { kind, ...own });
}

/** Finds the values of a series that go with each of another's. */
function partnersIn(series: Series, of: Series): (each: Evidence) => Evidence[] {
  const byTime = groupBy(series, timeOf);
  const isSameOwner = series[0]?.subjects[0] === of[0]?.subjects[0];
  return (each) => {
    const { when } = each;
    const same = byTime.get(timeOf(each))?.slice(0, MOST_RIVALS);
    // A price has no period, and goes with the latest of anything.
    if (!when.span || !series[0]?.when.span) return same ?? (each === of[0] ? series.slice(0, 1) : []);
    if (same || isSameOwner) return same ?? [];
    // Companies' years end at different times, so theirs go together by name or by how far back they are.
    const [alike, own] = [series, of].map((all) => all.filter((other) => other.when.span === when.span));
    const age = monthsBetween(when, own?.[0]?.when ?? when);
    const isNamesake = ({ when: { fiscal } }: Evidence): boolean =>
      fiscal.year === when.fiscal.year && fiscal.quarter === when.fiscal.quarter;
    return (
      alike?.filter(
        (other) => isNamesake(other) || monthsBetween(other.when, alike[0]?.when ?? when) === age,
      ) ?? []
    );
  };
}

export function combine(a: Series, b: Series, operate: (a: Evidence, b: Evidence) => Evidence[]): Series[] {
  const partners = partnersIn(b, a);
  return unlessEmpty(a.flatMap((each) => partners(each).flatMap((other) => operate(each, other))));
}

export function sum([first, ...rest]: Series[], isMean: boolean): Series[] {
  const finders = first ? rest.map((series) => partnersIn(series, first)) : [];
  const sums =
    first?.map((each) => [each, ...finders.flatMap((partners) => partners(each).slice(0, 1))]) ?? [];
  return unlessEmpty(sums.flatMap((items) => (items.length > rest.length ? total(items, {}, isMean) : [])));
}

/** The halves, nine months, years and trailing years that a series' quarters add up to. */
function periodTotals(series: Series): Evidence[] {
  const quarters = [
    ...new Map(
      series.flatMap((each) => (each.when.span === "quarter" ? [[orderOf(each), each]] : [])),
    ).values(),
  ];
  return quarters.flatMap((last, index) => {
    const { year, quarter } = last.when.fiscal;
    const spans =
      quarter === 4 ? (["half", "year"] as const) : (["ttm", quarter === 3 ? "nine" : "half"] as const);
    return spans.slice(0, quarter === 1 ? 1 : 2).flatMap((span) => {
      const parts = quarters
        .slice(index, index + 4)
        .filter(({ when }) => monthsBetween(when, last.when) < MONTHS_IN[span]);
      const when = { ...last.when, span, isTotal: true, ...(span === "year" && { fiscal: { year } }) };
      const match = { period: `${MONTHS_IN[span]} months to ${last.match.period}` };
      return parts.length * 3 === MONTHS_IN[span] ? total(parts, { when, match }) : [];
    });
  });
}

/** The products of a segment make up that segment. */
function segmentTotals(amounts: Evidence[]): Evidence[] {
  const products = groupBy(
    amounts.filter(({ axis, segment = "" }) => axis && parentOf(segment)),
    (each) => [subjectOf(each), each.axis, timeOf(each), parentOf(each.segment ?? "")].join(),
  );
  return [...products.values()].flatMap((parts) => {
    const segment = parentOf(parts[0]?.segment ?? "");
    return total(parts, { segment, axis: undefined, match: { segment } });
  });
}

/** The segments of one axis make up the company. An axis that adds up to less than another leaves something out. */
function companyTotals(amounts: Evidence[]): Evidence[] {
  const axes = groupBy(
    amounts.filter(({ axis }) => axis),
    (each) => [subjectOf(each), each.axis, timeOf(each)].join(),
  );
  const totals = [...axes.values()].flatMap((parts) =>
    total(parts, { segment: undefined, axis: undefined, match: { segment: undefined } }),
  );
  return [...groupBy(totals, (each) => keyOf(each) + timeOf(each)).values()].flatMap((rivals) => {
    const most = Math.max(...rivals.map(valueOf));
    return rivals.map((each) => (valueOf(each) < most * (1 - ROUNDING) ? unsure(each) : each));
  });
}

function restOf(part: Evidence, whole: Evidence): Evidence[] {
  const segment = part.segment && outside(part.segment);
  return segment ? calculate(whole, "−", part, { segment, match: { segment } }) : [];
}

const closeBefore = (price: Evidence, change: Evidence): Evidence[] =>
  calculate(price, "−", change, { when: dayBefore(price.when), match: { period: "the close before" } });

/** The results' named numbers as series, with what follows from them whatever is asked. */
export class Facts {
  readonly all: Evidence[];
  #work = 0;
  readonly #reported: Map<string, Evidence[]>;
  readonly #lines = new Map<string, Map<string, Series>>();

  constructor(all: Evidence[]) {
    [this.all, this.#reported] = [all, groupBy(all, ({ line = "" }) => line)];
  }

  /** Counts work, in about the time that it takes to work out one value, and throws once there has been too much. */
  spend(work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw new TooMuchWork();
  }

  get isHalfSpent(): boolean {
    return this.#work > MAX_WORK / 2;
  }

  get lines(): string[] {
    return [...this.#reported.keys(), ...FORMULAS.map(([line]) => line)];
  }

  /** A line's series, for every company and segment. */
  ofLine = (line = ""): Series[] => (line ? [...this.#byOwner(line).values()] : []);

  /** The one series that some evidence belongs to, or none. */
  seriesOf = (evidence: Evidence): Series[] =>
    unlessEmpty((evidence.line && this.#byOwner(evidence.line).get(keyOf(evidence))) || []);

  /** The reported values of that series, for which nothing need be worked out. */
  reportedWith(own: Evidence): Series {
    const all = this.#reported.get(own.line ?? "") ?? [own];
    this.spend(all.length / 50);
    const isAlike = (each: Evidence): boolean =>
      each.subjects[0] === own.subjects[0] && each.segment === own.segment && keyOf(each) === keyOf(own);
    return all.filter(isAlike).sort((a, b) => orderOf(b) - orderOf(a)) as Series;
  }

  /** The same series of every company. */
  peersOf = (evidence: Evidence): Series[] =>
    this.ofLine(evidence.line).filter(
      ([first]) => keyOf({ ...first, subjects: evidence.subjects }) === keyOf(evidence),
    );

  /** The series that are like one, but of other companies, segments or lines. */
  variantsOf(series: Series, dimension: string, ids: string[]): Series[] {
    const variant = (id: string): Partial<Evidence> =>
      dimension === "subject" ? { subjects: [id] } : { [dimension]: id || undefined };
    const all = [...new Set(ids)].flatMap((id) => this.seriesOf({ ...series[0], ...variant(id) }));
    return all.filter((each) => each !== series);
  }

  #byOwner(line: string): Map<string, Series> {
    const known = this.#lines.get(line);
    if (known) return known;
    const all = new Map<string, Series>();
    this.#lines.set(line, all);
    /** Adds values, but for periods that have one already. */
    const fill = (items: Evidence[]): void => {
      this.spend(items.length);
      for (const [key, more] of groupBy(items, keyOf)) {
        const own: Evidence[] = all.get(key) ?? [];
        const taken = new Set(own.flatMap((each) => [timeOf(each), String(each.when.dates[0])]));
        const isNew = (each: Evidence): boolean =>
          !taken.has(each.when.span ? timeOf(each) : String(each.when.dates[0]));
        const merged = [...own, ...more.filter(isNew)] as Series;
        all.set(
          key,
          merged.sort((a, b) => orderOf(b) - orderOf(a)),
        );
      }
    };
    const amounts = (of = line): Series[] =>
      this.ofLine(of).filter(([first]) => !first.change && first.kind !== "percent");
    /** Works on each amount of a line together with another series of the same company. */
    const derive = (
      of: string,
      other: Partial<Evidence>,
      operate: Parameters<typeof combine>[2],
    ): Evidence[] =>
      amounts(of).flatMap((series) =>
        this.seriesOf({ ...series[0], ...other }).flatMap((each) => combine(series, each, operate).flat()),
      );

    // A thread often fetches the same figures again, and the last result that has one counts.
    const copies = groupBy(this.#reported.get(line) ?? [], (each) =>
      [keyOf(each), timeOf(each), each.axis, valueOf(each)].join(),
    );
    const own = [...copies.values()].flatMap((same) => same.findLast(isTyped) ?? same.slice(-1));
    // What went into a derived value may be a wider or narrower amount than the line of that name.
    fill(own.filter(isTyped));
    fill(own.filter((each) => !isTyped(each)));
    if (!isRate(line)) {
      fill([segmentTotals, companyTotals].flatMap((totals) => totals(amounts().flat())));
      fill(derive(line, { segment: undefined }, restOf));
      if (isFlow(line) && !line.endsWith("shares")) fill(amounts().flatMap(periodTotals));
    }
    if (line === "price") fill(derive(line, { change: "yearly" }, closeBefore));
    const named = { line, match: { line: line.replaceAll("_", " ") } };
    const worked = FORMULAS.filter(([name]) => name === line).flatMap(([, top, operator, bottom]) =>
      derive(top, { line: bottom }, (a, b) => [
        ...calculate(a, operator, b, named),
        ...(operator === "/" ? calculate(a, "%", b, named) : []),
      ]),
    );
    fill(worked);
    return all;
  }
}
