import { expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { startFinancialDatasets } from "../../support/financial-datasets-stand-in.ts";
import { plainFiler } from "../../support/made-up-filings.ts";

const [PRICE, HISTORY, NEWS] = ["get_current_stock_price", "get_historical_stock_prices", "get_company_news"];
const snapshot = { price: 36.5, day_change: -2.1, day_change_percent: -5.44, time: "2025-03-07T18:52:33Z" };
const closes = {
  "2025-03-03": 40,
  "2025-03-04": 41,
  "2025-03-05": 39,
  "2025-03-06": 38.6,
  "2025-03-07": 36.5,
};
const news = [1, 2, 3].map((day) => ({
  title: `Made-up story ${day}`,
  date: `2025-03-0${day}T09:00:00+00:00`,
  source: "Example Wire",
  url: `https://example.com/${day}`,
}));
const week = { ticker: "OAK.B", start_date: "2025-03-01", end_date: "2025-03-08" };

const start = (options = {}) =>
  startFinance({
    filers: [plainFiler("OAK-B", 1, "Oakshire Inc")],
    stocks: { "OAK.B": { snapshot, closes, news }, FUND: { snapshot } },
    pageSize: 2,
    ...options,
  });

test("a quote has the day's change and its time, by name or for a fund the SEC does not list", async () => {
  await using finance = await start();
  const { rows, text } = await finance.call(PRICE, { ticker: "oakshire" });
  expect(rows).toEqual([{ ticker: "OAK-B", currency: "USD", ...snapshot }]);
  expect(text).toContain("36.50 | -2.10 | -5.44% | 2025-03-07T18:52:33Z");
  expect((await finance.call(PRICE, { ticker: "$fund" })).rows[0].price).toBe(36.5);
});

test("prices follow every page, and news only as many as it needs", async () => {
  await using finance = await start();
  const { rows, text } = await finance.call(HISTORY, week);
  expect(rows.map((row) => row.close)).toEqual(Object.values(closes));
  expect(text).toContain("is -8.75%");
  expect((await finance.call(NEWS, { ticker: "oak.b", limit: 2 })).rows).toMatchObject(news.slice(0, 2));
  expect(finance.market.requests).toHaveLength(4);
});

test("without a key, prices say what to set and statements still work", async () => {
  await using finance = await start({ env: { FINANCIAL_DATASETS_API_KEY: "" } });
  for (const tool of [PRICE, HISTORY, NEWS]) {
    expect(await finance.refusal(tool, { ticker: "OAK.B" })).toContain("Set FINANCIAL_DATASETS_API_KEY");
  }
  expect(await finance.refusal("get_price_to_earnings", { tickers: "OAK.B" })).toContain(
    "give the price yourself",
  );
  expect((await finance.call("get_income_statements", { ticker: "OAK.B" })).rows).toHaveLength(2);
  expect(finance.market.requests).toEqual([]);
});

test("a wrong key is named but not shown", async () => {
  await using finance = await start({ env: { FINANCIAL_DATASETS_API_KEY: "wrong-key" } });
  expect(await finance.refusal(PRICE, { ticker: "FUND" })).toContain("Check FINANCIAL_DATASETS_API_KEY");
  finance.market.state.scripted.push({ status: 401, body: { message: "wrong-key is not valid" } });
  expect(await finance.refusal(PRICE, { ticker: "FUND" })).not.toContain("wrong-key");
});

test("credit that runs out on a later page is an error, not a shorter series", async () => {
  await using finance = await start();
  finance.market.state.credits = 1;
  expect(await finance.refusal(HISTORY, week)).toMatch(/402: Insufficient credits.*Add credit/);
  expect(finance.market.requests).toHaveLength(2);
});

test("a 429 is waited out, unless the wait is long", async () => {
  await using finance = await start();
  const slowDown = (seconds: string) => ({ status: 429, headers: { "retry-after": seconds } });
  finance.market.state.scripted.push(slowDown("0"), slowDown("0"));
  expect((await finance.call(PRICE, { ticker: "FUND" })).rows).toHaveLength(1);
  finance.market.state.scripted.push(slowDown("600"));
  expect(await finance.refusal(PRICE, { ticker: "FUND" })).toContain("limiting the rate");
});

test("the key follows a redirect or a next page only within the vendor's origin", async () => {
  await using finance = await start();
  await using other = await startFinancialDatasets({});
  const { scripted } = finance.market.state;
  scripted.push({ status: 307, headers: { location: "/prices/snapshot?ticker=FUND" } });
  expect((await finance.call(PRICE, { ticker: "FUND" })).rows).toHaveLength(1);
  scripted.push({ status: 307, headers: { location: `${other.url}/prices` } });
  expect(await finance.refusal(HISTORY, week)).toContain("another site");
  scripted.push({ status: 200, body: { prices: [], next_page_url: `${other.url}/prices` } });
  expect(await finance.refusal(HISTORY, week)).toContain("another site");
  expect(other.requests).toEqual([]);
});

test.each([
  [{ ticker: "NOPE" }, "Invalid TICKER"],
  [{ ticker: "FUND&interval=year" }, "lists no company"],
  [{ start_date: "2025-03-01", end_date: "2025-03-02" }, "include a trading day"],
  [{ start_date: "2001-01-01" }, 'interval "week"'],
])("prices for %j are refused with the cause", async (input, message) => {
  await using finance = await start();
  expect(await finance.refusal(HISTORY, { ...week, ...input })).toContain(message);
});

test("an empty or strange reply is an error", async () => {
  await using finance = await start();
  finance.market.state.scripted.push({ status: 200, body: { snapshot: {} } }, { status: 200, body: {} });
  expect(await finance.refusal(PRICE, { ticker: "FUND" })).toContain("no price for FUND");
  expect(await finance.refusal(NEWS, { ticker: "FUND" })).toContain("unknown form");
});
