import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { inlineDocument, paragraphs } from "../../support/made-up-documents.ts";
import { filer, year } from "../../support/made-up-filings.ts";
import { filing, row, exhibit, RISKS, reports } from "./bakery-filings.ts";

const [SECTION, FIND, SEGMENTS] = ["get_filing_section", "find_in_filings", "get_segments"];

let finance: Awaited<ReturnType<typeof startFinance>>;
beforeAll(async () => void (finance = await startFinance({ filers: [filer("BAKE", reports)] })));
afterAll(() => finance.close());
const section = async (input: object) => {
  const result = await finance.call(SECTION, { ticker: "BAKE", ...input });
  return { ...result, body: result.result.structuredContent.text as string };
};

describe("a section", () => {
  test.each(["1A", "item 1a.", "Risk Factors", "Part I, Item 1A", "“risks”"])(
    "%s is the item, not its entry in the contents",
    async (name) => {
      expect((await section({ section: name })).body).toMatch(/^ITEM 1A. \| RISK FACTORS\n\nRisk number 0/);
    },
  );

  test("comes in pages that lose nothing and leave out page headers", async () => {
    const [first, second] = [await section({ section: "1A" }), await section({ section: "1A", page: 2 })];
    expect(first.text).toContain("Ask for page 2");
    expect(`${first.body}\n\n${second.body}`.split("\n\n").slice(1, -1)).toEqual(RISKS);
    expect((await section({ section: "properties" })).body).toBe(
      "Items 1 and 2. Business and Properties\n\nWe bake.\n\nItem 1A of this report lists our risks.",
    );
    expect(await finance.refusal(SECTION, { ticker: "BAKE", section: "1A", page: 3 })).toContain("no page 3");
    expect(await finance.refusal(SECTION, { ticker: "BAKE", section: "recipes" })).toContain(
      "Item 1A. RISK FACTORS;",
    );
  });

  test("keeps its tables", async () => {
    expect((await section({ section: "MD&A" })).text).toContain(
      "Sales rose.\n\nShops & Cafés (1) | $700 | $(30)\nWholesale | $350 | $333",
    );
  });

  test("that is incorporated by reference says so, and links to the document", async () => {
    expect((await section({ section: "market risk" })).notes[0]).toMatch(
      /incorporated by reference to the annual report.*000003\/annual.htm$/,
    );
    expect((await section({ section: "11" })).notes[0]).toMatch(/proxy statement.*000004\/report.htm$/);
  });

  test("of a 10-Q is told apart by its part", async () => {
    const quarterly = (name: string) => section({ filing_type: "10q", section: name });
    expect((await quarterly("Part II Item 1")).body).toBe("Item 1. Legal Proceedings\n\nA miller sued us.");
    expect((await quarterly("md&a")).body).toMatch(/A fair quarter.$/);
    expect((await quarterly("1")).notes[0]).toContain("could also mean: Part II, Item 1");
  });

  test("of an older report with no numbered headings is found by its title", async () => {
    expect((await section({ section: "1A", filing_date: "2024-12-31" })).body).toBe(
      "Risk Factors\n\nYeast was scarce.",
    );
  });

  test("of a report in an order of its own is the pages that its index lists", async () => {
    const body = async (name: string) => (await section({ section: name, filing_date: "2023-12-31" })).body;
    expect(await body("business")).toBe("Who we are\n\nOur ovens");
    expect(await body("7")).toBe("Our year\n\nOur outlook");
    expect((await section({ section: 2 })).body).toContain("We bake.");
  });

  test("of an 8-K brings the earnings release, and nothing from outside the filing", async () => {
    expect((await section({ filing_type: "8-K" })).body).toContain("Our chair retired.");
    const { body, text } = await section({ section: "earnings release" });
    expect(body).toMatch(/We announced results[^]*\[Exhibit 99.1\]\n\nRecord sales of rye.$/);
    expect(text).not.toContain("Exhibit 99.2");
  });
});

