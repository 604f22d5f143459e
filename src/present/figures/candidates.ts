import type { Claim } from "./claims.ts";
import { timeAround } from "./dating.ts";
import type { Evidence } from "./evidence.ts";
import { isKnownLine, isRate } from "./glossary.ts";
import { isComparedOverTime, MOST_SERIES, ownSeries, ratiosOf, rivalsOf, sumsOf } from "./operands.ts";
import { monthsBetween } from "./periods.ts";
import type { Place } from "./place.ts";
import { calculate, combine, derived, type Facts, type Series, shown, total, valueOf } from "./series.ts";
import { either, latest, named, oldest, orderOf, partsOf, reported } from "./time.ts";
import { baseOf, scopeOf } from "./timing.ts";
import { GAP, isMultiple, MEAN, SUM, suggestsChange } from "./wording.ts";

/** Only arithmetic that a sentence's words allow is tried: among all sums and gaps, some would match any figure. */

const MOST_PERIODS = 12;
const MOST_OPERANDS = 8;
/** The work of reading a figure's words of time for one series. */
const READING = 20;
const CAGR = /cagr|compound/i;
const PER_PERIOD = /\b(?:a|per) (?:year|quarter)\b(?! (?:earlier|ago|before|later))/i;
/** Words that turn a quarter's amount into a year's, or a year's into a shorter time's. */
const RATES = [
  [/run.rate/i, "quarter", 4],
  [/\b(?:a|per|each|every) day\b(?! (?:earlier|ago|before|later))/i, "year", 1 / 365],
  [/\b(?:a|per|each|every) week\b(?! (?:earlier|ago|before|later))/i, "year", 1 / 52],
  [/\b(?:a|per) month\b/i, "year", 1 / 12],
  [/\b(?:a|per) quarter\b(?! (?:earlier|ago|before|later))/i, "year", 1 / 4],
] as const;
const COMPARES =
  /\b(?:differ|apart|than|ahead|behind|above|below|lead|trail|lag|beat|overt|exceed|out(?!\b|flow|side|standing|lay|look)|out-|overs|short|shy|north|south|eclips|surpass|premium|discount|more|less|higher|lower|separat|minus|subtract|deduct|left|leav)/i;

/** "40% of that" is of what the sentence before covered. */
const OF_THAT = /# of (?:that|it)\b|accounte?d? for #/;
const OF_GROWTH = /\bof (?:\S+ ){0,3}(?:growth|increase|rise|gain|decline|drop|change)/i;

const isYearly = (text: string): boolean =>
  CAGR.test(text) ||
  PER_PERIOD.test(text) ||
  /annual(?:ly|i[sz]ed| growth| rate)|-year (?:growth )?(?:rate|average|pace)/i.test(text);

/** The values of a series at the time that a claim gives. */
export function atTime(claim: Claim, series: Series): Evidence[] {
  const [{ place, phrase }, [{ line = "" }]] = [claim, series];
  const isPrice = /^(?:price|open|high|low)$/.test(line);
  // A dated record, such as a payment, is of no period unless one is named.
  if (!isPrice && !place.find("period") && series.every(({ when }) => !when.span)) return series;
  const isOwn = place.find("period")?.reach === "phrase";
  const isCompared = phrase.role === "comparison" && !isOwn;
  const found = (isCompared && !isComparedOverTime(claim, series[0]) ? timeAround(place) : claim.time)(
    series,
  );
  // What follows from today's price is of today, whichever year the text is about.
  const isOfToday = /_value$|_yield$|^price_to/.test(line) || (isPrice && found.length === 0);
  const today = isOfToday && !isOwn && !isCompared ? latest(series) : [];
  return [...found, ...today, ...series.filter(({ when }) => when.order === undefined)];
}

/** How far one value is from another: as an amount or in points, in percent, or as a multiple. */
export function differences({ figure, place }: Claim, a: Evidence, b: Evidence, isGap: boolean): Evidence[] {
  const change = isGap ? "gap" : "yearly";
  if (isMultiple(figure) && (a.kind === "percent" || !isRate(a.line ?? ""))) return calculate(a, "/", b);
  if (figure.kind !== "percent" || a.kind === "percent") return calculate(a, "−", b, { change });
  const [ratio, years] = [valueOf(a) / valueOf(b), monthsBetween(b.when, a.when) / 12];
  if (figure.isPoints || ratio <= 0 || b.kind === "percent" || /_margin$/.test(a.line ?? "")) return [];
  const growth = (formula: string, factor: number): Evidence[] =>
    derived([a, b], `${formula} − 1`, (factor - 1) * 100, { kind: "percent", change });
  const formula = `${shown(a)} / ${shown(b)}`;
  return [
    ...(CAGR.test(place.ownWords) ? [] : growth(formula, ratio)),
    ...(isYearly(place.words) && years > 1
      ? growth(`(${formula}) ^ (1 / ${years})`, ratio ** (1 / years))
      : []),
  ];
}

