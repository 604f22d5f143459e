import type { Filing } from "../edgar/filing-list.ts";
import type { TaggedReport } from "../filings/archive.ts";
import type { InlineFact } from "../filings/inline-xbrl.ts";
import type { Fact } from "./facts.ts";

/** A row of a printed statement, with its number in each column. */
export interface PrintedRow {
  label: string;
  /** Its concept, without the taxonomy. */
  name: string;
  /** The members that narrow it, such as a class of shares. Empty for the company as a whole. */
  members: string;
  facts: Fact[];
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
  const rows = new Map<string, PrintedRow>();
  const membersOf = (fact: InlineFact): string => Object.values(fact.dimensions).join(" ");
  const withTotal = new Set(facts.filter((fact) => !membersOf(fact)).map(({ block }) => block));
  for (const fact of facts) {
    const members = membersOf(fact);
    if (members && withTotal.has(fact.block)) continue;
    const key = `${fact.block} ${fact.name} ${members}`;
    const row = rows.get(key) ?? {
      label: blocks[fact.block]?.cells?.[0] ?? "",
      name: fact.name,
      members,
      facts: [],
    };
    rows.set(key, row).get(key)?.facts.push(toFact(fact, filing));
  }
  // A copy, since a slice of the document's text would keep all of it in memory.
  return structuredClone([...rows.values()]);
}

const BOTH_SIDES = /^(LiabilitiesAndStockholdersEquity|EquityAndLiabilities)$/;
const BOTTOM_LINE = /^(NetIncomeLoss|ProfitLoss)/;

/** The statements come before the notes, so each is the first table that has its totals. */
export function printedStatements(report: TaggedReport): Printed {
  const byNumber = new Map<number, InlineFact[]>();
  for (const fact of report.facts) {
    const table = report.blocks[fact.block]?.table;
    if (table !== undefined && !fact.inLabel)
      (byNumber.get(table) ?? byNumber.set(table, []).get(table))?.push(fact);
  }
  const tables = [...byNumber.values()];
  const has = (table: InlineFact[] | undefined, pattern: RegExp): boolean =>
    table?.some(({ name, dimensions }) => pattern.test(name) && Object.keys(dimensions).length === 0) ??
    false;
  const isMoney = ({ unit }: InlineFact): boolean => /^[A-Z]{3}$/.test(unit);

  /** A statement that runs over a page is two tables. */
  function statement(at: number, opening: RegExp): PrintedRow[] {
    const before = !has(tables[at], opening) && has(tables[at - 1], opening) ? tables[at - 1] : [];
    return rowsOf([...(before ?? []), ...(tables[at] ?? [])].filter(isMoney), report);
  }
  const isIncome = (table: InlineFact[]): boolean =>
    has(table, BOTTOM_LINE) &&
    has(
      table,
      /^(IncomeTaxExpense|OperatingIncomeLoss|ProfitLossBeforeTax|IncomeLossFromContinuing|EarningsPerShare)/,
    );
  const sheet = statement(
    tables.findIndex((table) => has(table, BOTH_SIDES)),
    /^Assets$/,
  );
  const perShare = report.facts.filter(
    ({ unit, name, start }) =>
      start &&
      unit.endsWith("shares") &&
      /^(Earnings|Weighted|Basic|Diluted|Adjusted|CommonStockDividends|IncomeLoss|NetIncomeLoss)/.test(name),
  );
  return {
    income: statement(tables.findIndex(isIncome), BOTTOM_LINE),
    // What follows the last total, such as the share of variable interest entities, repeats amounts above it.
    balance: sheet.slice(0, sheet.findIndex(({ name }) => BOTH_SIDES.test(name)) + 1),
    cash: statement(
      tables.findIndex((table) => has(table, /UsedInFinancingActivities/)),
      /UsedInOperatingActivities/,
    ),
    per_share: rowsOf(perShare, report),
    securities: structuredClone(report.securities),
  };
}

/** Picks the row with one of these labels: the total among several, or else all of them. */
export const labelled =
  (label: RegExp) =>
  (rows: PrintedRow[]): PrintedRow[] => {
    const matches = rows.filter((row) => label.test(row.label.replace(/^(total|less:?)\s+/i, "")));
    const total = matches.findLast((row) => /^total/i.test(row.label));
    return total ? [total] : matches;
  };
