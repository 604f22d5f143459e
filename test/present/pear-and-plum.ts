import { checkFigures } from "../../src/present/index.ts";

// The results of two made-up companies, for answers to be checked against.
export const money = (key, label?) => ({ key, label, format: "money" });
export const hints = { subject: ["ticker", "company"], period: ["fiscal_period", "report_period"] };
const pear = { ticker: "PEAR", company: "Pear Inc.", currency: "USD" };
const plum = { ticker: "PLM", company: "Plumtree Corp", currency: "USD" };
const row = (company, fiscal_period, report_period, [revenue, net_income, gross_margin, eps]) => ({
  ...{ ...company, fiscal_period, report_period, gross_margin, eps },
  ...{ revenue: revenue * 1e6, net_income: net_income * 1e6 },
});
const columns = [
  money("revenue"),
  money("net_income"),
  { key: "gross_margin", format: "fraction" },
  { key: "eps", label: "Diluted EPS", format: "price" },
];
export const table = (rows, display) => ({ structuredContent: { rows, display } });
export const segment = (name, report_period, revenue, operating_income) => ({
  ...{ ...pear, axis: "product", segment: name, report_period },
  ...{ revenue: revenue * 1e6, operating_income: operating_income * 1e6 },
});
const TEXT =
  "Our business depends on a small number of suppliers, and any disruption could materially harm our results. " +
  "Backlog was $12.7 billion in 2025, and restructuring cost $640 million.";
const results = [
  table(
    [
      row(pear, "FY2025", "2025-09-27", [416_161, 112_010, 0.4691, 7.46]),
      row(pear, "FY2024", "2024-09-28", [391_035, 93_736, 0.4621, 6.08]),
      row(pear, "FY2023", "2023-09-30", [383_285, 96_995, 0.4413, 6.13]),
      row(plum, "FY2025", "2025-01-26", [130_497, 72_880, 0.7499, 2.94]),
      row(plum, "FY2024", "2024-01-28", [60_922, -870, 0.7272, -0.35]),
      row(pear, "Q3 FY2025", "2025-06-28", [94_036, 23_434, 0.4649, 1.57]),
      row(pear, "Q2 FY2025", "2025-03-29", [95_359, 24_780, 0.4705, 1.65]),
      row(pear, "Q1 FY2025", "2024-12-28", [124_300, 36_330, 0.4688, 2.4]),
      row(pear, "Q3 FY2024", "2024-06-29", [85_777, 21_448, 0.4626, 1.4]),
    ],
    { ...hints, columns },
  ),
  table(
    [
      segment("Phones", "2025-09-27", 307_003, 80_100),
      segment("Services", "2025-09-27", 109_158, 52_950),
      segment("Services", "2024-09-28", 96_169, 44_300),
    ],
    {
      subject: ["ticker"],
      period: ["report_period"],
      columns: [money("revenue"), money("operating_income")],
    },
  ),
  { structuredContent: { rows: [{ ...pear, text: TEXT, url: "https://example.com/10-k" }] } },
];
export const calculated = (expression, result) => ({
  content: [{ type: "text", text: `${expression} = ${result}` }],
});
export const check = (answer, more: object[] = [], userTexts: string[] = []) =>
  checkFigures(answer, { results: [...results, ...more], userTexts });