export function changesOf(claim: Claim, series: Series): Evidence[] {
  const basesOf = (end: Evidence): Evidence[] =>
    either(
      baseOf(claim.place, () => [end]),
      isYearly(claim.place.words) && oldest(reported),
    )(series)
      .filter((base) => base.when.span === end.when.span && orderOf(base) < orderOf(end))
      .slice(0, MOST_PERIODS);
  const ends = atTime(claim, series).slice(0, MOST_PERIODS);
  return ends.flatMap((end) =>
    basesOf(end).flatMap((base) => differences(claim, end, base, end.change === "gap")),
  );
}

/** A reported growth is on the year before, and a compound one over its own years: the words must not say otherwise. */
function fitsGrowth({ place, figure, form }: Claim, { change, line, lineNames, when }: Evidence): boolean {
  const source = place.find("base");
  const isCarried = source?.reach === "context" || (source?.reach === "sentence" && source.isSpent);
  const [{ count, months = 12, year } = {}] = (!isCarried && source?.periods) || [];
  if (change === "compound") return isYearly(place.context) && String(lineNames).includes(`${count ?? ""}`);
  if (line === "price") return figure.kind === "percent" || form !== "level" || suggestsChange(place.words);
  const saysNothing =
    !place.names("line") &&
    !suggestsChange(place.ownWords) &&
    (place.named("period").length === 0 || /\bsame\b/.test(place.words));
  const isOnYear = months === 12 && (count ?? 1) === 1 && (!year || year + 1 === when.fiscal.year);
  return isOnYear && !CAGR.test(saysNothing ? place.context : place.ownWords);
}

/** Whether the words speak of several periods, as "since 2022" and "in 2023 and 2024" do. */
function isOfStretch(place: Place): boolean {
  const pointsBack = OF_THAT.test(place.sentence.map(({ shape }) => shape).join(""));
  const bases = place.named("base", place.near(pointsBack ? 1 : 0));
  return (
    bases.some(({ period }) => period?.relative !== "before") ||
    (place.find("period")?.members.length ?? 0) > 1
  );
}

/** A series as a run rate, or as so much a day. */
function ratesOf({ place, time }: Claim, series: Series): Evidence[] {
  const [, from, factor = 1] = RATES.find(([name]) => name.test(place.ownWords)) ?? [];
  const operation = factor > 1 ? `× ${factor}` : `/ ${1 / factor}`;
  return time(series)
    .filter(({ when }) => from && when.span === from)
    .flatMap((each) => derived([each], `${shown(each)} ${operation}`, valueOf(each) * factor));
}

/** A series added up or averaged over the periods that are spoken of. */
function totalsOf(facts: Facts, claim: Claim, series: Series): Evidence[] {
  const { place, time } = claim;
  const rates = ratesOf(claim, series);
  if (rates.length > 0) return rates;
  const isMean = MEAN.test(place.words) || PER_PERIOD.test(place.words);
  const isSum =
    (SUM.test(place.context) || isOfStretch(place)) && series[0].kind !== "percent" && !series[0].change;
  const isOfOne =
    place.names("period") &&
    place.find("period")?.members.length === 1 &&
    !place.names("base") &&
    ![MEAN, SUM, PER_PERIOD].some((words) => words.test(place.ownWords));
  if (!isSum && (!isMean || isOfOne)) return [];
  facts.spend(3 * READING + series.length);
  const scopes = [time, scopeOf(place), ...(place.named("period").length === 0 ? [reported] : [])];
  return [...scopes, ...scopes.map(partsOf)].flatMap((covered) =>
    ["year", "quarter", undefined].flatMap((span) => {
      const items = covered(series).filter(({ when }) => when.span === span);
      const distinct = [...new Map(items.map((each) => [orderOf(each), each])).values()];
      return [...(isSum ? total(distinct) : []), ...(isMean ? total(distinct, {}, true) : [])];
    }),
  );
}

