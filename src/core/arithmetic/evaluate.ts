import { Decimal } from "decimal.js";
import type jsep from "jsep";
import { BRACKETS } from "./parse-expression.ts";

const MAX_EXPONENT = 400;
const SHOWN_DIGITS = 30;
const NOT_ARITHMETIC =
  "That is not one arithmetic expression. Put an operator between numbers, and write 1.5, not 1,5.";
const Wide = Decimal.clone({ precision: 1000 });
// Roots and logarithms rarely have a finite result, and computing them at full precision would block the process.
const Narrow = Decimal.clone({ precision: 60 });

interface Figure {
  value: Decimal;
  exact: boolean;
}

interface Operation {
  /** The least and the most arguments. */
  takes: [number, number];
  apply(first: Decimal, ...rest: Decimal[]): Decimal;
}

const unary = (apply: (x: Decimal) => Decimal): Operation => ({ takes: [1, 1], apply });
const binary = (apply: (x: Decimal, y: Decimal) => Decimal): Operation => ({ takes: [2, 2], apply });
const variadic = (apply: Operation["apply"]): Operation => ({ takes: [1, Infinity], apply });

const SIGNS = new Map([
  ["-", unary((x) => x.neg())],
  ["+", unary((x) => x)],
]);

const OPERATORS = new Map([
  ["+", binary((x, y) => Wide.add(x, y))],
  ["-", binary((x, y) => Wide.sub(x, y))],
  ["*", binary((x, y) => Wide.mul(x, y))],
  ["/", binary((x, y) => Wide.div(x, divisor(y)))],
  ["%", binary((x, y) => Wide.mod(x, divisor(y)))],
  ["**", binary(power)],
]);

const FUNCTIONS = new Map<string, Operation>([
  ["abs", unary((x) => x.abs())],
  ["round", { takes: [1, 2], apply: round }],
  ["floor", unary((x) => settled(x).floor())],
  ["ceil", unary((x) => settled(x).ceil())],
  ["min", variadic((...xs) => Wide.min(...xs))],
  ["max", variadic((...xs) => Wide.max(...xs))],
  ["sum", variadic((...xs) => Wide.sum(...xs))],
  ["mean", variadic((...xs) => Wide.sum(...xs).div(xs.length))],
  ["sqrt", unary((x) => Narrow.sqrt(x))],
  ["exp", unary((x) => power(Narrow.exp(1), x))],
  ["ln", unary((x) => Narrow.ln(narrowed(x)))],
  ["log10", unary((x) => Narrow.log10(narrowed(x)))],
  ["log2", unary((x) => Narrow.log2(narrowed(x)))],
]);

const CONSTANTS = new Map([
  ["pi", Narrow.acos(-1)],
  ["e", Narrow.exp(1)],
]);

export const FUNCTION_NAMES = [...FUNCTIONS.keys()].join(", ");

export function evaluate(expression: jsep.Expression): Figure {
  const { value, exact } = walk(expression);
  return { value: exact ? value : value.toSignificantDigits(SHOWN_DIGITS), exact };
}

function walk(expression: jsep.Expression): Figure {
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case "Literal":
      if (typeof node.value !== "number") throw new Error(`${node.raw} is not a number.`);
      return inRange({ value: new Wide(node.raw), exact: true });
    case "Identifier": {
      const value = CONSTANTS.get(node.name);
      if (!value) throw new Error(`"${node.name}" is not a number. Leave out units and currency signs.`);
      return { value, exact: false };
    }
    case "UnaryExpression":
      return perform(SIGNS, node.operator, [node.argument]);
    case "BinaryExpression": {
      const left = node.left as jsep.CoreExpression;
      // In mathematics a power binds tighter than a sign; in jsep it does not.
      if (node.operator === "**" && left.type === "UnaryExpression") {
        return perform(SIGNS, left.operator, [{ ...node, left: left.argument }]);
      }
      return perform(OPERATORS, node.operator, [left, node.right]);
    }
    case "CallExpression": {
      const callee = node.callee as jsep.CoreExpression;
      if (callee.type !== "Identifier") throw new Error(NOT_ARITHMETIC);
      if (callee.name !== BRACKETS) return perform(FUNCTIONS, callee.name, node.arguments);
      const [inner, extra] = node.arguments;
      if (!inner || extra) throw new Error(NOT_ARITHMETIC);
      return walk(inner);
    }
    default:
      throw new Error(NOT_ARITHMETIC);
  }
}

function perform(operations: Map<string, Operation>, name: string, operands: jsep.Expression[]): Figure {
  const operation = operations.get(name);
  if (!operation) throw new Error(`"${name}" is not supported. Use + - * / ^ % or ${FUNCTION_NAMES}.`);
  const figures = operands.map(walk);
  const [first, ...rest] = figures.map((figure) => figure.value);
  const [least, most] = operation.takes;
  if (!first || figures.length < least || figures.length > most) {
    throw new Error(`${name} cannot take ${figures.length} arguments.`);
  }
  const value = operation.apply(first, ...rest);
  if (value.isNaN())
    throw new Error(`${name} has no real value for ${first.toSignificantDigits(10).toString()}.`);
  // With long operands a narrow result can round to something short: sqrt(1e200 + 1) is not 1e100.
  const fits = (operand: Decimal) => value.constructor === Wide || operand.toFixed().length <= 20;
  const exact = figures.every((figure) => figure.exact && fits(figure.value)) && !wasRounded(value);
  return inRange({ value, exact });
}

/** A result that all but fills its precision has been cut off there. */
function wasRounded(value: Decimal): boolean {
  return value.sd() > (value.constructor as Decimal.Constructor).precision - 10;
}

function settled(value: Decimal): Decimal {
  // Without this, floor(1 / 3 * 3) would be 0.
  return new Wide(wasRounded(value) ? value.toSignificantDigits(50) : value);
}

function narrowed(value: Decimal): Decimal {
  return value.toSignificantDigits(Narrow.precision);
}

function inRange(figure: Figure): Figure {
  const { value } = figure;
  if (!value.isFinite() || value.e >= MAX_EXPONENT) {
    throw new Error(`A value is infinite or too large. The limit is 10^${MAX_EXPONENT}.`);
  }
  return value.e < -MAX_EXPONENT ? { value: new Wide(0), exact: false } : figure;
}

function divisor(value: Decimal): Decimal {
  if (value.isZero()) throw new Error("The expression divides by zero.");
  return value;
}

function power(base: Decimal, exponent: Decimal): Decimal {
  if (exponent.abs().gt(100_000)) throw new Error("An exponent is too large. The limit is 100,000.");
  const staysExact = exponent.isInteger() && !wasRounded(base) && exponent.abs().lte(Wide.precision * 2);
  return staysExact ? Wide.pow(base, exponent) : Narrow.pow(narrowed(base), narrowed(exponent));
}

function round(value: Decimal, places: Decimal = new Wide(0)): Decimal {
  if (!places.isInteger() || places.lt(0) || places.gt(100)) {
    throw new Error("round takes a whole number of decimal places from 0 to 100.");
  }
  return settled(value).toDecimalPlaces(places.toNumber(), Decimal.ROUND_HALF_UP);
}
