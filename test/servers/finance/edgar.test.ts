import { describe, expect, test } from "vitest";
import finance from "../../../src/servers/finance/index.ts";
import { startFinance } from "../../support/finance-client.ts";
import { filer, plainFiler, report, year } from "../../support/made-up-filings.ts";

const INCOME = "get_income_statements";
const acme = () => plainFiler("ACME", 1);
const factRequests = ({ edgar }) => edgar.requests.filter(({ path }) => path.includes("companyfacts")).length;

describe("finding a company", () => {
  const filers = [
    plainFiler("PEAR", 1, "Pear Inc."),
    { ...plainFiler("OAK-B", 2, "OAKSHIRE HOLLOWAY INC /DE/"), tickers: ["OAK-B", "OAK-A"] },
    plainFiler("PRH", 3, "Pear Hospitality REIT, Inc."),
    plainFiler("MCG", 4, "McGregor's Café & Co"),
    plainFiler("PRT", 5, "Northern Hospitality Corp"),
  ];

  test.each([
    ["PEAR", [" pear ", "$PEAR", "“Pear, Inc.”", "Pear’s", "NASDAQ: pear", "CIK0000000001"]],
    ["OAK-B", ["oak.b", "OAK/B", "oak b", "oakshire", "Oakshire Holloway"]],
    ["MCG", ["mcgregor’s cafe", "McGregors Café and Company"]],
  ])("%s is found however it is typed", async (ticker, spellings) => {
    await using finance = await startFinance({ filers });
    for (const typed of spellings)
      expect((await finance.call(INCOME, { ticker: typed })).rows[0].ticker, typed).toBe(ticker);
  });

  test("a search lists the exact match first, and a doubt is a question", async () => {
    await using finance = await startFinance({ filers });
    expect((await finance.call("find_company", { query: "pear" })).rows.map((row) => row.ticker)).toEqual([
      "PEAR",
      "PRH",
    ]);
    expect(await finance.refusal(INCOME, { ticker: "hospitality" })).toMatch(
      /could mean .*\(PRH\), .*\(PRT\)/,
    );
    expect(await finance.refusal(INCOME, { ticker: "../PEAR?x=1" })).toContain("lists no company");
    expect(factRequests(finance)).toBe(0);
  });
});

describe("filings", () => {
  const filings = ["8-K", "10-Q", "4", "10-Q/A", "10-K", "10-Q"].map((form, index) => ({
    form,
    filed: `2025-0${9 - index}-01`,
    accn: `0000950170-25-00000${9 - index}`,
  }));

  test("are filtered by form and date, and older pages are fetched only when needed", async () => {
    await using finance = await startFinance({ filers: [{ ...acme(), filings }], pageSize: 2 });
    const list = async (input) => (await finance.call("get_sec_filings", { ticker: "acme", ...input })).rows;
    expect(await list({ filing_type: "10q", limit: 1 })).toMatchObject([
      {
        accession_number: "0000950170-25-000008",
        url: "https://www.sec.gov/Archives/edgar/data/1/000095017025000008/report.htm",
      },
    ]);
    expect(finance.edgar.requests).toHaveLength(2);
    expect(await list({ filing_type: "10-K, Form 10–Q" })).toHaveLength(3);
    expect(await list({ filing_date_gte: "2025-05-01", filing_date_lte: "2025-06-01" })).toHaveLength(2);
    expect(await list({ filing_type: ["S-1"] })).toEqual([]);
  });

  test("a new report in the list displaces the cached statements", async () => {
    const company = acme();
    await using finance = await startFinance({ filers: [company] });
    await finance.call(INCOME, { ticker: "ACME" });
    Object.assign(
      company,
      filer("ACME", [report("10-K", "2026-02-01", { Revenues: { [year(2025)]: 7 } })], { cik: 1 }),
    );
    await finance.call("get_sec_filings", { ticker: "ACME" });
    expect((await finance.call(INCOME, { ticker: "ACME" })).rows[0].revenue).toBe(7);
  });
});

