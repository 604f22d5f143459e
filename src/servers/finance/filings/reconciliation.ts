import { cumsum, sum } from "d3-array";
import { formatAmount } from "../format.ts";
import { OPERATING_INCOME } from "../statements/revenue.ts";
import type { Block } from "./blocks.ts";
import { asPrinted, type Breakdown, isCompanyWide, isOfSegments, keyOn, type Source } from "./breakdowns.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { hasLabel, rowLabel } from "./member-names.ts";
import { addUpTo } from "./overlaps.ts";
import { MOST_LINES } from "./revenue-lines.ts";

/** A printed line between the segments' operating income and the company's. Its amount is negative for a cost. */
export interface ReconcilingItem {
  label: string;
  fact: InlineFact;
}

/** The amounts printed above a total, back to the segments' operating income. None if its table does not start from that. */
function linesSinceSegments(total: InlineFact, earned: number, { rows, blocks }: Source): InlineFact[] {
  const isStart = (fact: InlineFact): boolean =>
    fact.val === earned || (OPERATING_INCOME.includes(fact.name) && isOfSegments(fact));
  const lines: InlineFact[] = [];
  for (let at = total.block - 1; at >= total.block - MOST_LINES; at--) {
    if (blocks[at]?.table !== blocks[total.block]?.table) break;
    const row = rows.get(at) ?? [];
    if (row.some(isStart)) return lines;
    lines.unshift(...row.slice(-1).map(asPrinted));
  }
  return [];
}

/** The lines without those that sum the ones just above them, or all that are above them and `start`. */
function withoutSubtotals(lines: InlineFact[], start: number, blocks: Block[]): InlineFact[] {
  const kept: InlineFact[] = [];
  for (const line of lines) {
    const sums = cumsum([start, ...kept.map(({ val }) => val)].toReversed());
    const fewest = /^total/i.test(blocks[line.block]?.text ?? "") ? 1 : 2;
    const isSum = sums
      .slice(fewest - 1)
      .some((each) => Math.abs(Math.abs(each) - Math.abs(line.val)) <= line.precision);
    if (!isSum) kept.push(line);
  }
  return kept;
}

/** The printed lines that lead from the members' operating income, `earned`, to the company's, if they come to just that. */
export function reconcilingItems(
  { members, total }: Breakdown,
  earned: number,
  source: Source,
): ReconcilingItem[] {
  if (!total) return [];
  const { blocks } = source;
  const listedAs = (fact: InlineFact): number => members.get(keyOn(["business"], fact) ?? "")?.val ?? 0;
  const isListed = (fact: InlineFact): boolean => Math.abs(listedAs(fact)) === Math.abs(fact.val);
  const totals = source.facts.filter((fact) => fact.name === total.name && isCompanyWide(fact));
  for (const each of totals) {
    const printed = linesSinceSegments(each, earned, source).filter(
      (fact) => fact.val && hasLabel(fact, blocks),
    );
    const start = earned - sum(printed.filter(isListed), listedAs);
    // Under "Less:", costs are printed without parentheses.
    const items = [printed, printed.map((fact) => ({ ...fact, val: -fact.val }))]
      .flatMap((lines) => [lines, withoutSubtotals(lines, start, blocks)])
      .map((lines) => lines.filter((fact) => !isListed(fact)))
      .find((lines) => lines.length > 0 && addUpTo(lines, total.val - earned));
    if (items) return items.map((fact) => ({ label: rowLabel(fact, blocks), fact }));
  }
  return [];
}

/** How the rows' operating income compares with the company's. `name` is that of the row that holds the items. */
export function profitNote(total: number, earned: number, items: ReconcilingItem[], name: string): string {
  const [reported, rows] = [`the reported ${formatAmount(total)}`, formatAmount(earned)];
  if (items.length === 0) {
    const gap = `${formatAmount(Math.abs(earned - total))} ${earned > total ? "more" : "less"}`;
    return (
      `Operating income adds up to ${rows}, which is ${gap} than ${reported}. No reconciliation could be read. ` +
      "Such a gap is usually head-office costs or eliminations, but its cause here is not known."
    );
  }
  const lines = items.map(
    ({ label, fact: { val } }) =>
      `${label} of ${formatAmount(Math.abs(val))} is ${val < 0 ? "deducted" : "added"}.`,
  );
  const start = `Operating income adds up to ${reported}, with the filing's reconciling items summed as “${name}”.`;
  return [start, `Before them, operating income is ${rows}.`, ...lines].join(" ");
}
