import { isDeepStrictEqual } from "node:util";
import { groups } from "d3-array";
import { formatAmount } from "../format.ts";
import { asPrinted, isCompanyWide, keyOn, REVENUE, type Source } from "./breakdowns.ts";
import type { Segment } from "./division.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { hasLabel, isMeasure, rowLabel } from "./member-names.ts";

/** How many rows above a total are read. */
export const MOST_LINES = 12;

/** The business segment that an amount belongs to, or "" for the company. */
const ownerOf = (fact: InlineFact): string | undefined =>
  isCompanyWide(fact) ? "" : keyOn(["business"], fact);

/** The amounts printed just above a total, in its column, if two or more add up to it. */
function linesAbove(total: InlineFact, { rows, blocks }: Source): InlineFact[] {
  const lines: InlineFact[] = [];
  let left = total.val;
  for (let up = 1; up <= MOST_LINES && Math.abs(left) > total.precision; up++) {
    const line = rows
      .get(total.block - up)
      ?.find((each) => isDeepStrictEqual(each.dimensions, total.dimensions));
    if (!line) return [];
    if (!hasLabel(line, blocks)) continue;
    if (line.val) lines.unshift(asPrinted(line));
    left -= asPrinted(line).val;
  }
  return Math.abs(left) <= total.precision && lines.length > 1 ? lines : [];
}

/** Kinds of revenue that have a concept of their own and no member, such as membership fees or sales to other segments. */
export function revenueLines(listed: Segment[], source: Source): Segment[] {
  const { rows, blocks, known } = source;
  const totals = [...rows.values()].flat().filter(({ name }) => REVENUE.includes(name));
  return groups(totals, ownerOf).flatMap(([key, own]) => {
    const whole = key && known.get(key);
    const total = whole === undefined ? undefined : own.find((each) => linesAbove(each, source).length > 0);
    if (!total) return [];
    const axis = whole ? "business" : "product";
    const overlap = `part of the total${whole && ` for ${whole}`}, ${formatAmount(total.val)}`;
    return linesAbove(total, source).flatMap((revenue): Segment[] => {
      const label = rowLabel(revenue, blocks);
      const isListed = listed.some((each) => each.axis === axis && each.revenue?.val === revenue.val);
      if (isListed || (!whole && isMeasure(label))) return [];
      return [{ axis, name: whole ? `${whole}: ${label}` : label, revenue, overlap }];
    });
  });
}
