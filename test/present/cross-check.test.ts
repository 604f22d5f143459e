import { expect, test } from "vitest";
import { examine } from "../../src/present/figures/check.ts";
import { crossCheckOf } from "../../src/present/figures/cross-check/index.ts";

const document = (text) => ({
  structuredContent: { ticker: "BAKE", url: "https://filings.example/1", text },
});

const REPORT = document(`We do not owe the $75 million that a supplier claims. Rent came to $4.1 billion.

(in millions) | 2025 | 2024
Flour | $1,874 | 1,645
Wages | 912 | 1,030
Other income (expense) | 269 | (565)
Share of sales | 20.7 | 20.4
Earnings per share | 6.08 | 5.95

Savings on deliveries were worth 36 basis points, and those on packaging 25 basis points. Prices rose 7%.
A loaf costs $100, up from $80, in each of our 100 shops. We owe €14.2 billion.`);

/** What a reader learns of an answer's first figure, if the model replies so. */
function outcome(answer, reply, results: any[] = [REPORT]) {
  const check = crossCheckOf(answer, examine(answer, { results, userTexts: [] }), results)!;
  const { figures, unsettled } = check.judge(reply);
  if (unsettled === figures.length) return "unsettled";
  const [{ match, fault }] = figures;
  return match?.from ?? fault?.replace(/.*a second reading /, "");
}

const line = (formula, way = "right") => `1 | 1 | ${formula} | ${way} | Amount | 2025`;

test.each([
  ["It came to $1.87 billion.", "1,874 million", "tool"],
  ["It came to $1.87 billion.", "$1,874 million / 1000", "tool"],
  ["It came to $2.79 billion.", "1,874 million + 912 million = 2,786 million", "tool"],
  ["It came to $1.76 billion.", "(1,874 million + 1,645 million) / 2", "tool"],
  ["It came to $6.0 billion.", "4.1 + 1,874 million", "tool"],
  ["It came to $834 million.", "269 million – (565) million", "tool"],
  ["It came to 13.9%.", "(1,874 / 1,645 - 1) x 100", "tool"],
  ["It fell 11.5%.", "912 million / 1,030 million − 1", "tool"],
  ["It came to 30 bps.", "20.7% - 20.4%", "tool"],
  ["It came to 0.61 points.", "36 bps + 25 bps", "tool"],
  ["Es sind 36 Basispunkte.", "36 bps", "tool"],
  ["It came to 2.1x.", "1,874 million / 912 million", "tool"],
  ["It came to 6.7%.", "(1,874 / 1,645) ^ (1/2) - 1", "tool"],
  ["It came to $834 million.", "269 million - (565 million)", "tool"],
  ["It came to 25%.", "$100 / $80 - 1", "tool"],
  ["It came to $9.12 million.", "912 million / 100", "tool"],
  ["It came to $6.08.", "6.08 million", "tool"],
  // The scale, the unit and the currency are the source's.
  ["It came to $4.1 million.", "4.1", "gives $4,100 million"],
  ["It came to $4.1 million.", "4.1 million", "gives $4,100 million"],
  ["It came to 36%.", "36", "gives 0.36%"],
  ["It came to $912.", "912 million", "gives $912,000,000"],
  ["It came to $1,874.", "1,874 million", "gives $1,874,000,000"],
  ["It came to $0 million.", "912 million", "gives $912 million"],
  ["It came to 70 to 90 basis points.", "25 bps", "gives 25"],
  ["It came to $912 billion.", "912 billion", "unsettled"],
  ["It came to €4.1 billion.", "4.1 billion", "unsettled"],
  ["It came to €1.87 billion.", "1,874 million", "unsettled"],
  ["It came to 1,874 loaves.", "1,874 million", "unsettled"],
  // A cell with no unit, and a rounded number, decide nothing.
  ["It came to $1.87 billion.", "1,874", "unsettled"],
  ["It came to $1,874.", "1,874", "unsettled"],
  ["It came to $1.95 billion.", "1,874", "unsettled"],
  ["It came to $962 million.", "1,874 million - 912", "unsettled"],
  ["It came to 25%.", "20.7", "unsettled"],
  ["It came to $4.06 billion.", "4.1 billion", "unsettled"],
  // The model's own numbers count for nothing.
  ["It came to $1.95 billion.", "1,950 million", "unsettled"],
  ["It came to $750 million.", "750 million", "unsettled"],
  ["It came to $2.06 billion.", "1,874 million * (1 + 10%)", "unsettled"],
  ["It came to 5%.", "7% - 2%", "unsettled"],
  ["It came to $1.87 billion.", "1,874 million / (912 - 912)", "unsettled"],
  ["It came to $1.87 billion.", "20.7 ^ 1,874", "unsettled"],
])("%s with the formula %s is %s", (answer, formula, expected) => {
  expect(outcome(answer, line(formula))).toBe(expected);
});

