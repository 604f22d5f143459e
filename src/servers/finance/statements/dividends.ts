import { daysBetween } from "../dates.ts";
import { isYear } from "./calendar.ts";
import { amountOf } from "./checks.ts";
import { gap, isFigure, orElse, type Reading, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { incomeToCommon } from "./net-income.ts";

/** Some filers tag one quarter's dividend as the year's, which the cash that they paid reveals. */
export function dividendsPerShare({ reported, beside, line }: Context): Reading {
  const stated = reported();
  if (!isFigure(stated)) return stated;
  // Lines are adjusted for later splits, so one is used only if the dividend's own filing gives no earnings per share.
  const earnings = orElse(beside(stated)(["EarningsPerShareDiluted", "EarningsPerShareBasic"]), () =>
    line("earnings_per_share_diluted"),
  );
  // Earnings of a few cents are rounded too coarsely to give a count.
  const shares =
    Math.abs(amountOf(earnings)) < 0.2
      ? amountOf(beside(stated)(["WeightedAverageNumberOfSharesOutstandingBasic"]))
      : amountOf(incomeToCommon(line)) / amountOf(earnings);
  const { start = "", end = "" } = stated.facts[0] ?? {};
  const share = (amountOf(stated) * shares) / amountOf(line("dividends_and_other_cash_distributions"));
  if (!isYear(daysBetween(start, end)) || !(share > 0 && share < 0.5)) return stated;
  return share > 0.22 && share < 0.29
    ? gap("the tagged amount is a quarter of the dividends paid, so it is not the year's")
    : withNote(stated, "accounts for less than half of the dividends paid");
}
