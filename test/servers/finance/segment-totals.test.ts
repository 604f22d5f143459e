import { expect, test } from "vitest";
import { inlineDocument } from "../../support/made-up-documents.ts";
import { annual, ask, FY } from "./one-filing.ts";

const [SHOPS, MILLS, THIRD] = ["Shops", "Mills", "Third"].map(
  (name) => `StatementBusinessSegmentsAxis=x:${name}Member`,
);
const [SEGMENTS, HEAD_OFFICE] = ["OperatingSegments", "CorporateNonSegment"].map(
  (name) => `ConsolidationItemsAxis=us-gaap:${name}Member`,
);
const tag =
  (concept) =>
  (value, ...on) => ({ concept, span: FY, value, on });
const [sales, revenue, profit, cost] = [
  "RevenueFromContractWithCustomerExcludingAssessedTax",
  "Revenues",
  "OperatingIncomeLoss",
  "x:Cost",
].map(tag);
const deducted = (value) => ({ ...cost(value), negated: true });

function segments(...tables) {
  const { table, page } = inlineDocument();
  return ask("get_segments", [annual({}, {}, page(...tables.map(table)))]);
}

test("a note names each total as printed, and says when the rows divide only the narrower", async () => {
  const { notes } = await segments(
    [["Total", revenue(1000)]],
    [
      ["Net sales (1)", sales(600, SHOPS), sales(350, MILLS), sales(950)],
      ["Total revenues", revenue(630, SHOPS), revenue(360, MILLS), revenue(1000)],
    ],
  );
  expect(notes[0]).toBe(
    "FY2024 by business: revenue adds up to “Net sales”, 950. That is narrower than “Total revenues”, 1,000: " +
      "the rows' revenue leaves out 50. Shops had total revenue of 630. Mills had total revenue of 360.",
  );
});

const SUBTOTAL = ["Segment profit", profit(150, SEGMENTS)];
test.each([
  [
    "costs in parentheses, and a gain",
    [SUBTOTAL, ["Research", deducted(60)], ["Sale of a mill", cost(10)]],
    { "Corporate and other": -50 },
    /is 150. Research of 60 is deducted. Sale of a mill of 10 is added.$/,
  ],
  [
    "plain costs with a subtotal",
    [SUBTOTAL, ["Less:"], ["Research", cost(30)], ["Legal", cost(20)], ["Total costs", cost(50)]],
    { "Corporate and other": -50 },
    /is 150. Research of 30 is deducted. Legal of 20 is deducted.$/,
  ],
  [
    "a line besides head office",
    [SUBTOTAL, ["Amortization", deducted(15)], ["Head office", profit(-35, HEAD_OFFICE)]],
    { "Corporate and other": -35, "Reconciling items": -15 },
    /is 115. Amortization of 15 is deducted.$/,
  ],
  [
    "a running subtotal, and one with no label",
    [
      SUBTOTAL,
      ["Research", deducted(30)],
      ["Before legal", cost(120)],
      ["Legal", deducted(20)],
      ["", deducted(20)],
    ],
    { "Corporate and other": -50 },
    /is 150. Research of 30 is deducted. Legal of 20 is deducted.$/,
  ],
  [
    "lines of which only some equal the gap",
    [SUBTOTAL, ["Research", cost(31)], ["Legal", cost(19)], ["Audit", cost(27)]],
    {},
    /50 more than the reported 100.*not known/,
  ],
  [
    "lines that fall short",
    [SUBTOTAL, ["Research", deducted(30)]],
    {},
    /50 more than the reported 100.*not known/,
  ],
  [
    "a cost that only equals the gap",
    [["Selling", cost(50)]],
    {},
    /50 more than the reported 100.*not known/,
  ],
])("operating income is reconciled only as far as the filing does it: %s", async (_, lines, added, note) => {
  const { rows, notes } = await segments(
    [
      ["Revenue", revenue(600, SHOPS), revenue(400, MILLS), revenue(1000)],
      ["Profit", profit(110, SHOPS), profit(40, MILLS)],
    ],
    [...lines, ["Operating income", profit(100)]],
  );
  const profits = Object.fromEntries(rows.map((row) => [row.segment, row.operating_income]));
  expect(profits).toEqual({ Shops: 110, Mills: 40, ...added });
  expect(notes[0]).toMatch(note);
});

test.each([
  [
    "a segment that equals the gap",
    [revenue(100, THIRD), profit(25, THIRD)],
    1100,
    150,
    null,
    /to 175, which is 25 more/,
  ],
  [
    "a subtotal with no revenue",
    [profit(150, THIRD)],
    1000,
    100,
    "the sum of Shops + Mills",
    /to 150, which is 50 more/,
  ],
])(
  "each segment's operating income counts once, beside %s",
  async (_, third, sold, earned, overlap, note) => {
    const { rows, notes } = await segments([
      ["Shops", revenue(600, SHOPS), profit(110, SHOPS)],
      ["Mills", revenue(400, MILLS), profit(40, MILLS)],
      ["Third", ...third],
      ["Total", revenue(sold), profit(earned)],
    ]);
    expect(rows.map((row) => row.overlap)).toEqual([null, null, overlap]);
    expect(notes[0]).toMatch(note);
  },
);

test("finer rows are named by their labels, and are not set against a total that is not tagged", async () => {
  const { rows, notes } = await segments(
    [
      ["Bread", cost(600)],
      ["Cakes", cost(300)],
      ["", cost(900)],
      ["Fees", cost(100)],
      ["Revenues", revenue(1000)],
    ],
    [["Direct: online", revenue(700, "SalesChannelsAxis=x:WebMember")]],
    [["Schools", revenue(80, "MajorCustomersAxis=x:SchoolsMember", MILLS)]],
  );
  expect(rows.map((row) => `${row.segment}, ${row.overlap}`)).toEqual([
    "Direct: online, part of the company, by channel or customer",
    "Mills: Schools, part of Mills, by channel or customer",
    ...["Bread", "Cakes", "Fees"].map((name) => `${name}, part of the total, 1,000`),
  ]);
  expect(notes[1]).toMatch(/within Mills: the parts cannot be set against its revenue/);
});
