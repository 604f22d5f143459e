import { expect, test } from "vitest";
import { checkFigures } from "../../src/present/index.ts";

test.each([
  [
    "| | 2025 | 2024 | 2023 |\n| Fees | $410 | $390 | |",
    "Fees were $410 in 2025.",
    "Fees were $410 in 2024.",
  ],
  ["Memory used is 1.5GB.", "Memory used is 1.5 GB.", "Memory used is 1.5 MB."],
  ["Margin was -4.2% in 2025.", "Margin was -4.2% in 2025.", "Margin was 4.2% in 2025."],
  ["2025 | 2024\nNet income | (120) | (80)", "Net income was -$120 in 2025.", "Net income rose $40 in 2025."],
  ["2025 | 2024\nRent | $310 | $290", "Rent was $310 in 2025.", "Rent in Japan was $310 in 2025."],
  ["In euros:\n\n2025 | 2024\nRent | 310 | 290", "Rent was €310 in 2025.", "Rent was $310 in 2025."],
])("%j bears out %j, but not %j", (text, right, wrong) => {
  const results = [{ content: [{ type: "text", text }] }];
  const isMatched = (answer: string) =>
    checkFigures(answer, { results, userTexts: [] }).some(({ match }) => match?.from === "tool");
  expect([right, wrong].map(isMatched)).toEqual([true, false]);
});