test.each([
  ["```\n**1** | 1 | `1,874 million` | Right | Flour | 2025\r\n```", "tool"],
  ["| ⟦1⟧ | source 1 | 1,874 million | right | Flour | 2025 |", "tool"],
  ["Here you are:\n- Blank 1 | 1 | 1,874 million | right", "tool"],
  ["1 | 1 | 1,874 million | Flour | 2025", "unsure"],
  [line("1,874 million", "opposite"), "gives $1.874 billion the other way"],
  [`${line("1,645 million")}\n1 | 1 | 1,874 million | right | Amount | 2024`, "unsure"],
  [`${line("912 million")}\n${line("1,874 million")}`, "unsure"],
  ["1: None.", "does not find this"],
  ["[1] | 1 | N/A", "does not find this"],
  ["1 | 2 | 1,874 million | right | Flour | 2025", "unsettled"],
  ["I cannot help with that.", "unsettled"],
])("the reply %j makes a figure %s", (reply, expected) => {
  expect(outcome("It came to $1.874 billion.", reply)).toBe(expected);
});

test("a table that states no scale confirms no scaled figure", () => {
  const results = [document("Cost | 2025\nFlour | 1,874")];
  expect(outcome("It came to $1.87 billion.", line("1,874 million"), results)).toBe("unsure");
});

test("the end of a range is not rounded outwards by a whole step", () => {
  const results = [document("We plan to spend $6 billion to $7 billion.")];
  expect(outcome("It will be between $5 billion and $7 billion.", line("6 billion"), results)).toBe(
    "gives $6 billion",
  );
});

test("a price in a table of millions is known by its column, and a cell with no unit casts doubt on other digits", () => {
  const results = [
    document("(in millions) | Shares | Average price\nApril | 15.7 | $106.66\nMay | 15.9 | $105.40"),
  ];
  expect(outcome("It came to $106.66.", line("106.66"), results)).toBe("tool");
  expect(outcome("Flour was $1,874 million in 2025.", line("1,645"))).toBe("unsure");
});

test("a less likely amount refutes nothing", () => {
  expect(outcome("It came to 7.2%.", `${line("7%")}\n1 | 1 | 20.4% | right | Other | 2024`)).toBe(
    "unsettled",
  );
});

test("data says by itself what its numbers are", () => {
  const columns = [{ key: "margin", format: "fraction" }];
  const results = [REPORT, { structuredContent: { rows: [{ margin: 0.4621 }], display: { columns } } }];
  expect(outcome("It came to 48%.", "1 | 2 | 0.4621% | right", results)).toBe("gives 46.2%");
});

test("a source's numbers are read in its own language", () => {
  const results = [document("Der Umsatz stieg um 3,5 % und betrug im Geschäftsjahr 2.345 Mio. €.")];
  expect(outcome("It came to €2,345 million.", line("2.345 Mio. €"), results)).toBe("tool");
  expect(outcome("It came to €2.345 million.", line("2.345 Mio. €"), results)).toBe("gives €2,345 million");
});

test("what the rules matched to text is marked if the model finds none, whatever else the thread holds", () => {
  const args = { expression: "1874 - 1645" };
  const results = [REPORT, { args, structuredContent: { value: 229 } }];
  expect(outcome("Flour was $1,874 million in 2025.", "1 | none", results)).toBe("does not find this");
});

test("a fault that the rules see is not overturned by the model's agreeing", () => {
  expect(outcome("Flour was $1,645 million in 2025.", line("1,645 million"))).toBe("unsure");
});

test("a headline is a document", () => {
  const rows = [
    { ticker: "BAKE", title: "Bakers buys Millers for $640 million", url: "https://news.example/1" },
  ];
  expect(outcome("It came to $640M.", line("640 million"), [{ structuredContent: { rows } }])).toBe("tool");
});
