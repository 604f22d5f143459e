import { describe, expect, test } from "vitest";
import { report, year } from "../../support/made-up-filings.ts";
import { annual, ask, FY, INCOME, over } from "./one-filing.ts";

test("recast revenue is not set against the old costs", async () => {
  const { rows, notes } = await ask(INCOME, [
    annual({ Revenues: 1200, CostOfRevenue: 900 }),
    report("10-K", "2026-02-01", over(FY, { Revenues: 1000 })),
  ]);
  expect(rows[0]).toMatchObject({ revenue: 1000, cost_of_revenue: null, gross_profit: null });
  expect(notes.join()).toContain("same basis");
});

describe("after a business is sold", () => {
  const firstQuarter = (number: number) => `${number}-01-01/${number}-03-31`;
  const revenues = (form: string, filed: string, Revenues: Record<string, number>) =>
    report(form, filed, { Revenues });
  const before = [
    revenues("10-Q", "2023-05-01", { [firstQuarter(2023)]: 240 }),
    revenues("10-K", "2024-02-01", { [year(2022)]: 900, [year(2023)]: 1000 }),
  ];
  const recast = revenues("10-K", "2025-02-01", { [year(2023)]: 500, [FY]: 550 });
  const quarter = (last: number, now: number) =>
    revenues("10-Q", "2024-05-01", { [firstQuarter(2023)]: last, [firstQuarter(2024)]: now });
  const trailing = { period: "ttm", report_period_lte: "2024-03-31" };

  test("growth is not taken across the two bases", async () => {
    const input = { metrics: "revenue_growth" };
    const { rows, text } = await ask("get_financial_metrics", [...before, recast], input);
    expect(rows.map((row) => row.revenue_growth)).toEqual([0.1, null, null]);
    expect(text).toContain("FY2023 was recast, and FY2022 was not");
  });

  test("twelve months are on one basis, or say that they may not be", async () => {
    expect((await ask(INCOME, [...before, quarter(240, 260), recast], trailing)).rows[0].revenue).toBe(1020);
    expect((await ask(INCOME, [...before, quarter(120, 130), recast], trailing)).rows[0].revenue).toBe(510);
    expect((await ask(INCOME, [...before, quarter(120, 130)], trailing)).text).toContain("may mix two bases");
  });
});

test("a shell's filings are not mixed with its target's, but a restatement is no merger", async () => {
  const early = [
    report("10-K", "2023-03-01", over(year(2022), { NetIncomeLoss: -1 })),
    report("10-K", "2024-03-01", {
      ...over(year(2023), { NetIncomeLoss: 4, InterestExpense: 3 }),
      ...over("2023-12-31", { Assets: 300 }),
    }),
    report("10-Q", "2024-11-01", over("2024-01-01/2024-09-30", { NetIncomeLoss: 3 })),
  ];
  const later = (assets: number) =>
    report("10-K", "2025-03-01", {
      NetIncomeLoss: { [year(2023)]: -90, [FY]: -70 },
      Assets: { "2023-12-31": assets },
    });
  const merged = await ask(INCOME, [...early, later(2000)]);
  expect(merged.rows).toMatchObject([{ net_income: -70 }, { net_income: -90, interest_expense: null }]);
  expect(merged.notes.join()).toContain("reverse merger");
  await expect(ask(INCOME, [...early, later(2000)], { period: "quarterly" })).rejects.toThrow("no quarterly");
  expect((await ask(INCOME, [...early, later(300)])).rows).toHaveLength(3);
});

describe("splits", () => {
  const yearly = (number: number, perYear: Record<number, [eps: number, shares: number]>, more = {}) => {
    const pick = (index: number) =>
      Object.fromEntries(Object.entries(perYear).map(([each, pair]) => [year(Number(each)), pair[index]!]));
    const figures = {
      Revenues: { [year(number)]: 1 },
      EarningsPerShareDiluted: pick(0),
      WeightedAverageNumberOfDilutedSharesOutstanding: pick(1),
      ...more,
    };
    return report("10-K", `${number + 1}-02-01`, figures);
  };
  const before = [yearly(2022, { 2022: [3.85, 100] }), yearly(2023, { 2022: [3.85, 100], 2023: [12, 100] })];

  test.each([
    [10, [2, 1.2, 0.385]],
    [1.5, [2, 8, 2.566667]],
    [1 / 8, [2, 96, 30.8]],
  ])("years never reported again are adjusted by a ratio of %d", async (ratio, expected) => {
    const after = yearly(2024, { 2023: [12 / ratio, 100 * ratio], 2024: [2, 100 * ratio] });
    const { rows, provenance, text } = await ask(INCOME, [...before, after]);
    expect(rows.map((row) => row.earnings_per_share_diluted)).toEqual(expected);
    expect(provenance[2].earnings_per_share_diluted.inputs[0].value).toBe(3.85);
    expect(text).toContain("adjusted for a later stock split");
    expect(text).not.toContain("restated");
  });

  test("a corrected share count is no split", async () => {
    const { rows } = await ask(INCOME, [
      ...before,
      yearly(2024, { 2023: [12, 100_000], 2024: [2, 100_000] }),
    ]);
    expect(rows.map((row) => row.earnings_per_share_diluted)).toEqual([2, 12, 3.85]);
  });

  test("a count filed in thousands is left out", async () => {
    const { rows, text } = await ask(INCOME, [
      yearly(2024, { 2024: [2, 50] }, { NetIncomeLoss: { [FY]: 100_000 } }),
    ]);
    expect(rows[0]).toMatchObject({ earnings_per_share_diluted: 2, weighted_average_shares_diluted: null });
    expect(text).toContain("wrong scale");
  });

  test("a split that is only declared is marked", async () => {
    const declared = { StockholdersEquityNoteStockSplitConversionRatio1: { "2024-06-10": 4 } };
    const { rows, notes } = await ask(INCOME, [...before, yearly(2024, { 2024: [2, 400] }, declared)]);
    expect(rows.map((row) => row.earnings_per_share_diluted)).toEqual([2, 12, 3.85]);
    expect(notes.join()).toMatch(/\(ACME FY2023, ACME FY2022\): not adjusted for a stock split.*4-for-1/);
  });
});

test("an input's restatement is not told as the figure's own", async () => {
  const { provenance } = await ask(INCOME, [
    annual({ Revenues: 1200, CostOfRevenue: 900 }),
    report("10-K", "2026-02-01", over(FY, { Revenues: 1100, CostOfRevenue: 900 })),
  ]);
  expect(provenance[0].gross_profit.notes[0]).toMatch(/^restated: an input went from 1,200/);
});
