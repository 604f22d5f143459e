import { z } from "zod";
import { evaluate, FUNCTION_NAMES } from "../../core/arithmetic/evaluate.ts";
import { parseExpression } from "../../core/arithmetic/parse-expression.ts";
import { defineTool } from "../define-tool.ts";

export const calculate = defineTool({
  name: "calculate",
  description:
    "Evaluates arithmetic in exact decimals. Use it for any figure instead of working it out. " +
    `Takes + - * / ^, brackets, percentages (15% of 80), pi, e and ${FUNCTION_NAMES}.`,
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: { expression: z.string().trim().min(1).max(1000).describe("Such as (19.99 * 3) * (1 + 8.25%)") },
  run({ expression }) {
    const { value, exact } = evaluate(parseExpression(expression));
    const result = value.toFixed();
    const number = value.toNumber();
    return {
      text: `${expression} ${exact ? "=" : "≈"} ${result}`,
      data: { result, value: Number.isFinite(number) ? number : null, exact },
    };
  },
});
