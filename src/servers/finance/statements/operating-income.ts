import { agree, amountOf, near, NOT_BORNE_OUT, orZero } from "./checks.ts";
import { figureOr, gap, isFigure, type Reading, withNote } from "./figure.ts";
import type { Context, Reported } from "./line.ts";
import { correctedBy, faceRow } from "./on-face.ts";
import { ALL_COSTS, PRETAX, REVENUE_TOTALS } from "./revenue.ts";

const FROM_A_NOTE = "seems to be a note's figure, such as the segments' total before corporate costs";
const TOO_HIGH = "not checked against a printed statement, and well above income before interest and tax";

const printedRow = faceRow(
  "income",
  /^(operating (income|profit|earnings|loss)( \(loss\))?|(income|earnings|loss)( \(loss\))? from operations)$/i,
);

/** A company that prints no operating income may put the tag on the total of its segments' profits. */
export function operatingIncome(context: Context): Reading {
  const { reported, beside, line, fitsYear } = context;
  const tagged = reported();
  if (!isFigure(tagged)) return figureOr(printedRow(context), tagged);
  const of = (names: string[]): number => amountOf(beside(tagged)(names));
  const [sales, expenses] = [amountOf(line("revenue")), of(["OperatingExpenses", "OperatingExpense"])];
  const implied = [sales - of(ALL_COSTS), sales - expenses, of(["GrossProfit"]) - expenses, -expenses];
  if (implied.some((each) => agree(each, amountOf(tagged)))) return tagged;
  const row = printedRow(context);
  if (isFigure(row)) return correctedBy(row, tagged);
  const beforeInterest = of(PRETAX) + orZero(line("interest_expense"));
  const excess = (amountOf(tagged) - beforeInterest) / Math.abs(beforeInterest);
  if (row) {
    return excess > 0.1
      ? gap(`the statement prints none, and the tagged amount ${FROM_A_NOTE}`)
      : withNote(tagged, FROM_A_NOTE);
  }
  // Unread, a statement that goes from all costs straight to income before tax has no such row either.
  const skipsIt = (each: Reported): boolean =>
    near(amountOf(each(REVENUE_TOTALS)), amountOf(each(ALL_COSTS)) + amountOf(each(PRETAX)), 0.001);
  if ([beside(tagged), reported].some(skipsIt)) return withNote(tagged, FROM_A_NOTE);
  const overheads = of(["SellingGeneralAndAdministrativeExpense"]) + orZero(line("research_and_development"));
  if (excess <= 0.1 || agree(amountOf(line("gross_profit")) - overheads, amountOf(tagged))) return tagged;
  if (excess > 0.1) return withNote(tagged, TOO_HIGH);
  // This filing has no statement for the period, as in a summary of five years, so the one that has decides.
  const pretax = reported(PRETAX);
  if (isFigure(pretax)) return isFigure(beside(pretax)()) ? tagged : withNote(tagged, FROM_A_NOTE);
  return fitsYear(tagged) ? tagged : withNote(tagged, NOT_BORNE_OUT);
}
