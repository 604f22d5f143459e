import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";

// Recorded replies are not part of the project, so these checks run only where they lie beside it.
const DATA = new URL("../../../../shared/data/", import.meta.url);
const read = (path: string) => readFileSync(new URL(path, DATA));
const json = (path: string) => JSON.parse(read(path).toString());

const TICKERS = ["AAPL", "NVDA", "JPM", "KHC", "WMT", "LPA"];
const [INCOME, BALANCE, CASH] = ["get_income_statements", "get_balance_sheets", "get_cash_flow_statements"];
const OPERATING = "net_cash_flow_from_operations";

describe.runIf(existsSync(DATA))("recorded replies", () => {
  let finance: Awaited<ReturnType<typeof startFinance>>;
  beforeAll(async () => {
    const filers = Object.values<any>(json("edgar/company_tickers.json")).map(
      ({ cik_str: cik, ticker, title }) => {
        const file = `CIK${String(cik).padStart(10, "0")}.json`;
        return {
          cik,
          name: title,
          tickers: [ticker],
          facts: TICKERS.includes(ticker) ? gunzipSync(read(`edgar/${file}.gz`)) : undefined,
          submissions: ticker === "AAPL" ? json(`edgar/submissions-${file}`) : undefined,
        };
      },
    );
    finance = await startFinance({ filers });
  });
  afterAll(() => finance.close());

  async function on(tool: string, ticker: string, end: string, period = "annual") {
    const dates = { report_period_gte: end, report_period_lte: end };
    const { rows, provenance, text } = await finance.call(tool, { ticker, period, ...dates });
    return { row: rows[0], sources: provenance[0], text };
  }
  const all = (tool: string, ticker: string, period: string) =>
    finance.call(tool, { ticker, period, limit: 80 });
  const inputsOf = (source) => source.inputs.map((input) => input.value / 1e6);

  test.each([
    [INCOME, "AAPL", "2023-09-30", { revenue: 383_285 }],
    [INCOME, "AAPL", "2009-09-26", { revenue: 42_905 }],
    [INCOME, "AAPL", "2024-09-28", { revenue: 391_035 }],
    [INCOME, "KHC", "2017-12-30", { revenue: 26_076, net_income: 10_941 }],
    [INCOME, "WMT", "2025-01-31", { revenue: 680_985, net_income: 19_436, consolidated_income: 20_157 }],
    [INCOME, "JPM", "2024-12-31", { revenue: 177_556, gross_profit: null, operating_income: null }],
    [
      BALANCE,
      "AAPL",
      "2025-09-27",
      { total_debt: 98_657, non_current_debt: 78_328, shareholders_equity: 73_733 },
    ],
    [BALANCE, "NVDA", "2024-01-28", { total_debt: 9709, current_debt: 1250 }],
    [BALANCE, "JPM", "2024-12-31", { total_debt: 52_893 + 401_418, current_assets: null }],
    [
      CASH,
      "AAPL",
      "2025-09-27",
      { [OPERATING]: 111_482, capital_expenditure: 12_715, free_cash_flow: 98_767 },
    ],
    [CASH, "JPM", "2024-12-31", { [OPERATING]: -42_012, free_cash_flow: null }],
  ])("%s for %s to %s has, in millions, %j", async (tool, ticker, end, expected) => {
    const { row } = await on(tool, ticker, end);
    for (const [key, millions] of Object.entries(expected))
      expect(row[key], key).toBe(millions && millions * 1e6);
  });

  test("restatements mention the earlier figures", async () => {
    expect((await on(INCOME, "AAPL", "2009-09-26")).text).toContain("restated from 36,537M");
    expect((await on(INCOME, "KHC", "2017-12-30")).text).toMatch(/from 26,232M[^]*from 10,999M/);
  });

  test("derived figures show their parts", async () => {
    const fourth = await on(INCOME, "AAPL", "2024-09-28", "quarterly");
    expect(fourth.row).toMatchObject({ revenue: 94_930e6, earnings_per_share_diluted: null });
    expect(inputsOf(fourth.sources.revenue)).toEqual([391_035, 296_105]);
    const second = await on(CASH, "AAPL", "2025-03-29", "quarterly");
    expect(second.row[OPERATING]).toBe(23_952e6);
    expect(inputsOf(second.sources[OPERATING])).toEqual([53_887, 29_935]);
    expect(inputsOf((await on(BALANCE, "AAPL", "2025-09-27")).sources.total_debt)).toEqual([
      7979, 12_350, 78_328,
    ]);
    expect((await on(BALANCE, "WMT", "2025-01-31")).sources.total_liabilities.formula).toContain(
      "all equity",
    );
  });

  test("NVIDIA's mislabelled half year and proxy rows are passed over", async () => {
    expect((await on(INCOME, "NVDA", "2017-07-30", "quarterly")).row.net_income).toBe(583e6);
    expect(inputsOf((await on(INCOME, "NVDA", "2017-07-30", "ttm")).sources.net_income)).toContain(1091);
    const { provenance } = await all(INCOME, "NVDA", "annual");
    expect(new Set(provenance.map((row) => row.net_income.form))).toEqual(new Set(["10-K"]));
  });

  test("fiscal years are named and measured by their dates", async () => {
    expect((await on(INCOME, "NVDA", "2014-01-26")).row.fiscal_period).toBe("FY2014");
    expect((await on(INCOME, "NVDA", "2025-01-26")).row.fiscal_period).toBe("FY2025");
    expect((await on(INCOME, "AAPL", "2023-09-30")).text).toContain("FY2023 has 53 weeks");
    expect((await on(INCOME, "AAPL", "2022-12-31", "quarterly")).row.period_start).toBe("2022-09-25");
  });

  test("series carry on across a change of concept", async () => {
    for (const ticker of TICKERS) {
      expect((await all(INCOME, ticker, "annual")).rows.map((row) => row.revenue)).not.toContain(null);
    }
    expect((await on(CASH, "NVDA", "2025-01-26")).sources.capital_expenditure.concept).toMatch(
      /ProductiveAssets/,
    );
    expect((await on(CASH, "NVDA", "2011-01-30")).sources.capital_expenditure.concept).toMatch(
      /PropertyPlant/,
    );
  });

  test("earnings per share are on one basis across splits", async () => {
    expect((await on(INCOME, "NVDA", "2024-01-28")).row.earnings_per_share_diluted).toBe(1.19);
    expect((await on(INCOME, "NVDA", "2022-01-30")).sources.earnings_per_share_diluted.arithmetic).toBe(
      "3.85 / 10",
    );
    for (const ticker of ["AAPL", "NVDA", "WMT"]) {
      const counts = (await all(INCOME, ticker, "annual")).rows
        .map((row) => row.weighted_average_shares_diluted)
        .filter(Boolean);
      for (const [index, count] of counts.slice(1).entries())
        expect(Math.abs(count / counts[index] - 1)).toBeLessThan(0.2);
    }
  });

  test("an IFRS filer's loss is the parent's, in dollars", async () => {
    const { row } = await on(INCOME, "LPA", "2024-12-31");
    const millions = [row.revenue, row.consolidated_income, row.net_income].map((value) =>
      (value / 1e6).toFixed(2),
    );
    expect([row.currency, ...millions]).toEqual(["USD", "43.86", "-19.43", "-29.29"]);
  });

  test("Apple's leverage", async () => {
    const { rows } = await finance.call("get_financial_metrics", {
      tickers: "Apple",
      metrics: "debt_to_equity,liabilities_to_equity",
    });
    expect([rows[0].debt_to_equity.toFixed(2), rows[0].liabilities_to_equity.toFixed(2)]).toEqual([
      "1.34",
      "3.87",
    ]);
  });

  test("quarters sum to years, except in the years that were restated alone, which say so", async () => {
    const unequal = new Set<string>();
    let compared = 0;
    for (const ticker of ["AAPL", "NVDA", "JPM", "KHC", "WMT"]) {
      for (const [tool, key] of [
        [INCOME, "revenue"],
        [INCOME, "net_income"],
        [CASH, OPERATING],
      ] as const) {
        if (ticker === "WMT" && tool === CASH) continue; // Its recording has no quarterly cash flows.
        const quarters = await all(tool, ticker, "quarterly");
        for (const year of (await all(tool, ticker, "annual")).rows) {
          const parts = quarters.rows
            .filter((row) => row.fiscal_period.endsWith(year.fiscal_period))
            .map((row) => row[key]);
          if (parts.length < 4 || parts.includes(null)) continue;
          compared++;
          if (Math.abs(parts.reduce((a, b) => a + b) - year[key]) <= 2e6) continue;
          expect(quarters.text).toContain(`the quarters of ${year.fiscal_period} do not add up`);
          unequal.add(`${ticker} ${year.fiscal_period}`);
        }
      }
    }
    expect(compared).toBeGreaterThan(130);
    expect([...unequal]).toEqual(["AAPL FY2016", "KHC FY2016", "WMT FY2012", "WMT FY2011", "WMT FY2010"]);
  });

  test.each(TICKERS)("every balance sheet of %s balances", async (ticker) => {
    for (const period of ticker === "LPA" ? ["annual"] : ["annual", "quarterly"]) {
      for (const row of (await all(BALANCE, ticker, period)).rows) {
        const claims =
          row.total_liabilities +
          row.shareholders_equity +
          row.non_controlling_interests +
          row.temporary_equity;
        expect(claims, row.report_period).toBe(row.total_assets);
      }
    }
  });

  test("names, filings and the vendor's replies are read as recorded", async () => {
    for (const [query, ticker] of Object.entries({
      "brk.b": "BRK-B",
      $AAPL: "AAPL",
      "JP Morgan": "JPM",
      "coca-cola": "KO",
    })) {
      expect((await finance.call("find_company", { query })).rows[0].ticker).toBe(ticker);
    }
    const [vendors] = json("financial-datasets/recorded/filings.json").filings;
    const { rows } = await finance.call("get_sec_filings", { ticker: "AAPL", filing_type: "10-K", limit: 1 });
    expect(rows).toMatchObject([{ accession_number: vendors.accession_number, url: vendors.url }]);

    const replay = async (file: string, tool: string) => {
      finance.market.state.scripted.push({
        status: 200,
        body: json(`financial-datasets/recorded/${file}.json`),
      });
      return (await finance.call(tool, { ticker: "AAPL" })).rows;
    };
    expect(await replay("prices-snapshot", "get_current_stock_price")).toMatchObject([
      { day_change_percent: 0.67 },
    ]);
    expect(await replay("prices", "get_historical_stock_prices")).toHaveLength(8);
    expect(await replay("news", "get_company_news")).toMatchObject([{ date: "2026-09-14T17:24:09+00:00" }]);
  });
});
