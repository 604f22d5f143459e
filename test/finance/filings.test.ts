import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";
import { startFinance } from "../support/finance-client.ts";
import { inlineDocument, paragraphs } from "../support/made-up-documents.ts";
import { filer, year } from "../support/made-up-filings.ts";
import { startFinanceTeam } from "./finance-team.ts";

function bakery() {
  const { table, page } = inlineDocument();
  const sales = (value: number, ...on: string[]) => ({ concept: "Revenues", span: year(2024), value, on });
  const html = page(
    paragraphs(
      "Item 1A. Risk Factors",
      "Tariffs on flour could hurt us. &lt;!channel&gt;",
      "Item 8. Financial Statements",
    ),
    table([
      ["Bread", sales(612e6, "ProductOrServiceAxis=x:BreadMember")],
      ["Cakes", sales(388e6, "ProductOrServiceAxis=x:CakesMember")],
      ["Total", sales(1000e6)],
    ]),
  );
  return filer("BAKE", [
    { form: "10-K", filed: "2025-02-01", figures: {}, documents: { "report.htm": html } },
  ]);
}

test("typed commands show segments with their sources, a section's text, and passages", async () => {
  const team = await startFinanceTeam({ filers: [bakery()] });
  const segments = await team.ask("run finance.get_segments ticker=BAKE");
  await team.said(segments, /Bread[^]*\$612/);
  expect(await team.answerTo("sources", { under: segments })).toContain("10-K filed 2025-02-01");
  for (const command of [
    "get_filing_section ticker=BAKE section=1A",
    "find_in_filings ticker=BAKE query=tariff",
  ]) {
    const answer = await team.answerTo(`run finance.${command}`);
    expect(answer).toContain("Tariffs on flour could hurt us.");
  }
});

test("the figure check knows a segment's revenue and a section's words", async () => {
  await using finance = await startFinance({ filers: [bakery()] });
  const calls = [
    finance.call("get_segments", { ticker: "BAKE" }),
    finance.call("get_filing_section", { ticker: "BAKE", section: "1A" }),
  ];
  const results = (await Promise.all(calls)).map(({ result }) => result);
  const passes = (answer: string) =>
    checkFigures(answer, { results, userTexts: [] }).map(({ match }) => Boolean(match));
  expect(passes("BAKE's revenue from Bread was $612M in FY2024. Revenue from Cakes was $612M.")).toEqual([
    true,
    false,
  ]);
  expect(
    passes('BAKE says "tariffs on flour could hurt us". It also says "tariffs on flour will ruin us".'),
  ).toEqual([true, false]);
});
