import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";

const REPORT = `Operating expenses were as follows (dollars in millions):

2025 | Change | 2024
Research and development | $3,140 | 5% | $2,990
Percentage of net sales | 8% | 7%
Store openings | 612 | (12)% | 695
Total operating expenses | $3,752 | 2% | $3,685

Three Months Ended June 30, | Six Months Ended June 30,
(in millions) | 2025 | 2024 | 2025 | 2024
Flour purchases | (431) | (407) | (858) | (811)
Other income (expense) | 27 | (56) | 44 | (73)

Oven Division

Warranty claims increased $13 million or 4.1% and $21 million or 7.2% for fiscal 2025 and 2024, respectively.
The bakery lease reserve was $88.5 million in 2025, compared to $61.2 million in 2024.`;

const passage = (text: string) => ({
  structuredContent: {
    rows: [{ ticker: "BAKE", company: "Bakers Inc.", text, url: "https://example.com/10-k" }],
  },
});
const outcomes = (answer: string, results = [passage(REPORT)]) =>
  checkFigures(answer, { results, userTexts: [] }).map(
    ({ match, fault }) => match?.from ?? fault ?? "unverified",
  );

test.each([
  ["R&D was $3.14 billion in 2025, up 5% from $2.99 billion.", ["tool", "tool", "tool"]],
  ["R&D was $2.99 billion in 2025.", ["this is for 2024"]],
  ["R&D was $612 million in 2025.", ["this is store openings"]],
  ["R&D was $3.3 billion in 2025.", ["unverified"]],
  ["R&D rose $150 million in 2025.", ["tool"]],
  ["Store openings rose 12% in 2025.", ["this is a fall"]],
  ["R&D made up 83.7% of operating expenses in 2025.", ["unsure"]],
  [
    "Flour purchases were $431 million in Q2 2025, and $858 million in the first half of 2025.",
    ["tool", "tool"],
  ],
  ["Flour purchases were $858 million in Q2 2025.", ["this is for Six Months Ended June 30, 2025"]],
  ["In Q2 2024, other income was an expense of $56 million.", ["tool"]],
  ["In Q2 2024, other income was a gain of $56 million.", ["this is negative"]],
  ["Warranty claims rose 4.1% in fiscal 2025.", ["tool"]],
  ["Warranty claims rose 7.2% in fiscal 2025.", ["this is for another period"]],
  ["The lease reserve was $61.2 million in 2025.", ["this is for another period"]],
  ["Customers owed $88.5 million in 2025.", ["unsure"]],
  ["Millers Corp's R&D was $3.14 billion in 2025.", ["this is BAKE's"]],
])("a figure from a document is held against its row and column, or its sentence: %s", (answer, expected) => {
  expect(outcomes(answer)).toEqual(expected);
});

const TABLE = "(in millions)\nItem | 2025 | 2024\nRent | $3,140 | $2,990\nWages | $612 | $695";

test.each([
  ["Windows line ends", TABLE.replaceAll("\n", "\r\n")],
  ["tabs", TABLE.replaceAll(" | ", "\t")],
  ["Markdown", "(in millions)\n| Item | 2025 | 2024 |\n|-|-|-|\n| Rent | **$3,140** | $2,990 |"],
  ["scales in its cells", "Item | 2025 | 2024\nRent | $3.14B | $2.99B"],
])("a table is read with %s", (_, text) => {
  const answers = ["$3.14B", "$2.99B", "€3.14B"].map((figure) => `Rent was ${figure} in 2025.`);
  expect(answers.flatMap((answer) => outcomes(answer, [passage(text)]))).toEqual([
    "tool",
    "this is for 2024",
    "unverified",
  ]);
});

