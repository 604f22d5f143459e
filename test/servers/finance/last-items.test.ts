import { expect, test } from "vitest";
import { itemsOf } from "../../../src/servers/finance/filings/items.ts";
import { startFinance } from "../../support/finance-client.ts";
import { paragraphs } from "../../support/made-up-documents.ts";
import { filer } from "../../support/made-up-filings.ts";
import { filing } from "./bakery-filings.ts";

const LIST = ["Item 15. Exhibits and Schedules", "See the index."];
const SUMMARY = ["Item 16. Form 10-K Summary", "None."];
const OWN_SUMMARY = ["Item 16. Form 10-K Summary", "We baked.", "We sold."];
const SIGNED = ["SIGNATURES", "/s/ A. Baker", "Power of Attorney"];
const INDEX = ["EXHIBIT INDEX", "3.1 Bylaws"];
const STATEMENTS = ["Report of Independent Registered Public Accounting Firm", "Total assets 900"];
const UNTITLED = ["Our year in figures", "Sales rose."];
const REPORT = ["Report of Management", "Our controls had a weakness. ".repeat(9)];

test.each([
  ["an index before the signatures", [LIST, SUMMARY, INDEX, SIGNED], [LIST, INDEX], SUMMARY],
  ["statements after them", [LIST, SUMMARY, SIGNED, STATEMENTS, INDEX], [LIST, STATEMENTS, INDEX], SUMMARY],
  ["a part with a title of its own", [LIST, SUMMARY, UNTITLED, SIGNED], [LIST, UNTITLED], SUMMARY],
  [
    "a report before the statements",
    [LIST, SUMMARY, SIGNED, REPORT, STATEMENTS],
    [LIST, REPORT, STATEMENTS],
    SUMMARY,
  ],
  ["a real summary", [LIST, OWN_SUMMARY, STATEMENTS, SIGNED], [LIST, STATEMENTS], OWN_SUMMARY],
  ["no Item 16", [LIST, SIGNED, INDEX], [LIST, INDEX], undefined],
])("a 10-K's last items, with %s", (_, printed, list, summary) => {
  const blocks = printed.flat().map((text) => ({ text }));
  const [first, second] = itemsOf(blocks, "10-K").map((item) => item.blocks.map(({ text }) => text));
  expect([first, second]).toEqual([list.flat(), summary]);
});

test("Item 8 says where statements at the end of the report are", async () => {
  const pointer = ["Item 8. Financial Statements", "They begin on page F-1."];
  const html = paragraphs(...pointer, ...LIST, ...SUMMARY, ...SIGNED, ...STATEMENTS);
  await using rye = await startFinance({ filers: [filer("RYE", [filing("10-K", "2025-02-01", html)])] });
  const { notes } = await rye.call("get_filing_section", { ticker: "RYE", section: "8" });
  expect(notes[0]).toContain("printed under Item 15");
});
