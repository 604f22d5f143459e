import { agree, amountOf, describe, eachOf, near, orZero } from "./checks.ts";
import { gap, isFigure, NOT_REPORTED, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context, Line, Reported } from "./line.ts";
import { labelled } from "./printed.ts";
import { PRETAX } from "./revenue.ts";

export const PARENTS_SHARE = ["NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent"];
export const MINORITY_SHARE = [
  "NetIncomeLossAttributableToNoncontrollingInterest",
  "ProfitLossAttributableToNoncontrollingInterests",
];
export const TO_COMMON = ["NetIncomeLossAvailableToCommonStockholdersBasic"];
const MINORITY_PARTS = [
  "NetIncomeLossAttributableToNonredeemableNoncontrollingInterest",
  "NetIncomeLossAttributableToRedeemableNoncontrollingInterest",
];
const PREFERRED = [
  "PreferredStockDividendsIncomeStatementImpact",
  "PreferredStockDividendsAndOtherAdjustments",
  "DividendsPreferredStock",
];
export const NET_INCOME_CONCEPTS = [...MINORITY_PARTS, ...PREFERRED];

const NET_INCOME_LABEL = /^net (income|loss|earnings|\(loss\))[\s/()a-z]{0,12}$/i;

const afterTax = (same: Reported): number =>
  amountOf(same(PRETAX)) -
  amountOf(same(["IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"]));

const minorityShare = (same: Reported): Reading =>
  orElse(same(MINORITY_SHARE), () => sum("minority interests", eachOf(same, MINORITY_PARTS)));

/** The parent's share. Filers put the tags for before and after minority interests on either line, so the sums decide. */
export function netIncome({ reported, beside, hasAround, printed }: Context): Reading {
  const first = orElse(reported(PARENTS_SHARE), () => reported(["ProfitLoss", ...TO_COMMON]));
  if (!isFigure(first))
    return printed("income", (rows) => labelled(NET_INCOME_LABEL)(rows).slice(0, 1)) ?? first;
  const same = beside(first);
  const [all, minority] = [same(["ProfitLoss"]), minorityShare(same)];
  const [common, preferred] = [same(TO_COMMON), same(PREFERRED)];
  const beforePreferred = amountOf(common) + orZero(preferred);
  const lessMinority = (whole: Reading): Reading =>
    sum("consolidated income − minority interests", [whole], [minority]);
  const isParents = (reading: Reading): boolean => agree(amountOf(reading), beforePreferred);
  const hasMinority = Math.abs(orZero(minority)) > Math.abs(amountOf(first)) * 0.004;

  if (amountOf(first) !== 0 && agree(amountOf(first), -afterTax(same)))
    return gap("tagged with the opposite sign to income before tax less tax");
  if (isFigure(same(PARENTS_SHARE))) {
    const includesMinority = hasMinority && !isParents(first) && agree(amountOf(first), afterTax(same));
    if (!includesMinority) return first;
    const isProven = isParents(lessMinority(first)) || amountOf(first) === amountOf(all);
    return isProven ? lessMinority(first) : withNote(first, "may include the share of minority interests");
  }
  const fromCommon = (): Reading => {
    if (orZero(preferred) !== 0)
      return sum("income to common stock + preferred dividends", [common, preferred]);
    if (near(amountOf(common), afterTax(same) - orZero(minority), 0.001)) return common;
    if (hasAround(PREFERRED) && !isFigure(preferred))
      return gap("only the income after preferred dividends is tagged for this period");
    return withNote(common, "as reported for common stock, after any preferred dividends");
  };
  if (!isFigure(all)) return fromCommon();
  if (isFigure(minority)) {
    const derived = lessMinority(all);
    if (!hasMinority || isParents(derived)) return derived;
    if (isParents(all) || agree(amountOf(all), afterTax(same) - amountOf(minority))) return all;
    if (!isFigure(common) || near(amountOf(derived), beforePreferred, 0.03)) return derived;
    return gap(
      `income less minority interests does not match the income to common stock, ${describe(common)}`,
    );
  }
  if (isFigure(common) && !near(amountOf(all), beforePreferred, 0.01)) return fromCommon();
  const parents = printed("income", (rows) =>
    rows
      .filter(({ label }) => !(/common/i.test(label) && rows.some((row) => /preferred/i.test(row.label))))
      .filter(({ label }) => /^net .*attributable to (?!non|redeem|minor|pref|partic)/i.test(label))
      .slice(0, 1),
  );
  if (isFigure(parents)) return parents;
  if (!hasAround([...MINORITY_SHARE, ...MINORITY_PARTS]))
    return withNote(all, "no minority interests are reported");
  return isFigure(common)
    ? fromCommon()
    : gap("the share of minority interests is not tagged for this period");
}

/** A rule for an amount that is taken from one line to give another. Some filers tag it as they print it, negative. */
export const deduction =
  (from: string[], leaves: string[]) =>
  ({ reported, beside }: Context): Reading => {
    const [tagged, same] = [reported(), beside(reported())];
    const difference = amountOf(same(from)) - amountOf(same(leaves));
    return amountOf(tagged) < 0 && near(-amountOf(tagged), difference, 0.03)
      ? gap("tagged with the opposite sign to what the lines around it show")
      : tagged;
  };

const DISCONTINUED = [
  "IncomeLossFromDiscontinuedOperationsNetOfTax",
  "IncomeLossFromDiscontinuedOperationsNetOfTaxAttributableToReportingEntity",
];

/** A company with no discontinued operations may tag its earnings per share only as those of continuing ones. */
export function earningsPerShare(concept: string): Pick<Line, "alsoReads" | "rule"> {
  const continuing = [concept, "IncomeLossFromContinuingOperationsPerBasicAndDilutedShare"];
  return {
    alsoReads: [...continuing, ...DISCONTINUED],
    rule: ({ reported, hasAround }) =>
      orElse(reported(), () =>
        hasAround(DISCONTINUED) ? NOT_REPORTED : withNote(reported(continuing), "from continuing operations"),
      ),
  };
}

/** What earnings per share are worked out from. */
export const incomeToCommon = (line: (key: "net_income" | "net_income_common_stock") => Reading): Reading =>
  orElse(line("net_income_common_stock"), () => line("net_income"));
