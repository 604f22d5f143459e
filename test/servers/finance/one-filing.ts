import { startFinance } from "../../support/finance-client.ts";
import { type Figures, filer, type Report, report, year } from "../../support/made-up-filings.ts";

export const [INCOME, BALANCE, CASH] = [
  "get_income_statements",
  "get_balance_sheets",
  "get_cash_flow_statements",
];
export const [FY, END] = [year(2024), "2024-12-31"];
export const OPERATING = "NetCashProvidedByUsedInOperatingActivities";
export const BOTH = "LiabilitiesAndStockholdersEquity";

export type Amounts = Record<string, number>;
export const over = (span: string, amounts: Amounts): Figures =>
  Object.fromEntries(Object.entries(amounts).map(([concept, value]) => [concept, { [span]: value }]));
export const annual = (flows: Amounts, balances: Amounts = {}, document?: string): Report => ({
  ...report("10-K", "2025-02-01", { ...over(FY, flows), ...over(END, balances) }),
  documents: document ? { "report.htm": document } : undefined,
});

export async function ask(tool: string, reports: Report[], input = {}) {
  await using finance = await startFinance({ filers: [filer("ACME", reports)] });
  return await finance.call(tool, { [tool.endsWith("metrics") ? "tickers" : "ticker"]: "ACME", ...input });
}
