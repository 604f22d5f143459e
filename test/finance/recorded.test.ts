import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startFinanceTeam } from "./finance-team.ts";

// Recorded replies are not part of the project, so this runs only where they lie beside it.
const DATA = new URL("../../../shared/data/edgar/", import.meta.url);

const recorded = (ticker, cik, name) => ({
  cik,
  name,
  tickers: [ticker],
  facts: gunzipSync(readFileSync(new URL(`CIK${String(cik).padStart(10, "0")}.json.gz`, DATA))),
});

test.runIf(existsSync(DATA))("real filings, at the largest sizes, fit what Slack accepts", async () => {
  const team = await startFinanceTeam({
    filers: [recorded("AAPL", 320193, "Apple Inc."), recorded("NVDA", 1045810, "NVIDIA CORP")],
  });
  for (const [command, shown] of [
    [
      "get_financial_metrics tickers=Apple,NVIDIA period=quarterly limit=8",
      /Fiscal years end at different times/,
    ],
    ["get_income_statements ticker=AAPL period=quarterly limit=80", /\$94\.93B\*[^]*first 20 of \d+ columns/],
  ] as const) {
    const question = await team.ask(`run finance.${command}`);
    await team.said(question, shown);
    expect(await team.answerTo("sources", { under: question })).toContain("AAPL 10-K filed");
  }
});
