import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseDocument } from "yaml";
import { call, say } from "../support/gemini-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";
import { startFinanceTeam } from "./finance-team.ts";
import { startVendor, VENDOR_KEY } from "./vendor-stand-in.ts";

/** Starts an example as it stands, but for the one address that must be a stand-in's. */
async function run(team, example, path, url) {
  const config = parseDocument(readFileSync(inRepository(`examples/${example}/countersign.yml`), "utf8"));
  config.setIn(["toolsets", ...path], url);
  writeFileSync(team.file, String(config));
  await team.addBot();
}

test("the adviser answers from filings, and with EDGAR down says so and offers a made-up company", async () => {
  const team = await startFinanceTeam({
    bots: 0,
    script: [
      call("finance.get_income_statements", { ticker: "Pear" }),
      say("Revenue was $371.5B in FY2024."),
    ],
  });
  await run(team, "financial-adviser", ["finance", "settings", "financial_datasets_url"], team.market.url);
  expect(await team.answerTo("How is Pear doing?")).toMatch(
    /1 figure checked and matched[^]*Revenue\t\$371\.50B/,
  );

  await team.edgar.close();
  expect(await team.answerTo("run finance.get_income_statements ticker=PLUM")).toMatch(
    /could not be reached.*SAMPLE/,
  );
  expect(await team.answerTo("run finance.get_income_statements ticker=SAMPLE")).toMatch(
    /Revenue\t[^]*is a made-up company/,
  );
});

test("on the vendor's server it sees only the listed tools, and its figures are drawn and checked", async () => {
  const income_statements = [
    { ticker: "PEAR", report_period: "2024-12-31", revenue: 371_500_000_000 },
    { ticker: "PEAR", report_period: "2023-12-31", revenue: 349_580_000_000 },
  ];
  const url = await startVendor({
    get_income_statement: [{ type: "text", text: JSON.stringify({ income_statements }) }],
  });
  const team = await startTeam({
    bots: 0,
    env: { FINANCIAL_DATASETS_API_KEY: VENDOR_KEY },
    script: [
      call("vendor.get_income_statement", { ticker: "PEAR" }),
      say("Revenue was $371.5B, up from $340.2B.\n[table: vendor__get_income_statement]"),
    ],
  });
  await run(team, "financial-adviser-vendor", ["vendor", "url"], url);
  expect(await team.answerTo("How is Pear doing?")).toMatch(
    /\$371\.5B, up from \$340\.2B \(⚠️ unverified\)[^]*PEAR\t2024-12-31\t371500000000/,
  );
  expect(await team.answerTo("run vendor.screen_stocks ticker=PEAR")).toContain("There is no tool");
});
