import { MARKET_CURRENCY } from "../market/market.ts";
import { endingBefore, type Period, yearBefore } from "../statements/calendar.ts";
import { amountOf, near } from "../statements/checks.ts";
import {
  divide,
  type Figure,
  gap,
  isFigure,
  NOT_REPORTED,
  orElse,
  type Reading,
  sum,
  withNote,
} from "../statements/figure.ts";
import type { Financials } from "../statements/financials.ts";
import { incomeToCommon } from "../statements/net-income.ts";
import { BY_CLASS } from "../statements/share-class.ts";
import { multiply } from "./investment.ts";

/** Today's price goes with the newest figures, so only the newest period has these measures. */
const atPrice =
  (measure: (financials: Financials, latest: Period, price: Figure) => Reading) =>
  (financials: Financials, period: Period, price: Reading = NOT_REPORTED): Reading => {
    if (period !== financials.calendar[period.kind][0])
      return gap("given for the newest period only, as it takes today's price");
    if (!isFigure(price)) return price;
    if (period.currency !== MARKET_CURRENCY)
      return gap(
        `not meaningful: the price is in ${MARKET_CURRENCY} and the statements in ${period.currency}`,
      );
    const reading = measure(financials, financials.calendar.ttm[0] ?? period, price);
    const isForeign = isFigure(reading) && reading.facts.some(({ form }) => form.startsWith("20-F"));
    return isForeign
      ? gap("the listed share may be an ADR, and the filing's tags do not say how many shares it stands for")
      : reading;
  };

/** All classes of shares, in terms of the listed one. Earnings per share show whether a count covers them all. */
function sharesOf(financials: Financials, latest: Period): Reading {
  const { annual, quarterly } = financials.calendar;
  const filed = (latest.endsYear ? annual[0] : quarterly[0]) ?? latest;
  const earnings = financials.read("earnings_per_share_diluted", filed);
  const income = incomeToCommon((key) => financials.read(key, filed));
  const implied = Math.abs(amountOf(earnings)) >= 0.2 ? amountOf(income) / amountOf(earnings) : NaN;
  const count = orElse(financials.coverShares(latest), () => financials.read("outstanding_shares", latest));
  const isByClass = isFigure(earnings) && earnings.notes.includes(BY_CLASS);
  if (isFigure(count) && (!isByClass || near(amountOf(count), implied, 0.05))) {
    return Number.isFinite(implied) && !near(amountOf(count), implied, 0.2)
      ? withNote(count, "the count of shares is far from the one behind earnings per share")
      : count;
  }
  if (isByClass)
    return withNote(
      divide("net income / diluted EPS", income, earnings),
      "an estimate, with all classes counted as the listed one",
    );
  return withNote(
    financials.read("weighted_average_shares_diluted", filed),
    "an estimate, from the period's average of diluted shares",
  );
}

export const marketValue = atPrice((financials, latest, price) => {
  const shares = sharesOf(financials, latest);
  if (!isFigure(shares)) return shares;
  const value = multiply("price × shares outstanding", price, shares);
  return { ...value, value: value.value.round() };
});

/** Unlike earnings per share, dividends per share add up. */
function trailingDividends(financials: Financials, latest: Period): Reading {
  const { annual, quarterly } = financials.calendar;
  const paid = (period: Period | undefined): Reading =>
    period ? financials.read("dividends_per_common_share", period) : NOT_REPORTED;
  if (latest.endsYear) return paid(latest);
  const lastYear = paid(endingBefore(annual, latest.yearStart));
  const since = quarterly.filter(({ yearStart }) => yearStart === latest.yearStart);
  const trailing = sum(
    "twelve months' dividends",
    [lastYear, ...since.map(paid)],
    since.map((quarter) => paid(yearBefore(quarterly, quarter))),
  );
  return orElse(trailing, () => withNote(lastYear, "from the last fiscal year's dividends"));
}

export const dividendYield = atPrice((financials, latest, price) =>
  divide("twelve months' dividends per share / price", trailingDividends(financials, latest), price),
);
