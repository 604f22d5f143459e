import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isFlow, isKnownLine, isRate, MARGINS } from "./glossary.ts";
import { fitsWhen, lengthIn, monthsBetween, type Period } from "./periods.ts";
import { isAttributed } from "./wording.ts";

/** What can be wrong with a number that is in the results. */
export type Fault = "subject" | "segment" | "line" | "period" | "sign" | "direction";

export const subjectOf = ({ subjects }: Evidence): string | undefined => subjects[0];

export const agrees = (named: string[], own: string | undefined): boolean =>
  named.length === 0 || own === undefined || named.includes(own);

const yearsIn = (text: string): number => lengthIn(text)[0];

const seriesKey = (each: Evidence): string =>
  [subjectOf(each), each.segment, each.change, each.kind === "percent", each.when.span].join("\n");

/** With these words, a figure that has no period of its own need not be the latest. `Timing` decides whether it passes. */
const SOME_TIME =
  /\b(?:years|quarters|months?|weeks?|days|period|peak\w*|trough|bottom(?:ed)?|high(?:est)?|low(?:est)?|best|worst|record|once|earlier|previously|before|then|later|since|start\w*|began|trend)\b|→|->/i;

function addTo(groups: Map<string, Evidence[]>, key: string, evidence: Evidence): void {
  if (!groups.get(key)?.push(evidence)) groups.set(key, [evidence]);
}

/** The results' named numbers, as series over time. */
export class Facts {
  readonly #asked: Period[];
  readonly #lines = new Map<string, Evidence[]>();
  /** By line, and newest first. */
  readonly #series = new Map<string, Map<string, Evidence[]>>();

