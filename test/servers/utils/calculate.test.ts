import fc from "fast-check";
import { expect, test } from "vitest";
import utils from "../../../src/servers/utils/index.ts";
import { connectBundled } from "../../support/bundled-client.ts";

test.each([
  ["0.1 + 0.2", "0.3"],
  ["9007199254740993 + 2", "9007199254740995"],
  ["2^100", "1267650600228229401496703205376"],
  ["-2^2", "-4"],
  ["(-2)^2", "4"],
  ["2^3^2", "512"],
  ["2^-2", "0.25"],
  ["15% of 80", "12"],
  ["(19.99 * 3) * (1 + 8.25%)", "64.917525"],
  ["10 % 3", "1"],
  [" 1,234.50 × 2 − 9 ÷ 3 = ", "2466"],
  ["3 x 4", "12"],
  ["ROUND(2.675, 2)", "2.68"],
  ["sqrt(144) + max(1, 200) + mean(1, 2)", "213.5"],
  ["log10(1000) + log2(8)", "6"],
  ["(1e300 + 1) - 1e300", "1"],
])("%s is exactly %s", async (expression, result) => {
  const { data } = await connectBundled(utils);
  expect(await data("calculate", { expression })).toMatchObject({ result, exact: true });
});

test.each([
  ["1 / 3", `0.${"3".repeat(30)}`],
  ["sqrt(2)", "1.41421356237309504880168872421"],
  ["sqrt(1 + 1e-70)", "1"],
  ["floor(1 / 3 * 3)", "1"],
  ["round(2 * π, 4)", "6.2832"],
  ["round(ln(exp(2)), 9)", "2"],
])("%s is marked as rounded", async (expression, result) => {
  const { call } = await connectBundled(utils);
  expect(await call("calculate", { expression })).toMatchObject({
    text: `${expression} ≈ ${result}`,
    data: { exact: false },
  });
});

test.each([
  ["1 / (2 - 2)", "divides by zero"],
  ["sqrt(-1)", "no real value"],
  ["9^9^9", "exponent is too large"],
  ["10^500", "too large"],
  ["2 +", "Cannot read"],
  ["1,5 + 1", "write 1.5"],
  ["max(1,200)", "thousands or arguments"],
  ["$5 + 1", "currency signs"],
  ["sqrt(1, 2)", "cannot take 2"],
  ["constructor(1)", "not supported"],
  ["process.exit(1)", "not one arithmetic expression"],
  ["1+".repeat(600), "1000"],
])("refuses bad expression %#", async (expression, cause) => {
  const { error } = await connectBundled(utils);
  expect(await error("calculate", { expression })).toContain(cause);
});

test("whole numbers of any size agree with BigInt", async () => {
  const { data } = await connectBundled(utils);
  await fc.assert(
    fc.asyncProperty(fc.bigInt(), fc.bigInt(), fc.bigInt(), async (a, b, c) => {
      const { result } = await data("calculate", { expression: `${a} * ${b} - ${c}` });
      expect(result).toBe(String(a * b - c));
    }),
  );
});
