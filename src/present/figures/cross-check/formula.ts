import { evaluate } from "../../../core/arithmetic/evaluate.ts";
import { parseExpression } from "../../../core/arithmetic/parse-expression.ts";
import { isConstant } from "../inputs.ts";
import { scan, type Written } from "../scan.ts";
import type { Input, Source } from "./source.ts";

/** Works a model's formula out, with each of its numbers taken from a source. A percentage counts as a fraction. */

const LONGEST = 300;
const OPERATOR = /([-+*/^()])/;
const BRACKETED = /\(([$€£¥]?[\d,.]+ ?(?:%|[a-z]+)?)\)( ?(?:%|thousand|[mb]illion))?/g;
/** Growth needs no other power, and a large one would take long. */
const OTHER_POWER = /\^(?! *(?:\d\d?|0\.\d+|\( *1 *\/ *\d\d? *\))(?![\d.,]))|\^.*\^/;

/** As models and filings write arithmetic: with other signs, a result, and a negative number in brackets. */
const tidied = (formula: string): string =>
  formula
    .replace(/[=≈].*|\\/g, "")
    .replace(/×|(?<= )x(?= )/g, "*")
    .replace(/[−–]/g, "-")
    .replaceAll("÷", "/")
    .replace(BRACKETED, "(-$1$2)")
    .trim();

/** 1, or a count that multiplies or divides. A conversion of units counts as 1, since all is in full here. */
function constantOf(said: Written, isPrinted: boolean, before = "", after = ""): number | undefined {
  if (!before && !after) return undefined;
  if (said.kind === "percent" && said.size === 100) return 1;
  if (said.kind !== "plain" || !isConstant(said)) return undefined;
  if (said.size >= 100 && Number.isInteger(Math.log10(said.size)))
    return !isPrinted || before === "*" ? 1 : undefined;
  return said.size === 1 || /[*/^]/.test(before) || after === "*" ? said.size : undefined;
}

/** Undefined unless it is arithmetic, and each of its numbers stands in one of the sources. */
export function workOut(
  formula: string,
  sources: Source[],
): { value: number; inputs: Input[]; shown: string } | undefined {
  if (formula.length > LONGEST) return undefined;
  const shown = tidied(formula);
  if (OTHER_POWER.test(shown)) return undefined;
  const tokens = shown.split(OPERATOR).flatMap((token) => token.trim() || []);
  const inputs: Input[] = [];
  const terms = tokens.map((token, at) => {
    if (OPERATOR.test(token)) return token;
    const [said, another] = scan(token);
    if (!said || another) return undefined;
    const [input] = sources.flatMap((source) => source.trace(said) ?? []);
    const constant = constantOf(said, !!input && input.unit !== "stated", tokens[at - 1], tokens[at + 1]);
    if (constant !== undefined) return constant;
    if (input) inputs.push(input);
    return input?.value;
  });
  if (inputs.length === 0 || terms.includes(undefined)) return undefined;
  try {
    return { value: evaluate(parseExpression(terms.join(" "))).value.toNumber(), inputs, shown };
  } catch {
    return undefined;
  }
}
