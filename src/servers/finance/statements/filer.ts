import type { CompanyFacts } from "../edgar/replies.ts";
import { BALANCE_SHEET } from "./balance-sheet.ts";
import { buildCalendar, type Calendar } from "./calendar.ts";
import { CASH_FLOW_STATEMENT } from "./cash-flow-statement.ts";
import { Facts } from "./facts.ts";
import { INCOME_STATEMENT } from "./income-statement.ts";
import type { Line } from "./line.ts";
import { IN_TRUST, reverseMergerDate } from "./predecessor.ts";
import type { Printed } from "./printed.ts";
import { findSplits, type Split, SPLIT_RATIO } from "./splits.ts";

const ALL_LINES = { ...INCOME_STATEMENT, ...BALANCE_SHEET, ...CASH_FLOW_STATEMENT };
export type LineKey = keyof typeof ALL_LINES;
export const LINES: Record<LineKey, Line> = ALL_LINES;

export const COVER_SHARES = ["EntityCommonStockSharesOutstanding"];
const BANKING = ["NoninterestIncome", "NoninterestExpense", "DepositsFromCustomers"];
const CONCEPTS = new Set([
  ...Object.values(LINES).flatMap((line) => [...line.concepts, ...(line.alsoReads ?? [])]),
  ...[BANKING, SPLIT_RATIO, IN_TRUST, COVER_SHARES].flat(),
]);
export const IN_EVERY_REPORT = [
  ...[
    LINES.revenue,
    LINES.net_income,
    LINES.consolidated_income,
    LINES.net_income_common_stock,
    LINES.net_cash_flow_from_operations,
  ].flatMap((line) => line.concepts),
  "SalesRevenueGoodsNet",
  "SalesRevenueServicesNet",
];

/** What one company has reported. */
export class Filer {
  readonly facts: Facts;
  readonly calendar: Calendar;
  readonly isBank: boolean;
  /** The date of the first filing after a reverse merger. Earlier ones are another business's, and are left out. */
  readonly since: string | undefined;
  /** The printed statements that have been read, by accession number. Undefined for a filing that has none. */
  readonly printed = new Map<string, Printed | undefined>();
  #splits: Split[] | undefined;

  constructor(reply: CompanyFacts) {
    const all = Facts.from(reply, CONCEPTS);
    const since = (this.since = reverseMergerDate(all));
    this.facts = since ? all.only(({ filed }) => filed >= since) : all;
    this.calendar = buildCalendar(this.facts.where(IN_EVERY_REPORT));
    this.isBank = this.facts.has(BANKING) && !this.facts.has(LINES.current_assets.concepts);
  }

  get splits(): Split[] {
    return (this.#splits ??= findSplits(this.facts));
  }
}
