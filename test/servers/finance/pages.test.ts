import { expect, test } from "vitest";
import { withoutPageFurniture } from "../../../src/servers/finance/filings/page-furniture.ts";
import { paginate } from "../../../src/servers/finance/filings/pages.ts";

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

test("a long paragraph is cut after a sentence, and not after an abbreviation", () => {
  const sentences = ["We sued a miller over his rye.", "He went to the U.S. Court of Appeals."];
  expect(paginate([{ text: sentences.join(" ") }], 60)).toEqual(sentences);
});