/** A quarter's share of its year, or a segment's share of the company's growth. */
function contributionsOf(facts: Facts, claim: Claim, series: Series): Evidence[] {
  const { place, phrase } = claim;
  const inMoney = { ...claim, figure: { ...claim.figure, kind: "money" as const } };
  if (OF_GROWTH.test(place.words)) {
    const wholes = facts.variantsOf(series, "segment", [""]).flatMap((each) => changesOf(inMoney, each));
    return changesOf(inMoney, series).flatMap((part) =>
      wholes.flatMap((each) => calculate(part, "%", each, { change: undefined })),
    );
  }
  const quarters = place
    .named("period")
    .flatMap(({ period }) => (period?.span === "quarter" ? named(period)(series) : []));
  const years = /# of\b/.test(phrase.shape)
    ? series.filter(({ when }) => when.span === "year" || when.span === "ttm")
    : [];
  return quarters.flatMap((part) =>
    years
      .filter((year) => partsOf(() => [year])(series).includes(part))
      .flatMap((year) => calculate(part, "%", year)),
  );
}

/** How far a series is from others, where the words compare them. */
function gapsOf(facts: Facts, claim: Claim, series: Series): Evidence[] {
  const [{ figure, form, place }, [{ kind, change }]] = [claim, series];
  const isNamed =
    GAP.test(place.names("line") ? place.words : place.context) ||
    place.sentence.some(({ shape }) => /between ¶ and ¶/.test(shape));
  // Two percentages are apart by points.
  const isCompared =
    kind === "percent"
      ? (form === "change" && !change && COMPARES.test(place.words)) || isMultiple(figure)
      : COMPARES.test(place.words) || isMultiple(figure);
  if (!isNamed && !isCompared && !figure.isPoints) return [];
  return rivalsOf(facts, claim, series)
    .flatMap((rival) => combine(series, rival, (a, b) => differences(claim, a, b, true)))
    .flatMap((gaps) => [
      ...atTime(claim, gaps),
      ...(isNamed && form === "change" ? changesOf(claim, gaps) : []),
    ]);
}

/** Everything that a figure could be if its words are true. `hits` are the reported values that round to it. */
export function candidatesFor(facts: Facts, claim: Claim, hits: Evidence[]): Evidence[] {
  const { form, figure, phrase, wholes } = claim;
  const own = ownSeries(facts, claim, hits);
  const operands = own.slice(0, MOST_OPERANDS);
  const sums = operands.flatMap((series) => sumsOf(facts, claim, series)).slice(0, MOST_SERIES);
  const isList = phrase.list.length === 1 && phrase.groups.some(({ members }) => members.length > 1);
  const isSumOnly = sums.length > 0 && isList && SUM.test(phrase.lead) && !/both|each/i.test(phrase.shape);
  const amounts = isSumOnly ? sums : [...own, ...sums];
  const ratios = amounts.flatMap((series) => ratiosOf(facts, claim, series)).slice(0, MOST_SERIES);
  const isShare = wholes.length > 0 || (figure.kind === "percent" && /# of\b(?! ¤\W*$)/.test(phrase.shape));
  const isRelative = (figure.kind === "percent" || isMultiple(figure)) && !isShare;
  const values = [...amounts, ...ratios].flatMap((series) => {
    const [{ change, kind, line = "" }] = series;
    const levels = [...atTime(claim, series), ...totalsOf(facts, claim, series)];
    // A percentage said of an amount can only be its growth, and a gain or a return is a change in itself.
    const isGrowth = isRelative && kind !== "percent" && !isRate(line) && !ratios.includes(series);
    const isMoved = change ? figure.isPoints : line !== "change_in_cash" && (form !== "level" || isGrowth);
    const changes = isMoved ? changesOf(claim, series) : [];
    const passes = 1 + Math.min(changes.length, MOST_PERIODS);
    facts.spend(
      levels.reduce(
        (work, { operands = [] }) => work + 1 + operands.length,
        passes * (READING / 4 + series.length / 10),
      ),
    );
    if (change) return [...levels.filter((each) => !isShare && fitsGrowth(claim, each)), ...changes];
    return form !== "change" || !isKnownLine(line) || line === "change_in_cash"
      ? [...levels, ...changes]
      : changes;
  });
  const shares = isShare ? operands.flatMap((series) => contributionsOf(facts, claim, series)) : [];
  return [...values, ...shares, ...operands.flatMap((series) => gapsOf(facts, claim, series))];
}
