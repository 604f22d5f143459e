import { least, sum } from "d3-array";
import { agree } from "./checks.ts";
import type { Fact } from "./facts.ts";
import { eachOnce, isTotal, type PrintedRow } from "./printed.ts";

export const DEDUCTION = /^(less\b|unamorti[sz]ed|deferred (financing|loan)|debt (issuance|discount))/i;
/** Totals within a section, which would hide a row that is missing above them. */
const INNER_TOTAL = /^(Liabilities(Nonc|C)urrent|(Nonc|C)urrentLiabilities|OperatingExpenses)$/;
/** Flows that add to profit or to cash. The rest are tagged as positive, and taken away. */
const CREDIT = /^(?!Cost|Payments)(Proceeds|Sales|.*(Revenue|UsedIn|Gain|Profit|Income(?!Tax)))/;

/** How many of the rows just above `row` add up to it. */
export function partsOf(row: PrintedRow, above: PrintedRow[], amountOf = signed): number {
  let added = 0;
  for (const [index, each] of above.toReversed().entries()) {
    added += amountOf(each);
    if ((index > 0 || isTotal(row)) && added !== 0 && agree(added, amountOf(row))) return index + 1;
  }
  return 0;
}

/** The rows of a statement that add up to `row`, if it is named as a total. */
export function rowsBehind(row: PrintedRow, all: PrintedRow[]): PrintedRow[] {
  const above = isTotal(row) ? all.slice(0, all.indexOf(row)) : [];
  return above.slice(above.length - partsOf(row, above));
}

/** A row's amount, by default in its first column. */
function signed({ label, facts }: PrintedRow, [fact] = facts): number {
  return DEDUCTION.test(label) ? -Math.abs(fact?.val ?? 0) : (fact?.val ?? 0);
}

/** What a total holds beyond its rows, in one column. Tags do not say which rows are added, so the nearest reading counts. */
function remainder(rows: PrintedRow[], total: PrintedRow, { start, end, unit }: Fact): number {
  const cells = ({ facts }: PrintedRow) =>
    facts.filter((fact) => fact.start === start && fact.end === end && fact.unit === unit);
  const byConcept = (row: PrintedRow): number =>
    signed(row, cells(row)) * (start && !CREDIT.test(row.name) ? -1 : 1);
  const asPrinted = (row: PrintedRow): number =>
    Math.abs(byConcept(row)) * (cells(row)[0]?.looksNegative || DEDUCTION.test(row.label) ? -1 : 1);
  const remainders = [byConcept, asPrinted].flatMap((amountOf) => {
    const parts: PrintedRow[] = [];
    for (const row of rows) parts.splice(parts.length - partsOf(row, parts, amountOf), Infinity, row);
    // Another section can come first, such as equity or a utility's plant.
    if (partsOf(total, parts, amountOf) > 0) return 0;
    const afterTotals = parts.flatMap((row, index) => (isTotal(row) ? [parts.slice(index + 1)] : []));
    return [parts, ...afterTotals, rows.filter((row) => !isTotal(row))].map((some) => {
      const [added, whole] = [sum(some, amountOf), amountOf(total)];
      // One row may have the other sign.
      const fits = [0, ...some.map(amountOf)].some((each) => agree(added - 2 * each, whole));
      return fits ? 0 : Math.abs(whole - added);
    });
  });
  return least(remainders) ?? 0;
}

/** Given rows and then their total, one more row for whatever the total holds that they do not, such as an untagged amount. */
export function unreadRow(printed: PrintedRow[]): PrintedRow[] {
  const rows = eachOnce(printed);
  const last = rows.at(-1);
  if (!last) return [];
  const totals = rows.filter((row) => row === last || (INNER_TOTAL.test(row.name) && isTotal(row)));
  const facts = last.facts.map((column) => {
    const remainders = totals.map((total) => remainder(rows.slice(0, rows.indexOf(total)), total, column));
    return { ...column, val: remainders.find(Boolean) ?? 0 };
  });
  return [{ label: "", name: "", members: "", block: NaN, facts }];
}
