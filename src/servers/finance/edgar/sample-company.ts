import { range, sum } from "d3-array";
import { addDays } from "../dates.ts";
import type { Company } from "./directory.ts";
import type { CompanyFacts, FilingColumns, RawFact, Taxonomy } from "./replies.ts";

/** No real filer has CIK 0, and no real ticker has six letters. */
export const SAMPLE_COMPANY: Company = { cik: 0, ticker: "SAMPLE", name: "Sample Widgets (made-up company)" };

const FIRST_YEAR = 2023;
const QUARTER_ENDS = ["03-31", "06-30", "09-30", "12-31"];
const SHARES_IN_MILLIONS = 50;
/** Quarterly sales in millions of dollars, from which every other figure follows. */
const SALES = [210, 224, 231, 275, 242, 259, 268, 322, 281, 297, 315, 371];

function flowsOf(quarter: number): Record<string, number> {
  const sales = SALES[quarter] ?? 0;
  const gross = Math.round(sales * (0.41 + quarter * 0.004));
  const expenses = Math.round(40 + sales * 0.1);
  const tax = Math.round((gross - expenses - 3) * 0.21);
  const net = gross - expenses - 3 - tax;
  return {
    Revenues: sales,
    CostOfRevenue: sales - gross,
    GrossProfit: gross,
    OperatingExpenses: expenses,
    OperatingIncomeLoss: gross - expenses,
    InterestExpense: 3,
    IncomeTaxExpenseBenefit: tax,
    NetIncomeLoss: net,
    NetCashProvidedByUsedInOperatingActivities: net + 9,
    PaymentsToAcquirePropertyPlantAndEquipment: 14,
    NetCashProvidedByUsedInInvestingActivities: -14,
    PaymentsOfDividends: 5,
    NetCashProvidedByUsedInFinancingActivities: -5,
  };
}

function total(concept: string, first: number, last: number): number {
  return sum(range(first, last + 1), (quarter) => flowsOf(quarter)[concept]);
}

function balancesOf(quarter: number): Record<string, number> {
  const cash = 120 + total("NetIncomeLoss", 0, quarter) - 10 * (quarter + 1);
  const assets = cash + 95 + 70 + 480 + 5 * (quarter + 1);
  return {
    CashAndCashEquivalentsAtCarryingValue: cash,
    CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents: cash,
    AccountsReceivableNetCurrent: 95,
    InventoryNet: 70,
    AssetsCurrent: cash + 95 + 70,
    Assets: assets,
    LongTermDebtCurrent: 20,
    LiabilitiesCurrent: 150,
    LongTermDebtNoncurrent: 180,
    Liabilities: 330,
    StockholdersEquity: assets - 330,
  };
}

const reports = SALES.map((_, quarter) => {
  const fy = FIRST_YEAR + Math.floor(quarter / 4);
  const end = `${fy}-${QUARTER_ENDS[quarter % 4]}`;
  const accn = `0000000000-${fy % 100}-00000${(quarter % 4) + 1}`;
  return { fy, end, accn, form: quarter % 4 === 3 ? "10-K" : "10-Q", filed: addDays(end, 35) };
});

/** Shaped as real filings are: flows run from the start of the year, and no fourth quarter is reported. */
export function sampleFacts(): CompanyFacts {
  const concepts: Taxonomy = {};
  const add = (concept: string, unit: string, fact: RawFact): void => {
    ((concepts[concept] ??= { units: {} }).units[unit] ??= []).push(fact);
  };
  reports.forEach((report, quarter) => {
    const first = quarter - (quarter % 4);
    const toDate = { ...report, start: `${report.fy}-01-01` };
    for (const concept of Object.keys(flowsOf(quarter))) {
      add(concept, "USD", { ...toDate, val: total(concept, first, quarter) * 1e6 });
    }
    for (const [concept, millions] of Object.entries(balancesOf(quarter))) {
      add(concept, "USD", { ...report, val: millions * 1e6 });
    }
    const alone = quarter % 4 === 1 || quarter % 4 === 2 ? reports[quarter - 1] : undefined;
    const span = alone ? { ...report, start: addDays(alone.end, 1) } : toDate;
    const earned = total("NetIncomeLoss", alone ? quarter : first, quarter);
    add("EarningsPerShareDiluted", "USD/shares", { ...span, val: earned / SHARES_IN_MILLIONS });
    add("WeightedAverageNumberOfDilutedSharesOutstanding", "shares", {
      ...span,
      val: SHARES_IN_MILLIONS * 1e6,
    });
  });
  return { facts: { "us-gaap": concepts } };
}

export function sampleFilings(): FilingColumns {
  const newest = reports.toReversed();
  return {
    accessionNumber: newest.map((report) => report.accn),
    form: newest.map((report) => report.form),
    filingDate: newest.map((report) => report.filed),
    reportDate: newest.map((report) => report.end),
    primaryDocument: newest.map(() => null),
  };
}
