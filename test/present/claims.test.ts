import { expect, test } from "vitest";
import { summarise } from "../../src/present/figures/marks.ts";
import { checkFigures, markUnverified, withholdFigures } from "../../src/present/index.ts";

const money = (key, label?) => ({ key, label, format: "money" });
const hints = { subject: ["ticker", "company"], period: ["fiscal_period", "report_period"] };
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
const table = (rows, display) => ({ structuredContent: { rows, display } });
const segment = (name, report_period, revenue, operating_income) => ({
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
const calculated = (expression, result) => ({
  content: [{ type: "text", text: `${expression} = ${result}` }],
});
const check = (answer, more: object[] = [], userTexts: string[] = []) =>
  checkFigures(answer, { results: [...results, ...more], userTexts });

// What must not pass stands in braces.
test.each([
  "Pear's gross margin was {74.99%} and Plumtree's was {46.91%}.",
  "Pear's gross margin was 46.91% and Plumtree's was 74.99%.",
  "Pear and Plumtree had revenue of $416.2B and $130.5B, respectively.",
  "Pear and Plumtree had revenue of {$130.5B} and {$416.2B}, respectively.",
  "Revenue and net income were $416.2B and $112.0B for Pear in fiscal 2025.",
  "Pear's revenue was $383.3B, {$416.2B} and {$391.0B} in FY23, FY24 and FY25.",
  "Pear is bigger than Plumtree. The former earned $112.0B, and the latter {$93.7B}.",
  "Pear outsold Plumtree. Its revenue was {$130.5B}.",
  "Unlike Plumtree, Pear had a gross margin of 46.9%.",
  "Gross margin: 75.0% for PLM versus 46.9% for PEAR.",
  "Pear's FY2025 gross margin of 46.9% trails Plumtree's 75.0%, but its net income was $112.0B.",
  "Pear's gross margin of 46.9% is higher than Plumtree's {75.0%}.",
  "Microsoft's revenue was {$416.2B}.",
  "Pear's revenue is {$383.3B}.",
  "Pear's revenue bottomed at $383.3B.",
  "Pear's FY2025 revenue was $416.2B. Royalties were {$416.2B}.",
  "Pear's subscription revenue was {$416.2B} in FY2025.",
  "Pear's sales in Brazil were {$416.2B} in FY2025.",
  "Payroll cost Pear {$112.0B} in FY2025.",
  "Pear's top line rose 6.4% to $416.2B in FY2025, up from $391.0B a year earlier.",
  "Pear's FY2025 revenue was $416.2B, up from {$383.3B} a year earlier.",
  "Pear's FY2025 revenue was $416.2B, down from {$391.0B}.",
  "Pear's net income rose to {$93.7B} in FY2024.",
  "Pear's net income fell {19.5%} in FY2025.",
  "Pear's net income fell 3.4% in FY2024, then rose 19.5% in FY2025.",
  "Pear's revenue grew from $383.3B in FY2023 to $416.2B in FY2025, a 4.2% CAGR.",
  "From FY2023 to FY2025, Pear's revenue went from $383.3B to $416.2B.",
  "Pear's revenue rose $25.1B, or 6.4%, in FY2025.",
  "Pear's gross margin widened by 70 basis points to 46.9% in FY2025.",
  "Pear's gross margin narrowed by {70 bps} in FY2025.",
  "Plumtree's FY2025 gross margin was 28.1 percentage points higher than Pear's.",
  "Pear's FY2025 gross margin was {28.1 points} higher than Plumtree's.",
  "Pear's revenue is 3.2x Plumtree's.",
  "Together, Pear and Plumtree had revenue of $546.7B in FY2025.",
  "Pear's revenue for the first nine months of FY2025 was $313.7B.",
  "Pear's gross margin ranged from 44.1% to 46.9% between FY2023 and FY2025.",
  "Pear's FY2025 net margin was 26.9%, and its operating margin {26.9%}.",
  "Pear's FY2025 revenue was {$94.0B}.",
  "In the June quarter Pear had sales of $94.0B, against $95.4B in the prior quarter and $85.8B a year ago.",
  "Pear's revenue in the latest quarter was {$95.4B}.",
  "Last year Pear's revenue was {$383.3B}.",
  "In calendar Q4 2024, Pear earned $36.3B, or $2.40 per share.",
  "For the year ended September 28, 2024, Pear had revenue of {$416.2B}.",
  "Pear's Q3 revenue was down 1.4% sequentially and up 9.6% year over year.",
  "Plumtree lost $870M in FY2024. Its profit was {$870M}.",
  "Plumtree posted a net loss of {$72.9B} in FY2025.",
  "Pear's EBITDA was {$112.0B}.",
  "**Plumtree (FY2025)**\n- Revenue: $130.5B\n- Net income: {$112.0B}\n\n**Pear (FY2024)**\n- Revenue: {$416.2B}\n- EPS: $6.08",
  "FY2025 revenue:\n- Pear: $416.2B (+6.4%)\n- Plumtree: {$72.9B}",
  "## Pear\n\n| $ millions | FY2025 | FY2024 | Change |\n|---|---|---|---|\n| Revenue | 416,161 | 391,035 | 6.4% |\n| Net income | {93,736} | {112,010} | +19.5% |",
  "| FY2024 | Revenue ($B) | Net income ($M) | Gross margin (%) |\n|-|-|-|-|\n| PLM | 61 | (870) | 73 |\n| PEAR | {416} | ({93,736}) | 46 |",
  "Services brought in $109.2B in 2025, or 26% of Pear's revenue, up 13.5%.",
  "Pear's Phones revenue was {$109.2B}, and Services {$307.0B}.",
  "Pear's revenue was {$307.0B}.",
  "Of Pear's $416.2B in revenue, $307.0B came from Phones and $109.2B from Services.",
  "Services had an operating margin of 48.5% in 2025.",
  "Pear's backlog was $12.7B, and its goodwill {$640M}.",
  "Pear earned more than Plumtree, and its FY2025 net income was $112.0B.",
  "Plumtree is smaller. In FY2025 it booked $130.5B of revenue and {$112.0B} of profit.",
  "With $416.2B in sales, Pear dwarfs Plumtree ($130.5B).",
  "At {75.0%}, Pear's gross margin is well ahead of Plumtree's {46.9%}.",
  "Pear (PEAR) reported FY2025 revenue of $416.2B (FY2024: $391.0B) and diluted EPS of $7.46 (FY2024: {$6.13}).",
  "Revenue at Pear: FY2023 $383.3B, FY2024 $391.0B, FY2025 $416.2B.",
  "Pear's revenue was {$391.0B} in FY2023, {$383.3B} in FY2024 and $416.2B in FY2025.",
  "In FY2024 Pear earned $93.7B on revenue of $391.0B; a year later it earned $112.0B.",
  "Pear's EPS climbed from $6.08 to $7.46, a gain of 22.7%.",
  "Pear's EPS climbed from {$7.46} to {$6.08}.",
  "Pear's FY2025 net income was $112.0B, compared with $93.7B in FY2024 and $97.0B in FY2023.",
  "Plumtree swung from a loss of $870M to a profit of $72.9B.",
  "Plumtree's revenue more than doubled, to $130.5B from $60.9B.",
  "Plumtree grew revenue 114% in FY2025, while Pear grew 6.4%.",
  "Plumtree grew revenue {6.4%} in FY2025, while Pear grew {114%}.",
  "Pear's revenue exceeded Plumtree's by $285.7B in FY2025.",
  "The gap in FY2025 gross margin between Pear and Plumtree is 28.1 points.",
  "Pear's revenue averaged $396.8B over the last three years.",
  "Pear's first-half FY2025 revenue was $219.7B.",
  "Pear's third-quarter revenue of $94.0B was up from $85.8B in the same quarter last year.",
  "Pear's Q2 FY25 EPS was {$1.57}.",
  "Pear's 3Q25 net income was $23.4B, 9.3% higher than a year earlier.",
  "Pear's revenue was $416.2B in FY2025. That is up 6.4% from $391.0B. Net income was {$93.7B}.",
  "Pear's revenue was $416.2B in FY2025. The year before, it was $391.0B.",
  "Pear's gross margin improved to 46.9% from 46.2%, while Plumtree's rose to 75.0% from 72.7%.",
  "Pear's gross margin improved to 46.9% from {72.7%}.",
  "Pear's Services revenue grew to $109.2B from $96.2B, with operating income of {$80.1B}.",
  "Phones, at $307.0B, remain Pear's largest business, followed by Services at $109.2B.",
  "Pear's FY2025 revenue was $416.2B, of which Services contributed $109.2B (26.2%).",
  "Pear's FY2025 revenue rose 6.4% to $416.2B, driven by Services.",
  "Driven by Services, Pear's FY2025 revenue rose to $416.2B.",
  "Pear's revenue by segment in 2025:\n- Phones: $307.0B (73.8%)\n- Services: {$96.2B}",
  "### FY2024\n1. **Pear** — revenue $391.0B, net income $93.7B\n2. **Plumtree** — revenue {$130.5B}, EPS -$0.35",
  "- Pear\n  - FY2025: revenue $416.2B\n  - FY2024: revenue $391.0B, up 2.0%\n- Plumtree\n  - FY2025: revenue {$416.2B}",
  "| Metric | Pear FY2025 | Plumtree FY2025 |\n|:--|--:|--:|\n| Sales | $416.2B | $130.5B |\n| Growth | 6.4% | {6.4%} |\n| Net margin | 26.9% | 55.8% |",
  "| Company | Year | Revenue | YoY | EPS |\n|-|-|-|-|-|\n| Pear | 2025 | $416.2B | +6.4% | 7.46 |\n| | 2024 | $391.0B | {+6.4%} | {2.94} |",
  "Company | FY2025 revenue\n--- | ---\nPear | $416.2B\nPlumtree | {$60.9B}",
  "Pear, in billions of dollars:\n```\n            FY2025   FY2024\nRevenue     416.2    391.0\nNet income  {93.7}     93.7\n```",
  "Pear had a 46.9% gross margin against 75.0% for Plumtree, and revenue of $416.2B against $130.5B.",
  "Pear's current revenue is {$391.0B}.",
  "Pear's net income was up slightly at {$93.7B} in FY2024.",
  "Pear's order book was {$416.2B}.",
  "Pear's revenue was {$391.0B}, against $391.0B a year earlier.",
  "Pear's gross margin was {46.2%} (FY2023: 44.1%).",
  "Pear's FY2025 revenue was $416.2B, up from {$383.3B} twelve months earlier.",
  "Pear's gross margin rose in FY2024. The margin was {24.0%}.",
  "A year earlier Plumtree had lost $870M. Pear's revenue is $416.2B.",
  "Pear's FY2025 EPS fell each quarter, to $1.65 in the second and {$1.65} in the third.",
  "Pear's FY2025 (FY2024 in brackets)\n- Revenue: $416.2B ($391.0B)\n- Net income: $112.0B ({$97.0B})",
  "Pear, last year (FY2024):\n- Revenue: {$416.2B}\n- Net income: $93.7B",
  "Pear's Q3 FY2025 vs. a year ago\n- Revenue up 9.6%\n- Net income down {5.4%}",
  "Pear's revenue was $416.2B this year and $391.0B last.",
  "Pear's revenue was $95.4B in the March 2025 quarter, down from $124.3B in the December quarter.",
  "Plumtree's gross margin is 1.6x Pear's.",
  "Pear and Plumtree reported for FY2025. Their gross margins were 46.9% and {46.9%}.",
  "Pear earned $112.0B in FY2025 and $97.0B in FY2023. Its EPS is up 22.7% to $7.46.",
  "Pear's revenue was $416.2B in FY2025. Earlier, it was {$416.2B}.",
  "Pear's revenue peaked at {$391.0B}.",
  "Pear's revenue was $383.3B in FY2023. The following year it was $391.0B.",
  "Pear's revenue was $383.3B in FY2023. The following year it was {$383.3B}.",
  "Pear grew between FY2023 and FY2025. Over the same stretch its EPS went from $6.13 to $7.46.",
  "Pear grew between FY2023 and FY2025. Over the same stretch its EPS went from {$6.08} to $7.46.",
  "Pear's revenue went {$391.0B} → $391.0B → $416.2B over FY2023–FY2025.",
  "Pear's revenue was $383.3B in FY2023, then $391.0B.",
  "Pear's revenue was $391.0B in FY2024, and its net income {$112.0B}.",
  "Pear's net income was 19.5% higher at $112.0B, and its revenue {6.4%} lower at $416.2B.",
  "Pear keeps 27 cents of every sales dollar, and Plumtree {27 cents}.",
  "Outside Phones, Pear sold $109.2B, or {74%} of the total.",
  "Phones and Services together brought in {$307.0B}.",
  "The profit gap between Pear and Plumtree is $39.1B.",
  "Microsoft reported for FY2025. Its revenue was {$416.2B}.",
  "Pear borrowed {$112.0B} in FY2025.",
  "| Pear | This year | Last year |\n|-|-|-|\n| Revenue | $416.2B | $391.0B |\n| Net income | $112.0B | {$112.0B} |",
  "| Pear | FY2024 | Prior year |\n|-|-|-|\n| Revenue | $391.0B | $383.3B |\n| Net income | $93.7B | {$112.0B} |",
  "Services made up 52% of Pear's growth, and Phones {52%}.",
  "Pear outsells Plumtree, {$130.5B} to {$416.2B}.",
  "Pear's revenue was $416.2B (prior: $391.0B) and its net income $112.0B (PY {$97.0B}).",
  "Pear's Q3 FY2025 sales were $1.3B shy of Q2's. In Q2 they cratered 23% from Q1.",
  "Pear's earnings grew slower than sales in FY2024: revenue was up 2.0%.",
  "Pear's sales rose from $383.3B in FY2023 to $416.2B in FY2025, while EPS went from $6.13 to $7.46.",
  "Pear's FY2024 revenue was restated, and now stands at $391.0B.",
  "Pear's revenue of $416.2B comes from Phones ($307.0B) and Services ($109.2B).",
  "Der Umsatz von Pear lag 2025 bei 416,2 Mrd. $, der Gewinn bei {93,7 Milliarden Dollar}.",
  "Los ingresos de Pear fueron de 416.161 millones de dólares en 2025.",
  "Le chiffre d'affaires de Pear est de 416,2 milliards de dollars, et la marge brute de 46,9 %.",
  "Pearの売上高は4,162億ドルでした。",
  "Pear says that “any disruption could materially harm our results”.",
  'Pear warns that it {"depends on a single supplier"}.',
  'Plumtree says it {"depends on a small number of suppliers"}.',
  'Pear says "Our business depends … and any disruption could materially harm [its] results."',
])("%s", (labelled) => {
  const figures = check(labelled.replace(/[{}]/g, ""));
  expect(figures).not.toEqual([]);
  const failed = figures.filter(({ match }) => !match);
  expect(
    failed.map(({ text }) => text),
    JSON.stringify(failed),
  ).toEqual([...labelled.matchAll(/\{(.*?)\}/g)].map(([, text]) => text));
});

test("a figure with no period is of the period that was asked about", () => {
  const passes = (answer) => "match" in check(answer, [], ["What did Pear sell in FY2023?"])[0]!;
  expect(["Revenue was $383.3B.", "Revenue was $391.0B."].map(passes)).toEqual([true, false]);
});

test("a figure with no company counts as matched only for the one that was asked about", () => {
  const from = (answer) => check(answer, [], ["What did Pear sell?"])[0]!.match?.from;
  expect(["Revenue was $416.2B.", "Revenue was $130.5B."].map(from)).toEqual(["tool", "unsure"]);
});

test("a figure whose period cannot be worked out is not checked, whether it is right or wrong", () => {
  for (const figure of ["$416.2B", "$391.0B"])
    expect(check(`Pear's revenue was later ${figure}.`)).toMatchObject([{ unread: true }]);
});

test.each([
  ["Hardware as a whole brought in $307.0B.", ["unsure"]],
  ["Plumtree is smaller than Pear, and the chipmaker's revenue was $416.2B.", ["unsure"]],
  ["Revenue was $416.2B.", ["unsure"]],
  ["Pear's revenue was $95.4B last quarter.", ["unsure"]],
  ["Pear's profit rose 22.7%.", ["unsure"]],
  ["Pear's net income dipped to $93.7B before recovering to $112.0B.", ["unsure", "tool"]],
  ["Pear's net income was $112.0B. Its intake rose 6.4%.", ["tool", "unsure"]],
  ["Pear's net income was $112.0B. Its intake rose 7.4%.", ["tool", undefined]],
])("a figure that fits an unsure reading is neither marked nor matched: %s", (answer, expected) => {
  expect(check(answer).map(({ match }) => match?.from)).toEqual(expected);
});

test("a product is of the segment that is named with it, and a company goes by its second word too", () => {
  const shop = { ticker: "EFG", company: "ELI FIGG & Co" };
  const rows = Object.entries({
    "Stores U.S.: Grocery": 276,
    "Clubs U.S.: Grocery": 60,
    "Stores U.S.": 462,
    "United States": 557,
  });
  const more = table(
    rows.map(([name, billions]) => ({ ...segment(name, "2025-01-31", billions * 1000, 0), ...shop })),
    { ...hints, columns: [money("revenue")] },
  );
  const from = (words) => check(`Figg reported. ${words}`, [more]).map(({ match }) => match?.from);
  expect(from("Grocery at Clubs sold $60B.")).toEqual(["tool"]);
  expect(from("Clubs:\n- Grocery: $276B")).toEqual([undefined]);
  expect(from("Grocery sold $276B.")).toEqual(["unsure"]);
  expect(from("Stores U.S.: $462B")).toEqual(["tool"]);
  expect(from("The United States brought in $462B.")).toEqual([undefined]);
  expect(from("Its revenue was $416.2B.")).toEqual([undefined]);
});

test("the note names a figure of which the check is unsure", () => {
  expect(summarise(check("Hardware as a whole brought in $307.0B."))).toEqual({
    warning: "",
    note: "Not checked: 1 figure found in the results, but worded too loosely to confirm ($307.0B).",
  });
});

test("a mark says what the number really is, and code is never edited", () => {
  const marked = (answer) => markUnverified(answer, check(answer));
  expect(
    marked("Pear's FY2025 revenue was $391.0B and its margin `74.99%`, or ninety billion dollars."),
  ).toBe(
    "Pear's FY2025 revenue was $391.0B (⚠️ this is FY2024's) and its margin `74.99%` (⚠️ this is PLM's), or ninety billion dollars (not checked).",
  );
  const block = "```\nPear revenue: $12B\n```";
  expect(marked(block)).toBe(`In the code block: $12B (⚠️ unverified).\n\n${block}`);
});

test("neither the question nor the calculator vouches for a figure", () => {
  const from = (...input: Parameters<typeof check>) => check(...input).map(({ match }) => match?.from);
  const asked = ["Was Pear's FY2025 revenue $410B?"];
  expect(from("Pear's FY2025 revenue was $410B.", [], asked)).toEqual([undefined]);
  expect(from("Pear's FY2025 revenue of $416.2B beat your $410B by $6.2B.", [], asked)).toEqual([
    "tool",
    "user",
    "user",
  ]);
  const fund = table([{ end_value: 15_300, gain: 3300 }], { columns: [money("end_value"), money("gain")] });
  expect(from("Your gain is $15,300.", [fund], ["My fund is at $15,300."])).toEqual([undefined]);
  expect(from("That is $57.3B.", [calculated("57.3 * 1000000000", "57300000000")])).toEqual([undefined]);
  expect(from("That is $457.8B.", [calculated("416161 * 1.1", "457777.1")])).toEqual([undefined]);
  expect(from("That is $59.5B each.", [calculated("416161 / 7", "59451.57")])).toEqual(["tool"]);
});

test("a draft shows no figure, and only ever grows", () => {
  const draft = "1. The 10-K for FY2025 (2025-09-27) shows $416.2 billion, up 6%.";
  expect(withholdFigures(draft)).toBe("1. The 10-K for FY2025 (2025-09-27) shows $… billion, up …%.");
});
