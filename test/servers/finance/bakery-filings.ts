import { inlineDocument, paragraphs, type Tag } from "../../support/made-up-documents.ts";
import { type Report, year } from "../../support/made-up-filings.ts";

export const filing = (form: string, filed: string, html: string, more = {}, items?: string): Report => ({
  form,
  filed,
  figures: {},
  items,
  documents: { "report.htm": html, ...more },
});
export const row = (...cells: string[]) =>
  `<tr>${cells.map((cell) => `<td><p>${cell}</p></td>`).join("")}</tr>`;
export const exhibit = (number: string, href: string) =>
  `<table>${row(number, `<a href="${href}">An exhibit</a>`)}</table>`;
export const RISKS = Array.from(
  { length: 400 },
  (_, index) => `Risk number ${index} could harm our bakeries and their ovens.`,
);

function annualReport(): string {
  const { table, page } = inlineDocument();
  const sales = (value: number, on: string[] = [], more: Partial<Tag> = {}): Tag => ({
    concept: "Revenues",
    span: year(2024),
    value,
    on,
    ...more,
  });
  const business = (name: string) => [
    `StatementBusinessSegmentsAxis=x:${name}SegmentMember`,
    "ConsolidationItemsAxis=us-gaap:OperatingSegmentsMember",
  ];
  const product = (name: string) => [`ProductOrServiceAxis=x:${name}Member`];
  const segments = table([
    [
      "Shops &amp; Cafés (1)",
      sales(700, business("Retail")),
      sales(-30, business("Retail"), { concept: "OperatingIncomeLoss" }),
    ],
    ["Wholesale", sales(350, business("Wholesale")), sales(333, business("Wholesale"), { span: year(2023) })],
    [
      "Eliminations",
      sales(50, ["ConsolidationItemsAxis=us-gaap:IntersegmentEliminationMember"], { negated: true }),
    ],
    ["Total baked goods", sales(810, product("Baked"))],
    ["Bread", sales(600, product("Bread"))],
    ["Cakes", sales(210, product("Cakes"))],
    ["Coffee", sales(190, product("Coffee"))],
    ["Revenue", sales(420, ["StatementGeographicalAxis=country:DE"])],
    ["Total", sales(1000)],
    ["Operating income", { concept: "OperatingIncomeLoss", span: year(2024), value: 90 }],
  ]);
  return page(
    `<table>${row("Item 1.", "Business", "3")}${row("Item 1A.", "Risk Factors", "9")}${row("Item 7.", "MD&amp;A", "20")}</table>`,
    paragraphs(
      "PART I",
      "Items 1 and 2. Business and Properties",
      "We bake.",
      "Item 1A of this report lists our risks.",
      "3",
      "Table of Contents",
    ),
    `<table>${row("ITEM&#160;1A.", "RISK FACTORS")}</table>`,
    paragraphs(
      ...RISKS.slice(0, 200),
      "Item 1A",
      ...RISKS.slice(200, 300),
      "Item 1A. Risk Factors (continued)",
      ...RISKS.slice(300),
      "New tariffs on imported flour would raise our costs.",
    ),
    paragraphs("Item 7 — Management’s Discussion and Analysis", "Sales rose."),
    segments,
    paragraphs(
      "Item 7A. Quantitative and Qualitative Disclosures About Market Risk",
      "See the Annual Report, which is incorporated herein by reference.",
    ),
    paragraphs(
      "Item 11. Executive Compensation",
      "Incorporated by reference to our Proxy Statement.",
      "Item 15. Exhibits",
    ),
    exhibit("13", "annual.htm"),
    paragraphs("SIGNATURES", "A. Baker"),
  );
}

const QUARTERLY = paragraphs(
  ...[
    "Item 1. Financial Statements",
    "Item 2. Management's Discussion and Analysis",
    "Item 1. Legal Proceedings",
    "A long notice. ".repeat(30),
  ],
  ...[
    "Item 1. Financial Statements",
    "Unaudited.",
    "Item 2. Management's Discussion and Analysis",
    "A fair quarter.",
    "PART II",
    "Item 1. Legal Proceedings",
    "A miller sued us.",
  ],
);
const INDEXED =
  paragraphs("Who we are", "1", "Our year", "2", "Our ovens", "3", "Our outlook", "4") +
  `<table>${row("Item 1.", "Business")}${row("Overview", "Page 1")}${row("Plant", "3")}${row("Item 7.", "Management's Discussion and Analysis", "2, 4-4")}</table>`;
export const reports = [
  filing("10-K", "2023-02-01", INDEXED),
  filing("10-K", "2024-02-01", paragraphs("Risk Factors", "Yeast was scarce.", "Properties", "One oven.")),
  filing("10-K", "2025-02-01", annualReport(), { "annual.htm": paragraphs("We hedge the price of wheat.") }),
  filing("DEF 14A", "2025-03-20", ""),
  filing(
    "8-K",
    "2025-04-20",
    paragraphs("Item 2.02 Results of Operations and Financial Condition", "We announced results.") +
      exhibit("99.1", "news.htm") +
      exhibit("99.2", "../other/news.htm"),
    { "news.htm": paragraphs("Record sales of rye.") },
    "2.02,9.01",
  ),
  filing("10-Q", "2025-05-01", QUARTERLY),
  filing(
    "8-K",
    "2025-06-01",
    paragraphs("Item 5.02 Departure of Directors", "Our chair retired."),
    {},
    "5.02",
  ),
];
