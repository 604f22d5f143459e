import { describe, expect, test } from "vitest";
import { checkFigures, toChart, toTable } from "../../../src/present/index.ts";
import { startFinance } from "../../support/finance-client.ts";
import { filer, plainFiler, report, year } from "../../support/made-up-filings.ts";

const METRICS = "get_financial_metrics";
const [BEFORE, NOW] = ["2022-10-01/2023-09-30", "2023-10-01/2024-09-30"];
const at = (value: number) => ({ "2024-09-30": value });

const autumn = filer(
  "FALL",
  [
    report("10-K", "2023-11-01", {
      Assets: { "2023-09-30": 700 },
      StockholdersEquity: { "2023-09-30": 300 },
    }),
    report("10-K", "2024-11-01", {
      Revenues: { [BEFORE]: 400, [NOW]: 500 },
      CostOfRevenue: { [NOW]: 350 },
      OperatingIncomeLoss: { [NOW]: 100 },
      InterestExpense: { [NOW]: 8 },
      NetIncomeLoss: { [BEFORE]: -10, [NOW]: 80 },
      NetCashProvidedByUsedInOperatingActivities: { [NOW]: 95 },
      PaymentsToAcquireProductiveAssets: { [NOW]: 25 },
      EarningsPerShareDiluted: { [NOW]: -0.5 },
      Assets: at(900),
      AssetsCurrent: at(300),
      CashAndCashEquivalentsAtCarryingValue: at(50),
      AccountsReceivableNetCurrent: at(40),
      LiabilitiesCurrent: at(200),
      LongTermDebt: at(250),
      StockholdersEquity: at(500),
    }),
  ],
  { cik: 2, name: "Autumn Tools Inc" },
);
const bank = filer(
  "BANK",
  [
    report("10-K", "2025-02-01", {
      RevenuesNetOfInterestExpense: { [year(2024)]: 50 },
      NoninterestIncome: { [year(2024)]: 9 },
    }),
  ],
  { cik: 3 },
);
const foreign = filer(
  "EURO",
  [
    report("20-F", "2025-04-01", {
      "NetIncomeLoss@EUR": { [year(2024)]: 9 },
      "EarningsPerShareDiluted@EUR/shares": { [year(2024)]: 2 },
    }),
  ],
  { cik: 4 },
);
const snapshot = { price: 30, day_change: 0, day_change_percent: 0, time: "2025-03-07T18:00:00Z" };
const closes = { "2022-01-03": 20, "2022-01-04": 21, "2023-12-28": 28, "2023-12-29": 28.8 };
const start = () =>
  startFinance({
    filers: [plainFiler("ACME", 1), autumn, bank, foreign],
    stocks: { ACME: { snapshot, closes } },
  });

describe("metrics", () => {
  test("each follows its formula", async () => {
    await using finance = await start();
    const expected = {
      gross_margin: 0.3,
      operating_margin: 0.2,
      net_margin: 0.16,
      revenue_growth: 0.25,
      earnings_growth: null,
      return_on_equity: 0.2,
      return_on_assets: 0.1,
      debt_to_equity: 0.5,
      current_ratio: 1.5,
      quick_ratio: 0.45,
      interest_coverage: 12.5,
      free_cash_flow: 70,
    };
    const { rows, provenance } = await finance.call(METRICS, {
      tickers: "fall",
      metrics: Object.keys(expected),
    });
    expect(rows[0]).toMatchObject(expected);
    expect(provenance[0].gross_margin.arithmetic).toBe("(500 − 350) / 500");
    expect(provenance[0].return_on_equity.arithmetic).toBe("80 / ((300 + 500) / 2)");
    expect(provenance[0].earnings_growth.missing).toContain("not meaningful");
  });

  test("a comparison notes different fiscal years, currencies and banks", async () => {
    await using finance = await start();
    const { rows, text } = await finance.call(METRICS, {
      tickers: "ACME, Autumn Tools, Inc., bank; euro, acme",
      limit: 1,
    });
    expect(rows.map((row) => row.ticker)).toEqual(["ACME", "FALL", "BANK", "EURO"]);
    expect(text).toContain("ACME in December, FALL in September");
    expect(text).toContain("different currencies (USD, EUR)");
    expect(text).toContain("Current ratio, Free cash flow (BANK FY2024): not meaningful for a bank");
  });

  test("a comparison names every company that it cannot find, and has a limit", async () => {
    await using finance = await start();
    expect(await finance.refusal(METRICS, { tickers: ["ACME", "XX", "YY"] })).toMatch(/"XX"[^]*"YY"/);
    expect(await finance.refusal(METRICS, { tickers: Array(11).fill("ACME") })).toContain("at most 10");
  });

  test("a chart lines up fiscal years by the calendar, not by their names", async () => {
    const revenues = { "2022-02-01/2023-01-31": 5, "2023-02-01/2024-01-31": 6 };
    const winter = filer("SNOW", [report("10-K", "2024-03-01", { Revenues: revenues }, 2024)], { cik: 9 });
    await using finance = await startFinance({ filers: [plainFiler("ACME", 1), winter] });
    const { result } = await finance.call(METRICS, { tickers: ["ACME", "SNOW"], metrics: "revenue" });
    expect(toChart(result)).toMatchObject({
      labels: ["2022", "2023", "2024"],
      series: [{ values: [null, 800, 1000] }, { values: [5, 6, null] }],
    });
    expect(toTable(result).rows.map(([, calendar]) => calendar.text)).toEqual([
      "2024",
      "2023",
      "2023",
      "2022",
    ]);
    const latest = await finance.call(METRICS, { tickers: ["ACME", "SNOW"], metrics: "revenue", limit: 1 });
    expect(toChart(latest.result).labels).toEqual(["ACME FY2024", "SNOW FY2024"]);
  });

  test("a comparison becomes a table, a chart and evidence for the figure check", async () => {
    await using finance = await start();
    const { result } = await finance.call(METRICS, {
      tickers: ["ACME", "FALL"],
      metrics: "Gross Margin, revenue",
    });
    expect(toTable(result)?.rows[0]?.map((cell) => cell.text)).toEqual([
      "ACME",
      "FY2024",
      "2024-12-31",
      "USD",
      "40.00%",
      "$1,000",
    ]);
    expect(toChart(result)).toMatchObject({
      labels: ["FY2023", "FY2024"],
      series: [
        { name: "ACME", values: [37.5, 40] },
        { name: "FALL", values: [null, 30] },
      ],
    });
    const [real, invented] = checkFigures("Autumn's gross margin is 30%, up from 28%.", {
      results: [result],
      userTexts: [],
    });
    expect(real?.match).toMatchObject({
      subject: "FALL",
      line: "Gross margin",
      url: expect.stringContaining("sec.gov"),
    });
    expect(invented?.match).toBeUndefined();
  });
});

