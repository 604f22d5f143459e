import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";
import { call, say } from "../support/gemini-stand-in.ts";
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

test("segments, a section and passages are shown, and `sources` names their filing", async () => {
  const script = [
    call("finance.find_in_filings", { ticker: "BAKE", query: "tariff" }),
    say('BAKE says "tariffs on flour could hurt us".'),
  ];
  const team = await startFinanceTeam({ filers: [bakery()], script });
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
  const question = await team.ask("What does it say about tariffs?");
  await team.said(question, /1 quotation checked/);
  expect(await team.answerTo("sources", { under: question })).toMatch(/hurt us.*10-K filed 2025-02-01/);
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

test("a question of how many finds the count, though other passages say the word more often", async () => {
  const filler = "Our employees like our employees, and many employees say so. ".repeat(16);
  const text = paragraphs(
    "Item 1. Business",
    filler,
    "At the end of 2024 we had 4,200 full-time employees.".padEnd(900, " Bread."),
  );
  const documents = { "report.htm": inlineDocument().page(text) };
  await using finance = await startFinance({
    filers: [filer("BAKE", [{ form: "10-K", filed: "2025-02-01", figures: {}, documents }])],
  });
  const { rows } = await finance.call("find_in_filings", { ticker: "BAKE", query: "How many employees?" });
  expect(rows.map(({ passage }) => passage.includes("4,200"))).toEqual([true, false]);
});
