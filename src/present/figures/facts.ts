import type { Claim } from "./claims.ts";
import type { Evidence } from "./evidence.ts";
import { isFlow, isKnownLine, isRate, MARGINS } from "./glossary.ts";
import { fitsWhen, lengthIn, monthsBetween, type Period } from "./periods.ts";

/** What can be wrong with a number that is in the results. */
export type Fault = "subject" | "segment" | "line" | "period" | "sign" | "direction";

export const subjectOf = ({ subjects }: Evidence): string | undefined => subjects[0];

export const agrees = (named: string[], own: string | undefined): boolean =>
  named.length === 0 || own === undefined || named.includes(own);

const yearsIn = (text: string): number => lengthIn(text)[0];

const seriesKey = (each: Evidence): string =>
  [subjectOf(each), each.segment, each.line, each.change, each.kind === "percent", each.when.span].join("\n");

/** The results' named numbers, as series over time. */
export class Facts {
  readonly all: Evidence[];
  readonly #lines = new Map<string, Evidence[]>();
  /** Newest first. */
  readonly #series = new Map<string, Evidence[]>();

  constructor(evidence: Evidence[]) {
    this.all = evidence
      .filter(({ line }) => line !== undefined)
      .sort((a, b) => (b.when.order ?? 0) - (a.when.order ?? 0));
    for (const each of this.all) {
      const series = this.#series.get(seriesKey(each)) ?? [];
      series.push(each);
      this.#series.set(seriesKey(each), series);
    }
  }

  ofLine(line: string): Evidence[] {
    const found = this.#lines.get(line) ?? this.all.filter((each) => each.line === line);
    this.#lines.set(line, found);
    return found;
  }

  /** The same line of the same subject in other periods. A derived value has that of its first input. */
  seriesOf(evidence: Evidence): Evidence[] {
    return this.#series.get(seriesKey(evidence.operands?.[0] ?? evidence)) ?? [];
  }

  /** Whether evidence is of a period. `anchor` is the figure that it is compared with. */
  isOf(period: Period, evidence: Evidence, claim: Claim, anchor?: Evidence): boolean {
    const { when, line = "" } = evidence;
    if (when.order === undefined) return true;
    const series = this.seriesOf(evidence);
    const age = monthsBetween(when, (series[0] ?? evidence).when);
    // "Each quarter of 2025" names a year, and means its quarters.
    const isWithin =
      when.span === "quarter" &&
      period.span !== "quarter" &&
      (claim.rangeEnd !== undefined ||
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
    const topics = claim.topic.filter((each) => !each.relative);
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
    if (!isReference || !anchor || evidence.when.order === undefined) return true;
    // "Up from $5B" is an earlier period of the same thing, and "against Plum's $5B" the same period of another.
    const isSame = this.seriesOf(anchor) === this.seriesOf(evidence);
    const months = monthsBetween(evidence.when, anchor.when);
    const isLatest = (each: Evidence): boolean => this.seriesOf(each)[0]?.when.order === each.when.order;
    return isSame
      ? months > 0 || (months < 0 && !/\bfrom\b/.test(claim.lead))
      : !(Math.abs(months) > 6) ||
          (isLatest(anchor) && isLatest(evidence)) ||
          anchor.when.fiscal.year === year;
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
    if (/_price$|^(?:high|low|open)$/.test(line)) return lines.includes("price");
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