describe("P/E", () => {
  const PE = "get_price_to_earnings";

  test("uses the latest quote, or a given price", async () => {
    await using finance = await start();
    expect((await finance.call(PE, { tickers: "ACME" })).rows).toMatchObject([
      { price_to_earnings_ratio: 25, price_time: snapshot.time },
    ]);
    expect((await finance.call(PE, { tickers: "ACME", price: "$18" })).rows[0].price_to_earnings_ratio).toBe(
      15,
    );
    expect(await finance.refusal(PE, { tickers: "ACME,FALL", price: 1 })).toContain("one ticker");
  });

  test.each([
    ["FALL", "not positive"],
    ["EURO", "earnings in EUR"],
  ])("is not meaningful for %s", async (tickers, reason) => {
    await using finance = await start();
    const { rows, text } = await finance.call(PE, { tickers, price: 10 });
    expect(rows[0].price_to_earnings_ratio).toBeNull();
    expect(text).toContain(reason);
  });

  test("between year ends, divides twelve months' income by shares and subtracts no EPS", async () => {
    const [lastQuarter, quarter] = ["2024-01-01/2024-03-31", "2025-01-01/2025-03-31"];
    const reports = [
      report("10-K", "2025-02-01", { NetIncomeLoss: { [year(2024)]: 100 } }),
      report("10-Q", "2025-05-01", {
        NetIncomeLoss: { [lastQuarter]: 20, [quarter]: 40 },
        WeightedAverageNumberOfDilutedSharesOutstanding: { [lastQuarter]: 10, [quarter]: 60 },
      }),
    ];
    await using finance = await startFinance({ filers: [filer("GROW", reports)] });
    const { rows, text } = await finance.call(PE, { tickers: "GROW", price: 50 });
    expect(rows[0]).toMatchObject({ earnings_per_share_diluted: 2, price_to_earnings_ratio: 25 });
    expect(text).toContain("an estimate");
  });
});

describe("return on an investment", () => {
  const ROI = "calculate_investment_return";

  test("is exact in decimals", async () => {
    await using finance = await start();
    const { rows, provenance } = await finance.call(ROI, { cost: 0.1, end_value: 0.2, income: "0.10" });
    expect(rows[0]).toMatchObject({ gain: 0.2, total_return: 2 });
    expect(provenance[0].gain.arithmetic).toBe("0.2 + 0.1 − 0.1");
  });

  test("values a stock at the nearest trading days, and gives the yearly rate", async () => {
    await using finance = await start();
    const { rows } = await finance.call(ROI, {
      cost: "$10,000",
      ticker: "acme",
      start_date: "2022-01-01",
      end_date: "2024-01-01",
    });
    expect(rows[0]).toMatchObject({
      start_date: "2022-01-03",
      end_value: 14400,
      total_return: 0.44,
      annualized_return: 0.2,
    });
  });

  test.each([
    [{ cost: 0, end_value: 1 }, "above 0"],
    [{ cost: -5, end_value: 1 }, "not negative"],
    [{ cost: "1,5", end_value: 1 }, "such as 1250.50"],
    [{ cost: 5 }, "Give end_value"],
  ])("refuses %j", async (input, message) => {
    await using finance = await start();
    expect(await finance.refusal(ROI, input)).toContain(message);
  });
});

test("a portfolio has values, weights and a total, and pays for one quote a stock", async () => {
  await using finance = await start();
  const holdings = [
    { ticker: "acme", shares: 10, cost: 200 },
    { ticker: "$ACME", shares: 5, cost: 200 },
    { ticker: "own", shares: 3000, price: 0.1 },
  ];
  const { rows } = await finance.call("calculate_portfolio", { holdings, cash: 250 });
  expect(rows).toMatchObject([
    { value: 300, weight: 0.3, total_return: 0.5 },
    { value: 150, weight: 0.15, gain: -50 },
    { value: 300, gain: null },
    { ticker: "Cash", weight: 0.25 },
    { ticker: "Total", value: 1000, cost: null },
  ]);
  expect(finance.market.requests).toHaveLength(1);
});

test("every tool is listed with a description and an input schema", async () => {
  await using finance = await start();
  const { tools } = await finance.client.listTools();
  expect(tools).toHaveLength(15);
  for (const tool of tools) {
    expect(tool).toMatchObject({ description: expect.any(String), annotations: { readOnlyHint: true } });
    expect(Object.keys(tool.inputSchema.properties ?? {})).not.toEqual([]);
  }
});