  constructor(evidence: Evidence[], asked: Period[]) {
    this.#asked = asked;
    for (const each of evidence) if (each.line !== undefined) addTo(this.#lines, each.line, each);
    for (const line of this.#lines.values()) line.sort((a, b) => (b.when.order ?? 0) - (a.when.order ?? 0));
  }

  ofLine(line: string): Evidence[] {
    return this.#lines.get(line) ?? [];
  }

  /** The same line of the same subject in other periods. A derived value has that of its first input. */
  seriesOf(evidence: Evidence): Evidence[] {
    const first = evidence.operands?.[0] ?? evidence;
    const { line = "" } = first;
    const series = this.#series.get(line) ?? new Map<string, Evidence[]>();
    if (series.size === 0) for (const each of this.ofLine(line)) addTo(series, seriesKey(each), each);
    this.#series.set(line, series);
    return series.get(seriesKey(first)) ?? [];
  }

  /** Whether evidence is of a period. `anchor` is the figure that it is compared with. */
  isOf(period: Period, evidence: Evidence, claim: Claim, anchor?: Evidence): boolean {
    const { when, line = "" } = evidence;
    if (when.order === undefined) return true;
    const series = this.seriesOf(evidence);
    const age = ((series[0] ?? evidence).when.order ?? when.order) - when.order;
    // "Each quarter of 2025" names a year, and means its quarters.
    const isWithin =
      when.span === "quarter" &&
      period.span !== "quarter" &&
      (claim.rangeEnd !== undefined ||
        (/\b(?:same|comparable|corresponding) (?:quarter|period)/i.test(claim.lead + claim.tail) &&
          (anchor
            ? monthsBetween(when, anchor.when) % 12 === 0
            : claim.topic.some(
                ({ quarter, month }) => (quarter ?? month) && fitsWhen({ quarter, month }, when, false),
              ))) ||
        /\bquarter(?:s|ly)\b|(?:each|every|by|per|best|worst) quarter|so far|peak/i.test(claim.sentence));
    const isSpanned =
      isFlow(line) &&
      !isWithin &&
      !(when.span === "ttm" && line.endsWith("eps") && !period.quarter) &&
      !line.startsWith("return_on");
    if (!period.relative) {
      const fits = (each: Evidence): boolean => fitsWhen(period, each.when, isSpanned);
      // "Q3" alone is the latest third quarter.
      const isLatest =
        period.year ||
        claim.isReference ||
        !when.span ||
        monthsBetween(when, (series.find(fits) ?? evidence).when) === 0;
      return fits(evidence) && Boolean(isLatest);
    }
    const { relative, months = 0, span } = period;
    if (isSpanned && span && when.span && span !== when.span && when.span !== "ttm") return false;
    if (relative === "latest") return age <= 0 || (span === "year" && when.span === "quarter" && age < 12);
    const looksBack =
      relative === "before" ||
      claim.isReference ||
      claim.named.period.some((each) => each.relative === "latest");
    if (!looksBack)
      return age <= 0 ? when.span !== "quarter" || months === 3 : when.span === "quarter" && age === months;
    // "A year later" may count from a period that is only compared with.
    const spokenOf = months < 0 && claim.topic.length === 0 ? claim.named.period : claim.topic;
    const topics = spokenOf.filter((each) => !each.relative);
    const starts = anchor
      ? [anchor]
      : topics.length > 0
        ? series.filter((each) => topics.some((topic) => fitsWhen(topic, each.when, false)))
        : series.slice(0, 1);
    return starts.some((start) => monthsBetween(when, start.when) === months);
  }

  periodAgrees(claim: Claim, evidence: Evidence, anchor?: Evidence): boolean {
    const { periods, isReference, rangeEnd } = claim;
    const years = periods.flatMap(({ year }) => year ?? []);
    const year = evidence.when.fiscal.year ?? 0;
    if (rangeEnd && years.length > 1) return year >= Math.min(...years) && year <= Math.max(...years);
    if (periods.length > 0) return periods.some((period) => this.isOf(period, evidence, claim, anchor));
    if (evidence.when.order === undefined) return true;
    if (!isReference && !rangeEnd && !anchor) return this.#isAssumed(claim, evidence);
    if (!isReference) return true;
    const isLatest = (each: Evidence): boolean => this.seriesOf(each)[0]?.when.order === each.when.order;
    // Only a forecast moves "from" the latest value.
    if (!anchor)
      return !(
        /\bfrom\s*$/.test(claim.lead) &&
        isLatest(evidence) &&
        this.seriesOf(evidence).length > 1 &&
        !isAttributed(claim.sentence)
      );
    // "Up from $5B" is an earlier period of the same thing, and "against Plum's $5B" the same period of another.
    const isSame = this.seriesOf(anchor) === this.seriesOf(evidence);
    const months = monthsBetween(evidence.when, anchor.when);
    return isSame
      ? months > 0 || (months < 0 && !/\bfrom\b/.test(claim.lead))
      : !(Math.abs(months) > 6) ||
          (isLatest(anchor) && isLatest(evidence)) ||
          anchor.when.fiscal.year === year;
  }

  /** With no period named, a reader takes a figure for the latest, or for that of the question. */
  #isAssumed(claim: Claim, evidence: Evidence): boolean {
    if (claim.passage.isUnheaded || (!evidence.when.span && evidence.line !== "price")) return true;
    // The period of what it is compared with, as in "against $5B a year earlier", is not its own.
    if (SOME_TIME.test(claim.outsideComparisons)) return true;
    if (claim.topic.some(({ relative }) => relative !== "latest")) return true;
    return this.isDefault(claim, evidence);
  }

  /** Whether evidence is of the period that was asked about, or else the latest. */
  isDefault(claim: Claim, evidence: Evidence): boolean {
    const periods: Period[] = this.#asked.length > 0 ? this.#asked : [{ relative: "latest" }];
    return periods.some((period) => this.isOf(period, evidence, claim)) || this.seriesOf(evidence).length < 2;
  }

  lineAgrees(
    { lines, isChange, figure, shareOf, sentence, lead }: Claim,
    { line, change, segment, lineNames }: Evidence,
  ): boolean {
    if (line === undefined) return true;
    const isOwnKind = !isKnownLine(line) || line === "change_in_cash";
    if (isChange && !change && !isOwnKind) return false;
    // A price's change is no price, but a percentage said of revenue can only be its growth.
    if (
      change &&
      !isChange &&
      (figure.kind !== "percent" || isRate(line)) &&
      figure.sign === 0 &&
      !/mov|chang|drop|gain/i.test(sentence)
    )
      return false;
    if (
      change &&
      (shareOf.length > 0 ||
        ((change === "compound") !==
          /cagr|compound|annuali[sz]ed|(?:a|per) year(?! (?:earlier|ago|before))/i.test(sentence) &&
          (change === "compound" || /cagr|compound/i.test(lead))))
    )
      return false;
    if (change === "compound" && yearsIn(sentence) && yearsIn(sentence) !== yearsIn(lineNames[0] ?? ""))
      return false;
    if (lines.length === 0 || lines.includes(line) || (change && lines.includes("growth"))) return true;
    if (segment && line === "operating_income" && lines.includes("segment_profit")) return true;
    if (line === "price_to_earnings")
      return /x|×|times/.test(figure.text) && (lines.includes("price") || lines.includes("net_income"));
    if (line.endsWith("_price")) return lines.includes("price");
    if (/^(?:high|low|open)$/.test(line))
      return lines.includes("price") && /high|low|open|peak|bottom|rang|between/i.test(sentence);
    // Apple prints its gross profit as "gross margin", and "kept 24% as profit" is a margin.
    if (line === "gross_profit") return !change && lines.length === 1 && lines[0] === "gross_margin";
    return !change && lines.some((each) => MARGINS[each] === line) && !/grow/i.test(lead);
  }

  faultsOf(claim: Claim, evidence: Evidence, anchor?: Evidence): Fault[] {
    const checks: [Fault, boolean][] = [
      ["subject", agrees(claim.subjects, subjectOf(evidence))],
      ["segment", agrees(claim.segments, evidence.segment ?? "")],
      ["line", this.lineAgrees(claim, evidence)],
      ["period", this.periodAgrees(claim, evidence, anchor)],
    ];
    return checks.flatMap(([fault, isRight]) => (isRight ? [] : [fault]));
  }

  /** Whether "rose to", "down from" or "higher than" is so. */
  directionAgrees(claim: Claim, evidence: Evidence, anchor?: Evidence, reference?: Evidence): boolean {
    const { direction, isReference, since } = claim;
    if (direction === 0 || evidence.prose) return true;
    const moves = (from: Evidence, to: Evidence): boolean => {
      const [a, b] = [from.match.value, to.match.value];
      // A loss that grows is a figure that falls.
      return (
        Math.sign(b - a) === direction ||
        (a < 0 &&
          b < 0 &&
          /loss|deficit|burn|outflow|decline/i.test(claim.sentence) &&
          Math.sign(a - b) === direction &&
          !/improv/i.test(claim.lead))
      );
    };
    if (isReference)
      return (
        !anchor || (anchor.kind === "percent") !== (evidence.kind === "percent") || moves(evidence, anchor)
      );
    if (reference) return moves(reference, evidence);
    const earlier = this.seriesOf(evidence).filter(
      (each) => !evidence.operands && monthsBetween(each.when, evidence.when) > 0,
    );
    const bases = since
      ? earlier.filter((each) => this.isOf(since, each, { ...claim, isReference: true }, evidence))
      : earlier.filter((each, index) => index === 0 || monthsBetween(each.when, evidence.when) === 12);
    return bases.length === 0 || bases.some((base) => moves(base, evidence));
  }
}
