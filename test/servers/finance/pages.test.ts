import { expect, test } from "vitest";
import { parseDocument } from "../../../src/servers/finance/filings/document.ts";
import { withoutPageFurniture } from "../../../src/servers/finance/filings/page-furniture.ts";
import { paginate } from "../../../src/servers/finance/filings/pages.ts";
import { paragraphs } from "../../support/made-up-documents.ts";

const row = (...cells: string[]) => ({ text: cells.join(" | "), cells, table: 1 });

test("a table that runs on to another page has its caption and its years again", () => {
  const rows = Array.from({ length: 30 }, (_, at) => row(`Shop ${at}`, `$${at + 10}`, `$${at + 5}`));
  const blocks = [
    { text: "Sales were as follows (in millions):" },
    row("2025", "2024"),
    row("Europe:"),
    ...rows,
  ];
  const pages = paginate(blocks, 300);

  expect(pages.length).toBeGreaterThan(2);
  for (const page of pages) {
    expect(page).toMatch(/^Sales were as follows \(in millions\):\n\n2025 \| 2024\n/);
    expect(page.length).toBeLessThanOrEqual(300);
  }
  expect(pages.join("\n").match(/^(?:Europe:|Shop .*)$/gm)).toEqual([
    "Europe:",
    ...rows.map(({ text }) => text),
  ]);
});

test("a sentence that a printed page cut in two is whole again, without the running header", () => {
  const start = "Our bakeries buy flour from a small number of mills, and a poor harvest could raise";
  const header = ["Bakery Inc.", "Notes (Continued)"];
  const printed = Array.from({ length: 5 }, (_, at) => [start, ...header, `prices in region ${at}.`]).flat();
  const apart = [start, "eBread", start, "a) rye"];
  const [page] = paginate(withoutPageFurniture([...printed, ...apart].map((text) => ({ text }))), 5000);

  expect(page.split("\n\n")).toEqual([
    ...[0, 1, 2, 3, 4].map((at) => `${start} prices in region ${at}.`),
    ...apart,
  ]);
});

const OPENING = "We buy flour from a small number of mills. A poor harvest could raise what we pay for";
const HEADING = "A poor harvest could raise what we pay for flour, and we may not be able to raise prices";
const NEXT = "Mills in the north have had dry summers.";
const BREAK = '<hr style="page-break-after:always"/><div style="break-before: page"></div>';

async function read(...pages: string[][]) {
  const html = pages.map((page, at) => paragraphs(...page, String(at + 1))).join(BREAK);
  const { blocks } = await parseDocument(new Response(html).body);
  return paginate(withoutPageFurniture(blocks), 5000)[0].split("\n\n");
}

test.each([
  ["The cost was $", "4.2 billion.", ""],
  ["It is a risk to the", "Company.", " "],
  ["It rose in 2024 and", "2023, as rye did.", " "],
  [`${OPENING} Canadian`, "Red Spring wheat.", " "],
  [`${OPENING} short-`, "term supplies.", ""],
  [`${OPENING} short-`, "and long-term supplies.", " "],
  [`${OPENING} U.S.`, "wheat.", " "],
])("a page that ends “%s” goes on with “%s”", async (start, end, gap) => {
  expect(await read([start], [end])).toEqual([start + gap + end]);
});

test.each([
  [HEADING, NEXT],
  [`${OPENING} rye`, "We also buy salt."],
  [`${OPENING} rye`, "Competition"],
  [`${OPENING} rye in the U.S.`, NEXT],
  [`${OPENING} rye; and`, NEXT],
  [`${OPENING} rye,`, "•Salt."],
  [`${OPENING} rye and`, "(2) Salt."],
])("a page that ends “%s” stays apart from “%s”", async (start, next) => {
  expect(await read([start], [next])).toEqual([start, next]);
});

test("a sentence goes on past the foot of its page, and with a capital only across pages", async () => {
  const foot = ["¹ By our own count.", "Amounts are in millions."];
  expect(await read([OPENING, ...foot], ["rye."])).toEqual([`${OPENING} rye.`, ...foot]);
  expect(await read([OPENING, foot[0]], ["Rye."])).toEqual([`${OPENING} Rye.`, foot[0]]);
  expect(await read([OPENING, NEXT])).toEqual([OPENING, NEXT]);
  const open = `¹ ${OPENING} salt`;
  expect(await read([OPENING, open], ["rye.", NEXT])).toEqual([`${OPENING} rye.`, open, NEXT]);
});

test("a raised number is a footnote's, and one with a margin is not", async () => {
  const html = '<span style="margin-top:-2pt">12</span> of 1,023<font style="VERTICAL-ALIGN: super">5</font>';
  const { blocks } = await parseDocument(new Response(html).body);
  expect(blocks[0].text).toBe("12 of 1,023⁵");
});

test("a long paragraph is cut after a sentence, and not after an abbreviation", () => {
  const sentences = ["We sued a miller over his rye.", "He went to the U.S. Court of Appeals."];
  expect(paginate([{ text: sentences.join(" ") }], 60)).toEqual(sentences);
});
