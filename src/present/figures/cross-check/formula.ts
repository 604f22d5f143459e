import { evaluate } from "../../../core/arithmetic/evaluate.ts";
import { parseExpression } from "../../../core/arithmetic/parse-expression.ts";
import type { Evidence } from "../evidence.ts";
import { isConstant } from "../inputs.ts";
import { scan, type Written } from "../scan.ts";
import type { Source } from "./sources.ts";

/** Works a model's formula out, with each of its numbers taken from a source. A percentage counts as a fraction. */

/** A number of a formula, as a source bears it out. */
export interface Input extends Pick<Evidence, "currencies"> {
  value: number;
  /** What its last digit is worth. */
  step: number;
  origin: Evidence;
  /** A table's cell may get its unit from the model: one that the source states, a guess where it states none, or none. */
  unit: "stated" | "guessed" | "none";
}

const LONGEST = 300;
const OPERATOR = /([-+*/^()])/;
/** Growth needs no other power, and a large one would take long. */
const OTHER_POWER = /\^(?! *(?:\d\d?|0\.\d+|\( *1 *\/ *\d\d? *\))(?![\d.,]))|\^.*\^/;

/** As models and filings write arithmetic: with other signs, a result, and a negative number in brackets. */
const tidied = (formula: string): string =>
  formula
    .replace(/[=≈].*|\\/g, "")
    .replace(/×|(?<= )x(?= )/g, "*")
    .replace(/[−–]/g, "-")
    .replaceAll("÷", "/")
    .replace(/\(([$€£¥]?[\d,.]+%?)\)( ?(?:%|thousand|[mb]illion))?/g, "(-$1$2)")
    .trim();

const hasUnit = ({ scaled, kind }: Written): boolean => scaled || kind === "percent";
const inFull = ({ kind }: Written, size: number): number => (kind === "percent" ? size / 100 : size);

function inputFrom(source: Source, said: Written): Input | undefined {
  const printed = source.printedAs(said);
  const same = printed.find((each) => each.size === said.size && inFull(each, 1) === inFull(said, 1));
  const bare = printed.find((each) => !hasUnit(each));
  // A unit that the source prints beside a number outranks the model's.
  const own =
    same ?? bare ?? (printed.every(({ size }) => size === printed[0]?.size) ? printed[0] : undefined);
  const origin = own && source.originOf(own.size);
  if (!own || !origin) return undefined;
  const read = hasUnit(own) || !hasUnit(said) ? own : said;
  const isStated =
    read === own || read.kind === "percent" || source.scales.includes(Math.round(read.size / own.size));
  if (!isStated && source.scales.length > 0) return undefined;
  return {
    ...{ origin, value: inFull(read, read.size), step: inFull(read, read.step) },
    currencies: own.currencies ?? source.currencies,
    unit: !hasUnit(read) ? "none" : isStated ? "stated" : "guessed",
  };
}

/** 1, a count that multiplies or divides, or a conversion of units, which is left out since all is in full here. */
function constantOf(said: Written, before = "", after = ""): number | undefined {
  if (!before && !after) return undefined;
  if (said.kind === "percent" && said.size === 100) return 1;
  if (hasUnit(said) || !isConstant(said)) return undefined;
  if (said.size === 1 || (said.size >= 100 && Number.isInteger(Math.log10(said.size)))) return 1;
  return /[*/^]/.test(before) || after === "*" ? said.size : undefined;
}

/** Undefined unless it is arithmetic, and each of its numbers stands in one of the sources. */
export function workOut(
  formula: string,
  sources: Source[],
): { value: number; inputs: Input[]; shown: string } | undefined {
  const shown = tidied(formula);
  if (shown.length > LONGEST || OTHER_POWER.test(shown)) return undefined;
  const tokens = shown.split(OPERATOR).flatMap((token) => token.trim() || []);
  const inputs: Input[] = [];
  const terms = tokens.map((token, at) => {
    if (OPERATOR.test(token)) return token;
    const [said, another] = scan(token);
    if (!said || another) return undefined;
    const constant = constantOf(said, tokens[at - 1], tokens[at + 1]);
    if (constant !== undefined) return constant;
    const [input] = sources.flatMap((source) => inputFrom(source, said) ?? []);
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
