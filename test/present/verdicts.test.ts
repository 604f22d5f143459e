import { expect, test } from "vitest";
import { summarise } from "../../src/present/figures/marks.ts";
import { markUnverified, withholdFigures } from "../../src/present/index.ts";
import { calculated, check, hints, money, segment, table } from "./pear-and-plum.ts";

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

test("a segment is the sum of its products, and some segments may be added up", () => {
  const rows = Object.entries({ "Ovens: Europe": 30, "Ovens: Asia": 11, "Mixers®": 7, Scales: 5 }).map(
    ([name, size]) => ({ ...segment(name, "2025-09-27", size * 1010, 0), ticker: "FIG", company: "Figg Co" }),
  );
  const more = table(rows, {
    subject: ["ticker", "company"],
    period: ["report_period"],
    columns: [money("revenue")],
  });
  const from = (words) => check(`Figg reported. ${words}`, [more]).map(({ match }) => match?.from);
  expect(from("Ovens sold $41.4B, and Mixers $7.07B.")).toEqual(["tool", "tool"]);
  expect(from("Its two smallest lines sold $12.1B.")).toEqual(["unsure"]);
  expect(from("Its two smallest lines sold $13.3B.")).toEqual([undefined]);
});

test("net cash and a tax benefit are told from net debt and a charge", () => {
  const rows = [
    { ticker: "FIG", company: "Figg Co", fiscal_period: "FY2025", debt: 9e9, cash: 4e9, tax: -2e9 },
  ];
  const more = table(rows, { ...hints, columns: [money("debt"), money("cash"), money("tax")] });
  const passes = (words) => check(`Figg had ${words} in FY2025.`, [more])[0]!.match?.from === "tool";
  const answers = ["net debt of $5B", "net cash of $5B", "a tax benefit of $2B", "a tax expense of $2B"];
  expect(answers.map(passes)).toEqual([true, false, true, false]);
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
  const quoting = 'It says "sales fell 3%", and “costs rose”.\n> We may lose money.\nSo';
  expect(withholdFigures(quoting)).toBe('It says "…", and “…”.\n> …\nSo');
  for (let length = 0; length < quoting.length; length++)
    expect(withholdFigures(quoting).startsWith(withholdFigures(quoting.slice(0, length)))).toBe(true);
});

test("the whole of a line does not confirm its foreign part", () => {
  expect(check("Pear's foreign net income was $112.0B in FY2025.")).toMatchObject([{ unread: true }]);
});

test("a quotation may leave out a footnote's mark", () => {
  const results = [{ structuredContent: { text: "Sales of Crusty¹ loaves rose in the north." } }];
  const [quoted] = check('It says "sales of Crusty loaves rose".', results);
  expect(quoted?.match?.from).toBe("tool");
});
