import { Decimal } from "decimal.js";
import { derive, divide, type Figure, gap, isFigure, type Reading, sum, term } from "../statements/figure.ts";

export const multiply = (formula: string, a: Figure, b: Figure): Figure =>
  derive(formula, `${term(a)} × ${term(b)}`, a.value.times(b.value), [a, b]);

export function returnOnInvestment(
  cost: Reading,
  endValue: Reading,
  income?: Figure,
): { gain: Reading; total_return: Reading } {
  const formula = income ? "end value + income − cost" : "end value − cost";
  const gain = sum(formula, income ? [endValue, income] : [endValue], [cost]);
  return { gain, total_return: divide(`(${formula}) / cost`, gain, cost) };
}

/** The yearly rate that compounds to `total`. */
export function annualize(total: Reading, years: Decimal): Reading {
  if (!isFigure(total)) return total;
  if (years.lt(1)) return gap("not meaningful for less than a year");
  const rate = total.value.plus(1).pow(Decimal.div(1, years)).minus(1);
  const arithmetic = `(1 + ${term(total)}) ^ (1 / ${years.toDecimalPlaces(4).toFixed()}) − 1`;
  return derive("(1 + return) ^ (1 / years) − 1", arithmetic, rate, [total]);
}
