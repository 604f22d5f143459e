import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { type Span, within } from "./layout.ts";
import { fitsWhen, lengthIn, monthsBetween, type Period } from "./periods.ts";
import { ownPartOf, STRETCH } from "./wording.ts";

/** Words that point to a period without naming it. */
const POINTERS = {
  elsewhere:
    /\b(?:later|afterwards?|thereafter|subsequent\w*|(?:following|next|previous|prior|preceding) (?:day|week|month|session|period)|last time|(?:mon|tues|wednes|thurs|fri)day|yesterday|mid-?(?:week|year)|at one point)\b/i,
  back: /\b(?:earlier|before|previously|formerly|originally|once|ago|used to)\b/i,
  same: /\b(?:(?<!since )then|at th(?:e|at) (?:time|point)|(?:that|same) (?:fiscal )?(?:year|quarter|day))\b/i,
  stretch: STRETCH,
  start: /\b(?:began|started|entered|opened the|(?:start|beginning) of)\b/i,
  end: /\b(?:ended|finished|exited|closed (?:out|the)|end of)\b/i,
  high: /\b(?:peak\w*|high(?:est)?|best|record|strongest)\b/i,
  low: /\b(?:trough\w*|bottom(?:ed)?|low(?:est)?|worst|weakest)\b/i,
};
/** Where the words after a figure turn to something else. */
const TURN = /\(|\b(?:before(?= \w)|then|from|to|against|versus|vs|compared|than|after|as|with)\b/i;

const periodsWithin = ({ words }: Claim, span: Span): Period[] =>
  within(span, words.mentions).flatMap(({ period }) => period ?? []);

/** The words that may say when a figure is: those since the last period that is named, without known names. */
function wordsOfTime(claim: Claim): string {
  const { figure, passage, lead, tail, words, periods } = claim;
  const after = { start: figure.end, end: figure.end + (ownPartOf(tail).split(TURN)[0] ?? "").length };
  if (periodsWithin(claim, after).length > 0 && periods.length > 0) return "";
  const mentions = within(passage, words.mentions);
  const named = mentions.findLast(({ period, end }) => period && end <= figure.start)?.end ?? passage.start;
  const leadStart = figure.start - lead.length;
  // What directly follows the figure before is that figure's.
  const skipped = leadStart > passage.start && ownPartOf(lead) !== lead ? ownPartOf(lead).length : 0;
  const opening = /^[^,\d]*,|^\W*\w+/.exec(words.text.slice(passage.start, leadStart))?.[0] ?? "";
  return [
    { start: named, end: passage.start + opening.length },
    { start: Math.max(named, leadStart + skipped), end: figure.start },
    after,
  ]
    .map((span) => {
      const names = within(span, mentions);
      return [span.start, ...names.map(({ end }) => end)]
        .map((start, at) => words.text.slice(start, names[at]?.start ?? span.end))
        .join(" ¤ ");
    })
    .join(" ¤ ");
}

/** Whether a figure's words point to a period that cannot be worked out. */
export function pointsElsewhere(claim: Claim): boolean {
  const words = wordsOfTime(claim);
  const isOwn = claim.periods.some((period) => claim.named.period.includes(period));
  const isFirst = claim.figure.start - claim.lead.length <= claim.passage.start;
  if (isOwn && isFirst) return false;
  if (
    claim.periods.length === 0 &&
    claim.list.length < 2 &&
    /\b(?:in|for) (?:each|every) (?:year|quarter)\b/i.test(claim.sentence)
  )
    return true;
  return (
    POINTERS.elsewhere.test(words) || (POINTERS.back.test(words) && !claim.isReference && !claim.isChange)
  );
}

/** Decides whether an answer says which period a number is of. That it does not contradict the number is not enough. */
export class Timing {
  readonly #facts: Facts;
  readonly #claim: Claim;
  readonly #anchor: Evidence | undefined;
  readonly #words: string;
  /** The periods that are named outright in its sentence, or else in the nearest one that has any. */
  readonly #nearest: Period[];

  constructor(facts: Facts, claim: Claim, anchor?: Evidence) {
    this.#facts = facts;
    this.#claim = claim;
    this.#anchor = anchor;
    this.#words = wordsOfTime(claim);
    this.#nearest =
      [claim.passage, ...claim.passage.headings, ...claim.passage.context]
        .map((span) => periodsWithin(claim, span).filter(({ relative }) => !relative))
        .find(({ length }) => length > 0) ?? [];
  }

  #says = (pointer: keyof typeof POINTERS): boolean => POINTERS[pointer].test(this.#words);

  isEstablished(evidence: Evidence): boolean {
    const claim = this.#claim;
    const { when, line = "", operands = [] } = evidence;
    // A dated record, such as a payment, is of no period.
    if (when.order === undefined || (!when.span && !/^(?:price|open|high|low)$/.test(line))) return true;
    if (pointsElsewhere(claim)) return false;
    const series = this.#facts.seriesOf(evidence);
    if (claim.isChange || evidence.change) return this.#isChangeEstablished(evidence, series);
    // A sum or a growth over several periods was formed only because the sentence names them.
    if (operands.some((each) => each.when.order !== when.order) || series.length < 2) return true;

    const is = (each?: Evidence): boolean => each?.when.order === when.order;
    const named = series.filter((each) =>
      claim.periods.some((period) => this.#facts.isOf(period, each, claim, this.#anchor)),
    );
    // "Q2 2025" is established even where it fits both a fiscal and a calendar quarter.
    if (claim.periods.length === 1 && claim.periods[0]?.quarter && claim.periods[0].year) return true;
    if (claim.periods.length > 0 && named.length < 2 && !this.#says("start")) return true;
    // The latest price may be in one series with the closes of a week that another result gives.
    const open =
      named.length > 0
        ? named
        : series.filter(({ match }) => match.result === (operands[0] ?? evidence).match.result);
    if (claim.rangeEnd || this.#says("high") || this.#says("low")) {
      const values = open.map(({ match }) => match.value);
      const [isHigh, isLow] = [Math.max, Math.min].map((pick) => pick(...values) === evidence.match.value);
      if (claim.rangeEnd) return Boolean(isHigh || isLow) || operands.length > 0 || named.length > 0;
      if (this.#says("high") ? isHigh : isLow) return true;
    }
    if (this.#says("start")) return is(open.at(-1)) && (named.length > 1 || !when.span);
    if (this.#says("end")) return is(open[0]);
    // As many figures as periods are in the order of time.
    if (claim.list.length > 1 && claim.list.length === named.length)
      return is(named.at(-1 - claim.list.indexOf(claim.figure)));
    if (named.length > 0 && !claim.isReference) return is(named[0]);
    if (named.length > 0) {
      const earlier = named.filter(
        (each) => !this.#anchor || monthsBetween(each.when, this.#anchor.when) >= 0,
      );
      return is(claim.periods.length > 1 ? earlier.at(-1) : earlier[0]);
    }
    if (claim.isReference) return this.#isBase(evidence, series);
    if (this.#says("same")) return is(this.#ofNearest(series)[0]);
    return (
      this.#facts.isDefault(claim, evidence) ||
      (this.#anchor !== undefined && is(this.#anchor)) ||
      claim.topic.some((period) => this.#facts.isOf(period, evidence, claim))
    );
  }

  #ofNearest(series: Evidence[]): Evidence[] {
    return series.filter(({ when }) => this.#nearest.some((period) => fitsWhen(period, when, false)));
  }

  /** Where a stretch of time begins, if the text speaks of one. Null if it does not say where. */
  #startOfStretch(series: Evidence[]): Evidence | null | undefined {
    const { passage, words, sentence } = this.#claim;
    const before = passage.context[0];
    const goesOn =
      before &&
      periodsWithin(this.#claim, passage).length === 0 &&
      /^\W*(?:since|between|from)\b/i.test(words.text.slice(before.start, before.end)) &&
      periodsWithin(this.#claim, before).length > 0;
    if (!POINTERS.stretch.test(sentence) && !goesOn) return undefined;
    return this.#nearest.length > 0 ? (this.#ofNearest(series).at(-1) ?? null) : series.at(-1);
  }

  /** "Up from $5B" is the period before, the year before, or the start of the stretch that is spoken of. */
  #isBase(evidence: Evidence, series: Evidence[]): boolean {
    const { when } = evidence;
    const anchor = this.#anchor;
    if (anchor && this.#facts.seriesOf(anchor) !== series) return true;
    const [length, unit] = lengthIn(this.#claim.sentence);
    if (length > 0 && monthsBetween(when, (anchor ?? series[0] ?? evidence).when) === length * unit)
      return true;
    const start = this.#startOfStretch(series);
    if (start !== undefined) return start?.when.order === when.order;
    const named = this.#ofNearest(series);
    if (named.length > 1 && named.at(-1)?.when.order === when.order) return true;
    return (anchor ? [anchor] : [...named.slice(0, 1), ...series.slice(0, 1)]).some(
      (now) =>
        (!anchor && now.when.order === when.order) ||
        monthsBetween(when, now.when) === 12 ||
        series.find((each) => (each.when.order ?? 0) < (now.when.order ?? 0))?.when.order === when.order,
    );
  }

  #isChangeEstablished(evidence: Evidence, series: Evidence[]): boolean {
    const claim = this.#claim;
    const [now, base] = evidence.operands ?? [];
    const isOverTime = now && base && this.#facts.seriesOf(base) === series;
    if (isOverTime && !claim.since && this.#says("stretch")) {
      const start = this.#startOfStretch(series);
      return start?.when.order === base.when.order;
    }
    return (
      claim.periods.length > 0 ||
      now !== undefined ||
      claim.isReference ||
      series.length < 2 ||
      this.#anchor?.when.order === evidence.when.order ||
      this.#facts.isDefault(claim, evidence) ||
      claim.topic.some((period) => this.#facts.isOf(period, evidence, claim))
    );
  }
}