test("passages come from the reports and their exhibits, each with its link", async () => {
  const find = (query: string) => finance.call(FIND, { ticker: "BAKE", query });
  expect((await find("What does it say about the tariff on flour?")).rows[0]).toMatchObject({
    section: "Item 1A. RISK FACTORS",
    passage: expect.stringContaining("New tariffs on imported flour"),
  });
  expect((await find("wheat")).rows).toMatchObject([
    { section: "Exhibit 13", url: expect.stringMatching(/annual.htm$/) },
  ]);
  expect((await find("rye")).rows).toMatchObject([{ filing_type: "8-K" }]);
  expect((await find("submarines")).text).toMatch(/No passage[^]*Searched: 10-K filed 2025-02-01, 10-Q/);
  const documents = finance.edgar.requests.map(({ path }) => path).filter((path) => path.endsWith(".htm"));
  expect(documents).toEqual([...new Set(documents)]);
});

test("a page that is mostly an earnings release links to the release", async () => {
  const cover = paragraphs("Item 2.02. Results", '<a href="release.htm">Exhibit 99.1</a>');
  const documents = { "report.htm": cover, "release.htm": paragraphs("Rye sold well. ".repeat(20)) };
  await using other = await startFinance({
    filers: [filer("MILL", [{ form: "8-K", filed: "2025-02-01", figures: {}, documents }])],
  });
  const { text } = await other.call("get_filing_section", { ticker: "MILL", filing_type: "8-K" });
  expect(text).toMatch(/^Source: .*release\.htm$/m);
});

test("a heading that matches comes first, with what is said under it", async () => {
  const filler = "Our ovens are old and may fail at any time. ".repeat(20);
  const body = "Rye comes from two farms, and both have had dry summers. ".repeat(8);
  const html = paragraphs(filler, "Grain shortages could hurt us.", body, filler, "We fear grain shortages.");
  await using other = await startFinance({ filers: [filer("MILL", [filing("10-K", "2025-02-01", html)])] });
  const { rows } = await other.call(FIND, { ticker: "MILL", query: "grain shortages" });
  expect(rows[0].passage).toMatch(/^Grain shortages could hurt us.\s+Rye comes/);
});

test("a footnote's mark is no figure, and a date is no count", async () => {
  const raised = (mark: string) => `<span style="position:relative;top:-3.5pt">${mark}</span>`;
  const html =
    paragraphs(
      "Item 1. Business",
      "We have about 1,200 employees in our shops. ".concat("We bake. ".repeat(90)),
    ) +
    `<table>${row(`Due in 2030${raised("2")}`, "7", "<sup>(1)</sup>", "(3)", raised("4,5"))}</table>` +
    paragraphs("Item 15. Exhibits", "Employee Stock Plan as of August 21, 2018");
  await using other = await startFinance({ filers: [filer("MILL", [filing("10-K", "2025-02-01", html)])] });
  const { text } = await other.call(SECTION, { ticker: "MILL", section: "1" });
  expect(text).toContain("Due in 2030² | 7⁽¹⁾ | (3)⁴,⁵");
  const { rows } = await other.call(FIND, { ticker: "MILL", query: "how many employees" });
  expect(rows[0].passage).toContain("1,200 employees");
});

test("segments are named as printed, with overlaps marked and each axis set against the total", async () => {
  const { rows, notes, provenance } = await finance.call(SEGMENTS, { ticker: "BAKE", limit: 1 });
  expect(
    rows.map(({ axis, segment, revenue, operating_income, overlap }) => [
      axis,
      segment,
      revenue,
      operating_income,
      overlap,
    ]),
  ).toEqual([
    ["business", "Shops & Cafés", 700, -30, null],
    ["business", "Wholesale", 350, null, null],
    ["business", "Sales between segments", -50, null, null],
    ["product", "Baked goods", 810, null, "the sum of Bread + Cakes"],
    ["product", "Bread", 600, null, null],
    ["product", "Cakes", 210, null, null],
    ["product", "Coffee", 190, null, null],
    ["geography", "Germany", 420, null, null],
  ]);
  expect(notes).toMatchObject(
    [
      /business: revenue adds up.* adds up to -30, which is 120 less than the reported 90.*not known/,
      /product: without the overlapping rows/,
      /geography: revenue does not add up/,
    ].map((each) => expect.stringMatching(each)),
  );
  expect(provenance[0].revenue).toMatchObject({ concept: "us-gaap:Revenues", form: "10-K", currency: "USD" });
  expect(
    (await finance.call(SEGMENTS, { ticker: "BAKE", report_period_lte: "2023-12-31" })).rows,
  ).toMatchObject([{ fiscal_period: "FY2023", revenue: 333 }]);
  expect(await finance.refusal(SEGMENTS, { ticker: "BAKE", period: "quarterly" })).toContain(
    "No quarterly revenue by segment",
  );
});

