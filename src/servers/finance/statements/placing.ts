import { sum as addUp } from "d3-array";
import { Decimal } from "decimal.js";
import { formatAmount } from "../format.ts";
import { DEDUCTION, partsOf, rowsBehind, unreadRow } from "./adding-up.ts";
import { agree, orZero } from "./checks.ts";
import { gap, isFigure, type Reading, withNote } from "./figure.ts";
import type { Context, RowAmount } from "./line.ts";
import { firstAmount, isTotal, type PrintedRow, type StatementName } from "./printed.ts";

/** The part of a printed statement that holds a line, and how its rows are told apart. */
export interface Section {
  statement: StatementName;
  rows: (all: PrintedRow[]) => PrintedRow[];
  /** The rows that must add up, and last their total. */
  summed?: (all: PrintedRow[]) => PrintedRow[];
  /** Concepts that belong to the line. */
  concept: RegExp;
  /** Labels that belong to it, `unless` they also say this. */
  label?: RegExp;
  unless?: RegExp;
  /** Words that leave open whether a row belongs. A standard concept without them is something else. */
  doubt: RegExp;
  /** Words for other things. If given, a company's own concept is outside only when its label has no further words. */
  other?: RegExp;
}

/** A row under this share of a figure is not worth a reader's attention. */
const MATERIAL = 0.01;
const MAX_NAMED = 3;
const FROM_A_NOTE = "from the notes, not the statement";

const FILLER =
  /\(.*|,? (net of|less|excluding)\b.*|\b(and|of|the|to|for|in|on|from|under|at|net|total|(non-?)?current|(long|short)[- ]term|portion|due|within one year|related|liabilit(y|ies)|obligations?|payables?|purchases?|payments?|paid|cash|expenses?|costs?|charges?)\b|[^a-z]/gi;

function saysOnly(label: string, words: RegExp): boolean {
  const rest = label.replace(new RegExp(`\\b(${words.source})\\w*`, "gi"), " ");
  return rest !== label && rest.replace(FILLER, "") === "";
}

type Place = "within" | "outside" | "unknown";

/** A row is unknown until something places it, so wording that was never foreseen gives a note and not a wrong figure. */
function placeOf({ name, label, facts }: PrintedRow, section: Section): Place {
  const isStandard = /^(us-gaap|ifrs-full):/.test(facts[0]?.concept ?? "");
  const isRuledOut = section.unless?.test(label.replace(/([,(]| and derivative| net of).*/i, ""));
  if (section.concept.test(name) && (isStandard || !isRuledOut)) return "within";
  const isNamed = !isRuledOut && section.label?.test(label.replace(/^total /i, ""));
  const isInDoubt = section.doubt.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
  // A concept for "other" amounts says too little to overrule its label.
  if (isStandard && !isInDoubt && !/Other|ForDeposits/.test(name)) return isNamed ? "unknown" : "outside";
  if (isNamed) return "within";
  if (isInDoubt || section.doubt.test(label)) return "unknown";
  const isRemainder = isStandard && /\bother\b/i.test(label);
  return isRemainder || !section.other || saysOnly(label, section.other) ? "outside" : "unknown";
}

/** The rows that belong to the line or may, each amount once. A subtotal that belongs stands for its rows. */
function candidates(all: PrintedRow[], section: Section): PrintedRow[] {
  const found: PrintedRow[] = [];
  let start = 0;
  for (const row of section.rows(all)) {
    const [place, run] = [placeOf(row, section), found.slice(start)];
    const [parts, behind] = [partsOf(row, run), rowsBehind(row, all)];
    // Its rows have each been placed, so it adds nothing unless its own label raises a doubt.
    const isSubtotal = parts > 0 || (behind.length > 0 && !section.doubt.test(row.label));
    if (DEDUCTION.test(row.label)) {
      if (run.length > 0) found.push(row);
    } else if (place === "within") {
      const covered =
        found.filter((each) => behind.includes(each)).length ||
        parts ||
        (isTotal(row) ? run.filter((each) => belongs(each, section)).length : 0);
      found.splice(found.length - covered, covered, row);
      start = Math.min(start, found.length - 1);
    } else if (place === "outside" || isSubtotal || (isTotal(row) && run.length > 0)) start = found.length;
    else found.push(row);
  }
  return found;
}

const belongs = (row: PrintedRow, section: Section): boolean =>
  !DEDUCTION.test(row.label) && placeOf(row, section) === "within";

/** Picks the rows that are known to belong to a section's line. */
export const rowsWithin =
  (section: Section) =>
  (all: PrintedRow[]): PrintedRow[] =>
    candidates(all, section).filter((row) => belongs(row, section));

const sizeOf = ({ row, amount }: RowAmount): number => Math.abs(amount ?? firstAmount(row));

function listed(rows: RowAmount[]): string {
  const largest = rows.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, MAX_NAMED);
  const names = largest.map(({ row, amount }) => {
    const label = row.name ? `"${row.label.slice(0, 60) || row.name}"` : "a row that could not be read";
    return amount === undefined ? label : `${label} (${formatAmount(new Decimal(amount).abs())})`;
  });
  return names.join(", ") + (rows.length > MAX_NAMED ? " and other rows" : "");
}

/**
 * A figure comes back unchanged only if the statement prints it, and no other row could hold more of it.
 * Rows are material against `scale`. The result is undefined if the statement has not been read.
 */
export function accountedFor(
  { printedRows }: Context,
  section: Section,
  reading: Reading,
  scale = orZero(reading),
): Reading | undefined {
  const rows = printedRows(section.statement, (all) => [
    ...candidates(all, section),
    ...unreadRow(section.summed?.(all) ?? []),
  ]);
  if (!rows) return undefined;
  const [value, facts] = [orZero(reading), isFigure(reading) ? reading.facts : []];
  if (agree(addUp(rows, sizeOf), value)) return reading;
  const known = rows.filter(({ row }) => belongs(row, section));
  const isCited = ({ row }: RowAmount): boolean =>
    row.facts.some(({ end, val }) => facts.some((fact) => fact.end === end && fact.val === val && val !== 0));
  const counted = agree(addUp(known, sizeOf), value) ? known : rows.filter(isCited);
  const open = rows.filter((row) => !counted.includes(row) && sizeOf(row) > 0);
  const isPrinted = counted.length > 0 || value === 0;
  if (addUp(open, sizeOf) <= Math.abs(scale) * MATERIAL)
    return isPrinted ? reading : withNote(reading, FROM_A_NOTE);
  if (!isFigure(reading)) return gap(`${reading.reason}, though it may be in ${listed(open)}`);
  return isPrinted
    ? withNote(reading, `does not count ${listed(open)}, which may belong in it`)
    : withNote(reading, `${FROM_A_NOTE}, which prints ${listed(open)}`);
}
