import { expect, test } from "vitest";
import { checkFigures } from "../../../src/present/index.ts";
import { startFinance } from "../../support/finance-client.ts";
import { inlineDocument, paragraphs } from "../../support/made-up-documents.ts";
import { filer, year } from "../../support/made-up-filings.ts";
import { filing } from "./bakery-filings.ts";

const [HOME, ABROAD] = ["Shops", "Exports"].map((name) => `StatementBusinessSegmentsAxis=x:${name}Member`);
const [BREAD, CAKES] = ["Bread", "Cakes"].map((name) => `ProductOrServiceAxis=x:${name}Member`);
const [US, CANADA, MEXICO] = ["US", "CA", "MX"].map((code) => `StatementGeographicalAxis=country:${code}`);
const [NON_US, REST] = ["NonUs", "RestOfWorld"].map((name) => `StatementGeographicalAxis=x:${name}Member`);
const sales = (millions, ...on) => ({ concept: "Revenues", span: year(2024), value: millions * 1e6, on });
const line = (concept, millions, ...on) => ({ ...sales(millions, ...on), concept });

function annualReport() {
  const { table, number, page } = inlineDocument();
  return page(
    table([
      ["Net sales", line("x:NetSales", 960)],
      ["Membership and other income", line("OtherIncome", 40)],
      ["Total revenues", sales(1000)],
    ]),
    table([
      ["Walk-in", line("x:WalkIn", 610, HOME), line("x:WalkIn", 300, ABROAD)],
      ["Catering", line("x:Catering", 90, HOME), line("x:Catering", 0, ABROAD)],
      ["Revenue", sales(700, HOME), sales(300, ABROAD), { ...sales(640, HOME), span: year(2023) }],
    ]),
    table([
      ["Bread", sales(450, BREAD, US), sales(200, BREAD, NON_US), sales(650, BREAD)],
      ["Cakes", sales(250, CAKES, US), sales(350, CAKES)],
      ["Total", sales(700, US), sales(300, NON_US)],
    ]),
    table([
      ["Canada", sales(170, ABROAD, CANADA)],
      ["Mexico", sales(110, ABROAD, MEXICO)],
      ["Elsewhere", sales(20, ABROAD, REST)],
    ]),
    paragraphs(
      `Of the shops' sales, $${number(sales(75, HOME, "MajorCustomersAxis=x:EShopMember"))} came from eShop.`,
    ),
  );
}

test("finer breakdowns are listed, each marked as part of what it divides", async () => {
  await using finance = await startFinance({
    filers: [filer("BAKE", [filing("10-K", "2025-02-01", annualReport())])],
  });
  const { rows, notes, result } = await finance.call("get_segments", { ticker: "BAKE" });

  expect(rows.map((row) => [row.axis, row.segment, row.revenue / 1e6, row.overlap])).toEqual([
    ["business", "Shops", 700, null],
    ["business", "Exports", 300, null],
    ["product", "Bread", 650, null],
    ["product", "Cakes", 350, null],
    ["geography", "United States", 700, null],
    ["geography", "Outside the United States", 300, null],
    ["business", "Shops", 640, null],
    ["product", "Shops: eShop", 75, "part of Shops, by channel or customer"],
    ["geography", "Exports: Canada", 170, "part of Exports"],
    ["geography", "Exports: Mexico", 110, "part of Exports"],
    ["geography", "Exports: Elsewhere", 20, "part of Exports"],
    ["geography", "Bread (United States)", 450, "part of Bread"],
    ["geography", "Bread (Outside the United States)", 200, "part of Bread"],
    ["geography", "Cakes (United States)", 250, "part of Cakes"],
    ["product", "Membership and other income", 40, "part of the total, 1,000M"],
    ["business", "Shops: Walk-in", 610, "part of the total for Shops, 700M"],
    ["business", "Shops: Catering", 90, "part of the total for Shops, 700M"],
  ]);
  expect(notes.join("\n")).toMatch(
    /within Exports: the parts add up[^]*within Bread: the parts add up.*within Cakes: the parts do not add up/,
  );
  const verdicts = (answer) =>
    checkFigures(answer, { results: [result], userTexts: [] }).map(
      ({ match, fault }) => match?.from ?? fault,
    );
  for (const [answer, ...expected] of [
    ["Revenue in the United States was $700M. Canada's was $170M.", "tool", "tool"],
    ["Mexico's revenue was $170M.", "this is Exports Canada's"],
    ["Bread revenue in the United States was $450M.", "tool"],
    ["Revenue in the United States was $450M.", "this is Bread United States's"],
    ["Cakes brought in $450M in the U.S.", "this is Bread United States's"],
    ["Bread sold $650M, of which $450M was in the U.S.", "tool", "tool"],
    [
      "| | United States |\n|-|-|\n| Bread | $450M |\n| Cakes | $250M |\n| Total | $700M |",
      "tool",
      "tool",
      "tool",
    ],
    ["Membership income was $40M.", "tool"],
    ["Exports rose to $300M on growth in Canada.", "tool"],
  ])
    expect(verdicts(answer), answer).toEqual(expected);
});