test("a document past the limits is refused, and one past the cache's size is still read", async () => {
  const filers = [
    filer("DEEP", [filing("10-K", "2025-02-01", "<b>".repeat(3000))], { cik: 1 }),
    filer("BAKE", reports),
  ];
  await using small = await startFinance({ filers, settings: { cache_documents_mb: 0.001 } });
  expect(await small.refusal(SECTION, { ticker: "DEEP", section: "1" })).toContain("nested over");
  expect((await small.call(SECTION, { ticker: "BAKE", section: "1" })).text).toContain("We bake.");
});

test("statements in an annual report that is an exhibit use the primary document's periods", async () => {
  const { table, page } = inlineDocument();
  const lending = { concept: "RevenuesNetOfInterestExpense", span: year(2024), value: 70 };
  const on = ["StatementBusinessSegmentsAxis=x:LendingMember"];
  const annual = table([
    ["Assets", { concept: "Assets", span: "2024-12-31", value: 900 }],
    ["Lending", { ...lending, on }],
    ["France", { ...lending, on: [...on, "StatementGeographicalAxis=country:FR"] }],
  ]);
  const report = filing("10-K", "2025-02-01", page(exhibit("Exhibit 13", "annual.htm")), {
    "annual.htm": annual,
  });
  await using bank = await startFinance({ filers: [filer("BANK", [report])] });
  expect((await bank.call(SEGMENTS, { ticker: "BANK" })).rows).toMatchObject([
    { segment: "Lending", revenue: 70 },
    { axis: "geography", segment: "Lending: France", revenue: 70 },
  ]);
});

test("a segment keeps its newest name in older filings", async () => {
  const named = (number: number, label: string) => {
    const { table, page } = inlineDocument();
    const on = ["StatementBusinessSegmentsAxis=x:RetailMember"];
    const html = page(table([[label, { concept: "Revenues", span: year(number), value: 70, on }]]));
    return filing("10-K", `${number + 1}-02-01`, html);
  };
  await using shop = await startFinance({
    filers: [filer("SHOP", [named(2023, "Shops"), named(2024, "Stores")])],
  });
  const { rows } = await shop.call(SEGMENTS, { ticker: "SHOP" });
  expect(rows.map(({ segment }) => segment)).toEqual(["Stores", "Stores"]);
});

test("an item holds only its own text, and is said to be incorporated only as far as it is", async () => {
  const html =
    paragraphs(
      ...["Item 1. Business", "We post each proxy statement on our site. ".repeat(70)],
      "Nothing on our site shall be deemed incorporated by reference.",
      ...["Item 2. Properties", `${"We own an oven. ".repeat(30)}Note 5 is incorporated by reference.`],
      ...[
        "Item 4. Mine Safety Disclosures",
        ...Array.from({ length: 8 }, (_, at) => `The Rye Company ${at + 1}`),
        "None.",
      ],
      ...["Item X. Executive Officers", "A. Baker", "Item 9B. Other Information", "None."],
      ...[
        "PART III",
        "This part is in our Proxy Statement.",
        "Item 10. Directors",
        "Five.",
        "Item 15. Exhibits",
      ],
    ) +
    `<table>${row("3.1", "Bylaws, incorporated by reference")}</table>` +
    paragraphs(
      "Pursuant to the requirements of the Act, the registrant has duly caused this report to be signed.",
    );
  await using rye = await startFinance({ filers: [filer("RYE", [filing("10-K", "2025-02-01", html)])] });
  const read = async (section: string) =>
    (await rye.call(SECTION, { ticker: "RYE", section })).result.structuredContent;
  expect((await read("1")).notes).toEqual([]);
  expect((await read("2")).notes[0]).toMatch(/^Part of this item/);
  expect((await read("4")).text).toBe("Item 4. Mine Safety Disclosures\n\nNone.");
  expect((await read("Item X")).text).toMatch(/A. Baker$/);
  expect((await read("9B")).text).toMatch(/None.$/);
  expect((await read("10")).text).toMatch(/^This part.*\n\nItem 10/);
  expect(await read("15")).toMatchObject({ text: expect.stringMatching(/reference$/), notes: [] });
});
