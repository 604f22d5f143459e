import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { filer } from "../../support/made-up-filings.ts";
import { filerOf, hasRecordings, recorded } from "./recorded-filings.ts";

const REPORTS = [
  "aapl-10-k-2024-11-01",
  "ko-10-k-2025-02-20",
  "nvda-10-k-2025-02-26",
  "tsla-10-k-2025-01-30",
  "v-10-k-2024-11-13",
  "wmt-10-k-2025-03-14",
  "wfc-10-k-2025-02-25",
  "pg-10-q-2025-04-24",
  "xom-10-q-2025-08-04",
];
const HISTORIES = { MCD: 63908, KOH: 21344, GE: 40545, BKNG: 1075531, LLY: 59478 };
const ITEMS = "1 1A 1B 1C 2 3 4 5 6 7 7A 8 9 9A 9B 9C 10 11 12 13 14 15 16".split(" ");
const LINES = [
  "revenue",
  "operating_income",
  "net_income",
  "total_assets",
  "total_debt",
  "shareholders_equity",
  "net_cash_flow_from_operations",
  "capital_expenditure",
  "depreciation_and_amortization",
];

describe.runIf(hasRecordings)("recorded filings", () => {
  let finance: Awaited<ReturnType<typeof startFinance>>;
  beforeAll(async () => {
    const documents = {
      "report.htm": recorded("filings/bke-8-k.html"),
      "bke20241122-8kexhibit.htm": recorded("filings/bke-8-k-ex99.1.html"),
    };
    const histories = Object.entries(HISTORIES).map(([ticker, cik]) => ({
      cik,
      name: ticker,
      tickers: [ticker],
      facts: recorded(`more/CIK${String(cik).padStart(10, "0")}.json`),
    }));
    const release = filer("BKE", [{ form: "8-K", filed: "2024-11-22", figures: {}, documents }]);
    finance = await startFinance({
      filers: [...REPORTS.map((name, index) => filerOf(name, index + 1)), ...histories, release],
    });
  });
  afterAll(() => finance.close());

  test.each([
    ["MCD", 2024, { total_debt: 38_424 }],
    ["MCD", 2025, { total_debt: 39_973 }],
    ["KOH", 2018, { total_debt: 44_214 }],
    ["GE", 2015, { cost_of_revenue: 82_693, gross_profit: 34_693 }],
    ["GE", 2017, { revenue: 99_279, gross_profit: null }],
    ["GE", 2024, { depreciation_and_amortization: 834 + 350 }],
    ["BKNG", 2024, { net_income: 5882 }],
    ["LLY", 2024, { capital_expenditure: 5058, free_cash_flow: 3760 }],
  ])("%s in %d has, in millions, %j", async (tickers, year, expected) => {
    const { rows } = await finance.call("get_financial_metrics", {
      tickers,
      metrics: Object.keys(expected),
      limit: 1,
      report_period_lte: `${year}-12-31`,
    });
    for (const [key, millions] of Object.entries(expected))
      expect(rows[0][key], key).toBe(millions && millions * 1e6);
  });

  test.each([
    [
      "AAPL",
      6.08,
      [391_035, 123_216, 93_736, 364_980, 9967 + 10_912 + 85_750, 56_950, 118_254, 9447, 11_445],
    ],
    ["KO", 2.46, [47_061, 9992, 10_631, 100_549, 1499 + 648 + 42_375, 24_856, 6805, 2064, 1075]],
    ["NVDA", 2.94, [130_497, 81_453, 72_880, 111_601, 8463, 79_327, 64_089, 3236, 1864]],
    ["TSLA", 2.04, [97_690, 7076, 7091, 122_070, 2456 + 5757, 72_913, 14_923, 11_339, 5368]],
    ["V", 9.73, [35_926, 23_595, 19_743, 94_511, 20_836, 39_137, 19_950, 1257, 1034]],
    ["WMT", 2.41, [680_985, 29_348, 19_436, 260_823, 3068 + 2598 + 33_401, 91_013, 36_443, 23_783, 12_973]],
  ])("%s's statements equal the printed ones", async (tickers, eps, millions) => {
    const { rows } = await finance.call("get_financial_metrics", {
      tickers,
      metrics: [...LINES, "earnings_per_share_diluted"],
      limit: 1,
    });
    expect([rows[0].earnings_per_share_diluted, LINES.map((key) => rows[0][key] / 1e6)]).toEqual([
      eps,
      millions,
    ]);
  });

  test.each([
    ["AAPL", "annual", "iPhone", { business: 391_035, product: 391_035, geography: 391_035 }],
    ["KO", "annual", "Asia Pacific", { business: 47_061, product: 47_061, geography: 47_061 }],
    ["NVDA", "annual", "Compute & Networking", { business: 130_497, product: 130_497, geography: 130_497 }],
    ["TSLA", "annual", "Automotive leasing", { business: 97_690, product: 97_690, geography: 97_690 }],
    ["V", "annual", "Client incentives", { product: 35_926, geography: 35_926 }],
    ["WMT", "annual", "Walmart International: Canada", { business: 674_538, geography: 680_985 }],
    ["PG", "quarterly", "Fabric & Home Care", { business: 19_776 }],
    ["XOM", "quarterly", "Upstream: United States", { business: 81_506, product: 81_506 }],
  ])("%s's segments add up to its totals", async (ticker, period, name, totals) => {
    const { rows } = await finance.call("get_segments", { ticker, period, limit: 1 });
    expect(rows.map(({ segment }) => segment)).toContain(name);
    for (const [axis, total] of Object.entries(totals)) {
      const parts = rows.filter((row) => row.axis === axis && !row.overlap);
      expect(
        parts.reduce((sum, { revenue }) => sum + revenue / 1e6, 0),
        axis,
      ).toBe(total);
    }
  });

  test.each([
    ["AAPL", /“Total net sales”, 391,035M.*123,216M.*162,044M.*31,370M is deducted.*7,458M is deducted/],
    ["TSLA", /“Total revenues”, 97,690M/],
    ["WMT", /“Net sales”, 674,538M.*narrower than “Total revenues”, 680,985M.*U.S. had .* 465,009M/],
  ])("%s's segments are set against its printed totals", async (ticker, note) => {
    expect((await finance.call("get_segments", { ticker, limit: 1 })).notes[0]).toMatch(note);
  });

  test.each(["AAPL", "KO", "NVDA", "TSLA", "V", "WMT", "WFC"])(
    "every item of %s is found, and holds no other",
    async (ticker) => {
      for (const section of ITEMS) {
        const { text } = (await finance.call("get_filing_section", { ticker, section })).result
          .structuredContent;
        expect(text.match(/^item \d+[A-C]?\./gim)?.map((each) => each.toUpperCase())).toEqual([
          `ITEM ${section}.`,
        ]);
        if (["1", "1A", "7"].includes(section) && ticker !== "WFC") expect(text.length).toBeGreaterThan(9000);
        if (section === "16") expect(text.length).toBeLessThan(60);
      }
    },
  );

  test("a bank's items point to its annual report, an 8-K brings its release, and passages are found", async () => {
    const pointer = await finance.call("get_filing_section", { ticker: "WFC", section: "MD&A" });
    expect(pointer.notes[0]).toMatch(/incorporated by reference.*wfc-20241231_d2.htm$/);
    const later = await finance.call("get_filing_section", { ticker: "NVDA", section: "8" });
    expect(later.notes[0]).toContain("printed under Item 15");
    const release = await finance.call("get_filing_section", { ticker: "BKE", filing_type: "8-K" });
    expect(release.text).toMatch(/ITEM 2.02[^]*\[Exhibit 99.1\][^]*net income/i);
    const found = await finance.call("find_in_filings", {
      ticker: "NVDA",
      query: "export controls on China",
    });
    expect(found.rows[0].passage).toMatch(/export controls/);
  });
});