test.each([
  ["WARN checkout error_rate=4.2% p99_latency=812.5ms", "p99 latency is 812.5 ms.", ["tool"]],
  ["checkout: error rate 4.2%\nsearch: error rate 1.9%", "The checkout error rate is 4.2%.", ["tool"]],
  ["checkout: error rate 4.2%\nsearch: error rate 1.9%", "The checkout error rate is 1.9%.", ["unsure"]],
  ["Errors rose from 1.1% to 4.2% today.", "Errors rose from 1.1% to 4.2% today.", ["tool", "tool"]],
  ["The error rate is 4.2%.", "The success rate is 4.2%.", ["unsure"]],
  ["The reserve was $88.5 million in 2025.", "The reserve rose by $88.5 million in 2025.", ["unsure"]],
  ["The reserve was $88.5 million in 2025.", "The reserve was €88.5 million in 2025.", ["unverified"]],
  ["2025 | 2024\nRent | $120 | $110", "Rent was $120 million in 2025.", ["unsure"]],
  [TABLE, "Millers Corp's rent rose $150 million in 2025.", ["this is BAKE's"]],
])("only what a text bears out is matched: %j, %s", (text, answer, expected) => {
  expect(outcomes(answer, [passage(text)])).toEqual(expected);
});

test("a row whose years are not shown confirms no year", () => {
  const rows = [passage("Flour purchases | $4,310 | $4,070")];
  for (const figure of ["$4,310", "$4,070"])
    expect(outcomes(`Flour purchases were ${figure} million in 2025.`, rows)).toEqual(["unsure"]);
});

test("a number in more text than is read is neither marked nor matched", () => {
  const long = passage(`${REPORT}\n\n${"We bake bread. ".repeat(3000)}`);
  expect(outcomes("The lease reserve was $88.5 million in 2025, not $90.1 million.", [long])).toEqual([
    "unsure",
    "unverified",
  ]);
});

test.each([
  ["Bakers says", "tool"],
  ["MD&A says", "tool"],
  ["Management notes that", "tool"],
  ["Millers says", "these are BAKE's words"],
  ["According to Millers,", "these are BAKE's words"],
])("a quotation must be of the company that is said to speak: %s", (speaker, expected) => {
  expect(outcomes(`${speaker} "the bakery lease reserve was $88.5 million".`)).toEqual([expected]);
});

test("a figure from a sentence has that sentence as its source", () => {
  const [figure] = checkFigures("The lease reserve was $88.5 million in 2025.", {
    results: [passage(REPORT)],
    userTexts: [],
  });
  expect(figure?.match?.line).toBe(REPORT.split("\n").at(-1));
});

test("a row that is dated with slashes is of its own month", () => {
  const rows = "Period | Average price paid\n2/01/2025 - 2/28/2025 | $68.57\n3/01/2025 - 3/31/2025 | $70.50";
  const paid = (price) => outcomes(`The average price paid in February 2025 was ${price}.`, [passage(rows)]);
  expect(["$68.57", "$70.50"].flatMap(paid)).toEqual(["tool", "this is for 3/31/2025"]);
});

test.each([
  ["Online sales were $6.6 million in the quarter ended May 3, 2025.", "tool"],
  ["Online sales were $19.2 million in the quarter ended May 3, 2025.", "this is for another period"],
  ["Flour deposits were $4.2 million at May 3, 2025.", "tool"],
  ["Flour deposits were $9.6 million at May 3, 2025.", "this is for another period"],
])("periods in weeks, and a day that two years share, are read: %s", (answer, expected) => {
  const release = `Online sales increased 1.1 percent to $6.6 million for the 13-week fiscal quarter ended May 3, 2025.
Online sales were $19.2 million for the 39 weeks ended May 3, 2025.
As of May 3, 2025 and 2024, oven loans were $8.3 million and $2.1 million, respectively; flour deposits were $4.2 million and $9.6 million, respectively.`;
  expect(outcomes(answer, [passage(release)])).toEqual([expected]);
});

