import { expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { filer, report, year } from "../../support/made-up-filings.ts";
import { END, FY, over } from "./one-filing.ts";

test("metrics give EBITDA, net debt, value, yield, changes and compound growth", async () => {
  const figures = {
    ...over(FY, {
      OperatingIncomeLoss: 200,
      DepreciationDepletionAndAmortization: 50,
      CommonStockDividendsPerShareDeclared: 2,
    }),
    ...over(END, {
      Assets: 900,
      DebtCurrent: 20,
      LongTermDebtNoncurrent: 100,
      CashAndCashEquivalentsAtCarryingValue: 45,
    }),
    Revenues: { [year(2022)]: 1000, [year(2023)]: 1100, [FY]: 1210 },
    GrossProfit: { [year(2023)]: 440, [FY]: 605 },
    EntityCommonStockSharesOutstanding: { "2025-01-25": 70 },
  };
  await using finance = await startFinance({
    filers: [filer("ACME", [report("10-K", "2025-02-01", figures)])],
    env: { FINANCIAL_DATASETS_API_KEY: undefined },
  });
  const input = {
    tickers: "ACME",
    years: 2,
    metrics:
      "EBITDA, net debt, market_value, dividend_yield, revenue_change, gross_profit_growth, gross_margin_change, revenue_cagr",
  };
  const { rows } = await finance.call("get_financial_metrics", { ...input, price: 50 });
  expect(rows[0]).toMatchObject({
    ebitda: 250,
    net_debt: 75,
    market_value: 3500,
    dividend_yield: 0.04,
    revenue_change: 110,
    gross_profit_growth: 0.375,
    gross_margin_change: 0.1,
    revenue_cagr: 0.1,
  });
  expect(rows[1]).toMatchObject({ market_value: null, revenue_cagr: null });
  const unpriced = await finance.call("get_financial_metrics", input);
  expect(unpriced.rows[0]).toMatchObject({ ebitda: 250, market_value: null });
  expect(unpriced.notes.join()).toContain("FINANCIAL_DATASETS_API_KEY");
  expect(
    await finance.refusal("get_financial_metrics", { tickers: "ACME", metrics: "charm_growth" }),
  ).toContain('no metric "charm_growth"');
});

test("the yield takes twelve months' dividends, across the turn of a year", async () => {
  const paid = (span: string, each: number) =>
    over(span, { Revenues: 1, CommonStockDividendsPerShareDeclared: each });
  const reports = [
    report("10-Q", "2024-05-01", paid("2024-01-01/2024-03-31", 0.5)),
    report("10-K", "2025-02-01", paid(FY, 2)),
    report("10-Q", "2025-05-01", paid("2025-01-01/2025-03-31", 1)),
  ];
  await using finance = await startFinance({ filers: [filer("ACME", reports)] });
  const { rows } = await finance.call("get_financial_metrics", {
    tickers: "ACME",
    metrics: "dividend_yield",
    price: 50,
  });
  expect(rows[0].dividend_yield).toBe(0.05);
});
