import { describe, expect, test } from "vitest";
import { checkFigures, markUnverified } from "../../src/present/index.ts";

const display = {
  subject: ["ticker", "company"],
  period: ["period"],
  link: "link",
  columns: [
    { key: "revenue", format: "money", aliases: ["sales"] },
    { key: "net_income", format: "money" },
    { key: "gross_margin", format: "fraction" },
    { key: "revenue_growth", format: "fraction" },
    { key: "eps", format: "price" },
    { key: "shares", format: "number" },
  ],
};
const pear = { ticker: "PEAR", company: "Pear Inc.", currency: "USD", link: "https://example.com/pear" };
const rows = [
  {
    ...pear,
    period: "FY2024",
    revenue: 94_930e6,
    net_income: -29.29e6,
    gross_margin: 0.4622,
    revenue_growth: -0.031,
    eps: 7.46,
    shares: 15.2e9,
  },
  { ...pear, period: "FY2023", revenue: 97_967e6, gross_margin: 0.4413 },
  {
    ticker: "PLUM",
    company: "Plum Corp",
    currency: "EUR",
    period: "FY2024",
    revenue: 402e9,
    gross_margin: 0.751,
  },
];
const statements = { structuredContent: { rows, display } };

const check = (answer: string, results: object[] = [statements], userTexts: string[] = []) =>
  checkFigures(answer, { results, userTexts });
const unverified = (...input: Parameters<typeof check>) =>
  check(...input)
    .filter(({ match }) => !match)
    .map(({ text }) => text);

test("a figure has its position, and the subject, line, period and link that it matched", () => {
  expect(check("Sales were **$94.9B** at Pear.")).toEqual([
    {
      text: "$94.9B",
      start: 13,
      end: 19,
      match: {
        from: "tool",
        result: 0,
        value: 94_930e6,
        subject: "PEAR",
        line: "Revenue",
        period: "FY2024",
        url: pear.link,
      },
    },
  ]);
});

test.each([
  "$94.93 billion",
  "$95bn",
  "USD 94,930 million",
  "94.9 billion dollars",
  "$94,930,000,000",
  "US$0.09T",
  "$94,900,000,000",
  "over $94B",
  "nearly $95B",
  "about €400B",
  "46%",
  "46.2 percent",
  "EPS of 7.46",
  "a loss of $29.3M",
  "-$29.29M",
  "($29.3M)",
  "$(29.3) million",
  "revenue fell 3.1%",
  "−3.1%",
  "15.2 billion shares",
  "$95–98 billion",
  "between 44 and 46%",
  "In millions: $94,930",
])("%s is verified", (answer) => {
  expect(check(answer)).not.toEqual([]);
  expect(unverified(answer)).toEqual([]);
});

test.each([
  "$94.8B",
  "$94.9M",
  "€94.9B",
  "94.9%",
  "over $95B",
  "€400B",
  "46.3%",
  "$46.2",
  "$15.2 billion",
  "a profit of $29.3M",
  "revenue rose 3.1%",
  "+3.1%",
  "EPS of 7.64",
  "`$12B`",
])("%s is unverified", (answer) => {
  expect(unverified(answer)).toHaveLength(1);
});

test.each([
  "The 10-K of 2024-11-01 covers FY2024 and Q4, over 52 weeks.",
  "1. See Item 2.02 at https://example.com/a/1,234.5 at 10:30, in version 1.2.3.",
  "Filing 0000320193-25-000079 took 2.5 hours, or 5m with `timeout=1.5`, for the S&P 500 and a 401k.",
])("there is no figure in: %s", (answer) => {
  expect(check(answer)).toEqual([]);
});

describe("among many numbers", () => {
  const crowd = Array.from({ length: 300 }, (_, index) => ({
    ticker: "FIG",
    period: `FY${1700 + index}`,
    gross_margin: 0.3 + index / 1000,
    revenue: (50 + index / 4) * 1e9,
  }));
  const results = [statements, { structuredContent: { rows: crowd, display } }];

  test.each([
    ["Pear's gross margin was 52%.", ["52%"]],
    ["Pear's gross margin was 44% in 2024.", ["44%"]],
    ["Pear's revenue grew 46%.", ["46%"]],
    ["Pear's gross margin was 46% in 2024, up from 44%, on sales of $95B.", []],
    ["**Pear**\n- Revenue: $61B", ["$61B"]],
    ["| | Gross margin |\n|-|-|\n| Pear | 46% |\n| Plum | 46% |", ["46%"]],
  ])("a short figure must agree with its names: %s", (answer, expected) => {
    expect(unverified(answer, results)).toEqual(expected);
  });

  test("a precise figure under the wrong name shows whose it is", () => {
    expect(check("Plum's net income was $94,930M.", results)[0]).toMatchObject({
      fault: "this is PEAR's revenue",
    });
  });
});

test("the user's words, prose and plain JSON all count, and errors do not", () => {
  const text = (body: string, isError = false) => ({ content: [{ type: "text", text: body }], isError });
  const results = [
    text("The deal is worth $3.25 billion."),
    text(JSON.stringify({ ticker: "PEAR", metrics: { net_margin: 0.269, day_change_percent: 0.67 } })),
    text("A cost of $777 is not valid.", true),
  ];
  const figures = check(
    "Your $10,000, the $3.3B deal, a 26.9% margin, a day change of 0.67%, not 67% or $777.",
    results,
    ["I have 10k"],
  );
  expect(figures.map(({ match }) => match && (match.line ?? match.from))).toEqual([
    "user",
    "tool",
    "Net margin",
    "Day change percent",
    undefined,
    undefined,
  ]);
});

test("only unverified figures are marked", () => {
  const answer = "Revenue was $94.9B, with $12B in cash and 7% churn.";
  expect(markUnverified(answer, check(answer))).toBe(
    "Revenue was $94.9B, with $12B (⚠️ unverified) in cash and 7% (⚠️ unverified) churn.",
  );
});