test.each([
  "Tax credits took 2.6 points off the rate in 2025.",
  "The statutory rate was 21.0% in 2023.",
  "Buybacks over the three years came to $1,437 million.",
])("a true figure that a table gives in another form is not marked: %s", (answer) => {
  const note = `(in millions) | 2025 | 2024 | 2023
Statutory rate | 21.0% | 21.0% | 21.0%
Tax credits | (2.6)% | (1.9)% | (1.2)%
Buybacks | $612 | $455 | $370`;
  expect(outcomes(answer, [passage(note)])).toEqual([expect.stringMatching(/^(?:tool|unsure)$/)]);
});

test.each([
  ["We did not pay the $4.2 million fine.", "The fine was $4.2 million.", "unsure"],
  ["We did not pay the $4.2 million fine.", "Bakers did not pay the $4.2 million fine.", "tool"],
  [TABLE, "Rent was not $3.14 billion in 2025.", "unsure"],
  [TABLE, "Rent didn't reach $3.14 billion in 2025.", "unsure"],
  [TABLE, "Wages did not rise, but rent was $3.14 billion in 2025.", "tool"],
  [TABLE, "Rent is expected to be $3.14 billion in 2025.", "unsure"],
  [TABLE, "Wages will rise; rent was $3.14 billion in 2025.", "tool"],
  ["We expect 2026 rent of $3.3 billion.", "Rent was $3.3 billion in 2026.", "unsure"],
  ["We expect 2026 rent of $3.3 billion.", "Rent will be $3.3 billion in 2026.", "tool"],
  ["The board approved buybacks of up to $2.5 billion.", "Buybacks were $2.5 billion.", "unsure"],
  [TABLE, "Wages were $612 in 2025.", "unsure"],
  [TABLE, "Rent was $3,140 in 2025.", "unsure"],
  [TABLE, "In millions, wages were $612 in 2025.", "tool"],
  ["Non-GAAP rent was $3.1 billion.", "GAAP rent was $3.1 billion.", "unsure"],
])("a figure is matched only as its source puts it: %j, %s", (text, answer, expected) => {
  expect(outcomes(answer, [passage(text)])).toEqual([expected]);
});

const FLOWS = `Six Months Ended June 30,
(in millions) | 2025 | 2024
Bread sales | 1,310 | 1,205
Cake sales | 742 | 2 | 688
Pie sales | 395 | 371
Inventories | (409) | (47)
Assets | 8,120 | 7,930`;

test.each([
  [FLOWS, "Inventories released $409 million in the first half of 2025.", "this is negative"],
  [
    FLOWS,
    "Cake sales were $688 million in the first half of 2025.",
    "this is for Six Months Ended June 30, 2024",
  ],
  [FLOWS, "Pie sales are $371 million so far this year.", "this is for Six Months Ended June 30, 2024"],
  [FLOWS, "Bread, cake and pie sales together came to $2,447 million in the first half of 2025.", "unsure"],
  [FLOWS, "Bakers' pies make up 4.9% of its $8.12 billion.", "unsure"],
  ["Prices decreased earnings by $240 million.", "Prices cost $240 million.", "unsure"],
  ["Prices decreased earnings by $240 million.", "Prices were a $240 million tailwind.", "this is a fall"],
  [
    "Rent was $217 million for the quarter.",
    "Rent is $217 million year to date.",
    "this is for another period",
  ],
  [
    "Debt was $41.7 million at year-end 2024.",
    "Debt was $41.7 million in June 2025.",
    "this is for another period",
  ],
  ["Debt was $41.7 million on 12/31/2024.", "Debt was $41.7 million on 31/12/2024.", "tool"],
  [
    "Debt was $41.7 million on 12/31/2024.",
    "Debt was $41.7 million on 6/30/2025.",
    "this is for another period",
  ],
])("signs, periods and sums are read: %j, %s", (text, answer, expected) => {
  expect(outcomes(answer, [passage(text)])[0]).toBe(expected);
});
