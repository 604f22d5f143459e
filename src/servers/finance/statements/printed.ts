import { groupBy, uniqueBy } from "../../lists.ts";
import type { Filing } from "../edgar/filing-list.ts";
import type { TaggedReport } from "../filings/archive.ts";
import { withoutMarks } from "../filings/footnote-marks.ts";
import type { InlineFact } from "../filings/inline-xbrl.ts";
import type { Fact } from "./facts.ts";

/** A row of a printed statement, with its number in each column. */
export interface PrintedRow {
  label: string;
  /** Its concept, without the taxonomy. */
  name: string;
  /** The members that narrow it, such as a class of shares. Empty for the company as a whole. */
  members: string;
  /** Its place in the document. A number that is tagged under two concepts gives two rows in one place. */
  block: number;
  facts: (Fact & { looksNegative?: boolean })[];
}

export type StatementName = "income" | "balance" | "cash" | "per_share";

/** What a filing prints, which companyfacts cannot say: the company's own concepts, and which figures are on the face of a statement. */
export interface Printed extends Record<StatementName, PrintedRow[]> {
  securities: TaggedReport["securities"];
}

export function toFact({ concept, unit, start, end, val }: InlineFact, filing: Filing): Fact {
  return { concept, unit, start, end, val, accn: filing.accession, form: filing.form, filed: filing.filed };
}

function rowsOf(facts: InlineFact[], { blocks, filing }: TaggedReport): PrintedRow[] {
  const membersOf = (fact: InlineFact): string => Object.values(fact.dimensions).join(" ");
  const withTotal = new Set(facts.filter((fact) => !membersOf(fact)).map(({ block }) => block));
  const shown = facts.filter((fact) => !membersOf(fact) || !withTotal.has(fact.block));
  const rows = groupBy(shown, (fact) => `${fact.block} ${fact.name} ${membersOf(fact)}`).map((row) => ({
    label: withoutMarks(blocks[row[0].block]?.cells?.[0] ?? ""),
    name: row[0].name,
    members: membersOf(row[0]),
    block: row[0].block,
    facts: row.map((fact) => ({ ...toFact(fact, filing), looksNegative: fact.looksNegative })),
  }));
  // A copy, since a slice of the document's text would keep all of it in memory.
  return structuredClone(rows);
}

export const BOTH_SIDES = /^(LiabilitiesAndStockholdersEquity|EquityAndLiabilities)$/;
const INCOME_LINE =
  /^(IncomeTaxExpense|OperatingIncomeLoss|ProfitLossBeforeTax|IncomeLossFromContinuing|EarningsPerShare)/;
const BOTTOM_LINE = /^(NetIncomeLoss|ProfitLoss)/;

/** The statements come before the notes, so each is the first table that has its totals. */
export function printedStatements(report: TaggedReport): Printed {
  const tableOf = ({ block }: InlineFact): number | undefined => report.blocks[block]?.table;
  const inTables = report.facts.filter((fact) => tableOf(fact) !== undefined && !fact.inLabel);
  const tables = groupBy(inTables, tableOf);
  const has = (table: InlineFact[] = [], pattern: RegExp): boolean =>
    table.some(({ name, dimensions }) => pattern.test(name) && Object.keys(dimensions).length === 0);
  const isMoney = ({ unit }: InlineFact): boolean => /^[A-Z]{3}$/.test(unit);

  /** A statement that runs over a page is two tables. */
  function statement(isIt: (table: InlineFact[]) => boolean, opening: RegExp): PrintedRow[] {
    const at = tables.findIndex(isIt);
    const before = !has(tables[at], opening) && has(tables[at - 1], opening) ? tables[at - 1] : [];
    return rowsOf([...(before ?? []), ...(tables[at] ?? [])].filter(isMoney), report);
  }
  const isIncome = (table: InlineFact[]): boolean => has(table, BOTTOM_LINE) && has(table, INCOME_LINE);
  const sheet = statement((table) => has(table, BOTH_SIDES), /^Assets$/);
  const perShare = report.facts.filter(
    ({ unit, name, start }) =>
      start &&
      unit.endsWith("shares") &&
      /^(Earnings|Weighted|Basic|Diluted|Adjusted|CommonStockDividends|IncomeLoss|NetIncomeLoss)/.test(name),
  );
  return {
    income: statement(isIncome, BOTTOM_LINE),
    // What follows the last total, such as the share of variable interest entities, repeats amounts above it.
    balance: downTo(sheet, BOTH_SIDES),
    cash: statement((table) => has(table, /UsedInFinancingActivities/), /UsedInOperatingActivities/),
    per_share: rowsOf(perShare, report),
    securities: structuredClone(report.securities),
  };
}

export const isTotal = ({ label }: PrintedRow): boolean => /^total/i.test(label);

/** A row's number in its first column, which is enough to tell a subtotal from its parts. */
export const firstAmount = ({ facts }: PrintedRow): number => facts[0]?.val ?? NaN;

export const eachOnce = (rows: PrintedRow[]): PrintedRow[] =>
  uniqueBy(rows, (row) => `${row.block} ${row.members} ${firstAmount(row)}`);

/** Where a total stands. A company with a finance arm prints each arm's own total above it. */
export function indexOfTotal(rows: PrintedRow[], concept: RegExp): number {
  const whole = rows.findIndex(({ name, members }) => !members && concept.test(name));
  return whole >= 0 ? whole : rows.findIndex(({ name }) => concept.test(name));
}

/** The rows down to a total, and the total. */
export const downTo = (rows: PrintedRow[], total: RegExp): PrintedRow[] =>
  rows.slice(0, indexOfTotal(rows, total) + 1);

/** The liabilities and equity of a balance sheet. */
export const belowAssets = (rows: PrintedRow[]): PrintedRow[] =>
  rows.slice(indexOfTotal(rows, /^Assets$/) + 1);

/** Picks the row with one of these labels: the total among several, or else all of them. */
export const labelled =
  (label: RegExp) =>
  (rows: PrintedRow[]): PrintedRow[] => {
    const matches = rows.filter((row) => label.test(row.label.replace(/^(total|less:?)\s+/i, "")));
    const total = matches.findLast(isTotal);
    return total ? [total] : matches;
  };