describe("manners", () => {
  const many = (count: number) =>
    Array.from({ length: count }, (_, index) => plainFiler(`T${index}`, index + 1));

  test("simultaneous and repeated askers share one fetch", async () => {
    await using finance = await startFinance({ filers: [acme()] });
    await Promise.all(["acme", "$ACME", "Acme"].map((ticker) => finance.call(INCOME, { ticker })));
    await finance.call("get_financial_metrics", { tickers: "ACME" });
    const paths = finance.edgar.requests.map(({ path }) => path);
    expect([factRequests(finance), paths]).toEqual([1, [...new Set(paths)]]);
  });

  test("a burst stays under the rate that gets an address blocked, even past the cache's size", async () => {
    await using finance = await startFinance({ filers: many(14), settings: { cache_companies: 2 } });
    await Promise.all(many(14).map(({ tickers }) => finance.call(INCOME, { ticker: tickers[0] })));
    expect(finance.edgar.state.blocked).toBe(false);
    await finance.call(INCOME, { ticker: "T0" });
    expect(factRequests(finance)).toBe(15);
  });

  test("no setting allows more than the SEC does", () => {
    expect(finance.settings.safeParse({ requests_per_second: 11 }).success).toBe(false);
  });

  test("once blocked, it stops asking", async () => {
    await using finance = await startFinance({ filers: [acme()] });
    finance.edgar.state.blocked = true;
    expect(await finance.refusal(INCOME, { ticker: "ACME" })).toContain("Wait 10 min");
    expect(await finance.refusal(INCOME, { ticker: "ACME" })).toContain("blocked");
    expect(finance.edgar.requests).toHaveLength(1);
  });
});

describe("failures", () => {
  test.each([undefined, "Café ☕ a@example.com"])(
    "a User-Agent of %s names the variable to set",
    async (agent) => {
      await using finance = await startFinance({ filers: [acme()], env: { EDGAR_USER_AGENT: agent } });
      expect(await finance.refusal(INCOME, { ticker: "ACME" })).toContain("Set EDGAR_USER_AGENT");
    },
  );

  test("a server error is tried once more, and is not cached", async () => {
    await using finance = await startFinance({ filers: [acme()] });
    finance.edgar.state.failures.push(503, 503, 503);
    expect(await finance.refusal(INCOME, { ticker: "ACME" })).toContain("HTTP 503");
    expect((await finance.call(INCOME, { ticker: "ACME" })).rows).toHaveLength(2);
  });

  test.each([
    [undefined, "no financial statements for CIK 1"],
    [Buffer.from("<html>"), "not JSON"],
    [{ facts: 3 }, "unknown form"],
    [{ facts: {} }, "no annual figures"],
  ])("a reply of %j is an error", async (facts, message) => {
    await using finance = await startFinance({ filers: [{ ...acme(), facts }] });
    expect(await finance.refusal(INCOME, { ticker: "ACME" })).toContain(message);
  });
});

describe("the made-up company", () => {
  test("is offered when EDGAR is out of reach, and is labelled", async () => {
    await using finance = await startFinance({ settings: { sample_company: true } });
    await finance.edgar.close();
    expect(await finance.refusal(INCOME, { ticker: "ACME" })).toMatch(
      /could not be reached.*SAMPLE.*made-up/,
    );
    const { rows, text, provenance } = await finance.call(INCOME, { ticker: "sample", period: "quarterly" });
    expect(rows.map((row) => row.revenue / 1e6)).toEqual([371, 315, 297, 281]);
    expect(provenance[0].revenue).toMatchObject({ formula: "year − nine months", url: null });
    expect(text).toContain("none of its figures or filings is real");
    expect((await finance.call("get_sec_filings", { ticker: "Sample Widgets" })).rows).toHaveLength(10);
    const [sheet] = (await finance.call("get_balance_sheets", { ticker: "SAMPLE" })).rows;
    expect(sheet.total_liabilities + sheet.shareholders_equity).toBe(sheet.total_assets);
  });

  test("does not exist by default", async () => {
    await using finance = await startFinance({ filers: [acme()] });
    expect(await finance.refusal(INCOME, { ticker: "SAMPLE" })).toContain("lists no company");
  });
});

test("a word that is one company's name and another's ticker is asked about, and never priced", async () => {
  const filers = [
    plainFiler("P", 1, "Pine Motor Co"),
    plainFiler("PINE", 2, "Pineapple Mills"),
    plainFiler("OAK", 3, "Forward Inc"),
    plainFiler("O", 4, "Oak Motor Co"),
  ];
  await using finance = await startFinance({ filers });
  const tickerOf = async (ticker) => (await finance.call("get_sec_filings", { ticker })).rows[0].ticker;
  for (const tool of ["get_income_statements", "get_current_stock_price"])
    expect(await finance.refusal(tool, { ticker: "Oak" })).toMatch(/could mean .*\(O\) or .*\(OAK\)/);
  expect(finance.market.requests).toEqual([]);
  expect([await tickerOf("OAK"), await tickerOf("oak"), await tickerOf("Pine")]).toEqual([
    "OAK",
    "OAK",
    "PINE",
  ]);
});
