import { addDistinct, agree, amountOf, near, orZero, warn } from "./checks.ts";
import { gap, isFigure, orElse, type Reading, sum } from "./figure.ts";
import type { Context, Reported } from "./line.ts";
import { labelled, type PrintedRow } from "./printed.ts";
import { ALL_COSTS, COST_TOTALS, PRETAX, REVENUE_TOTALS } from "./revenue.ts";

/** Each list is one kind of cost, under its several names. */
const COST_KINDS = [
  ["CostOfGoodsSold", "CostOfGoodsSoldExcludingDepreciationDepletionAndAmortization"],
  ["CostOfServices", "CostOfServicesExcludingDepreciationDepletionAndAmortization"],
  ["CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization"],
  ["LicenseCosts"],
  ["MaintenanceCosts"],
  ["ContractRevenueCost"],
];
/** Costs of what is sold that filers report beside their cost of revenue. */
const DIRECT = [
  "PolicyholderBenefitsAndClaimsIncurredNet",
  "PolicyholderBenefitsAndClaimsIncurredHealthCare",
  "HealthCareOrganizationMedicalClaimsExpense",
  "DirectOperatingCosts",
  "UtilitiesOperatingExpenseMaintenanceAndOperations",
];
const SELLING_AND_GENERAL = "SellingGeneralAndAdministrativeExpense";
const SELLING = ["SellingAndMarketingExpense", "SellingExpense", "MarketingExpense", "DistributionCosts"];
const GENERAL = ["GeneralAndAdministrativeExpense", "AdministrativeExpense"];
const OTHER_OVERHEADS = [
  ["ResearchAndDevelopmentExpense", "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost"],
  ["ResearchAndDevelopmentInProcess"],
  ["DepreciationAndAmortization", "DepreciationDepletionAndAmortization", "AmortizationOfIntangibleAssets"],
  ["RestructuringCharges"],
  ["GoodwillImpairmentLoss"],
  ["AssetImpairmentCharges", "ImpairmentOfIntangibleAssetsExcludingGoodwill"],
];
export const COST_CONCEPTS = [
  ...COST_KINDS.flat(),
  ...DIRECT,
  ...SELLING,
  ...GENERAL,
  ...OTHER_OVERHEADS.flat(),
];

/** The costs between revenue and profit that are neither `cost` nor a known overhead. */
function unexplained(same: Reported, sales: number, cost: number): { amount: number; hasOverheads: boolean } {
  const of = (names: string[]): number => orZero(same(names));
  const profit = amountOf(
    orElse(same(["OperatingIncomeLoss", "ProfitLossFromOperatingActivities"]), () => same(PRETAX)),
  );
  const all = Number.isFinite(profit) ? sales - profit : amountOf(same(ALL_COSTS));
  const itemised =
    (of([SELLING_AND_GENERAL]) || of(SELLING) + of(GENERAL)) +
    OTHER_OVERHEADS.reduce((total, names) => total + of(names), 0);
  // Some filers' operating expenses are all of their costs.
  const stated = near(of(["OperatingExpenses"]), all, 0.02) ? 0 : of(["OperatingExpenses"]);
  const overheads = Math.max(itemised, stated);
  return { amount: all - cost - overheads, hasOverheads: overheads > 0 };
}

/** A row that names itself the cost of all sales, or else each row of a cost that is only printed in parts. */
function printedCost(rows: PrintedRow[]): PrintedRow[] {
  const whole = labelled(/^costs? of (net |total )?(revenues?|sales)\b(?!\s*[-–—:]| of)/i)(rows).filter(
    ({ members }) => !members,
  );
  if (whole.length === 1) return whole;
  const parts = rows.filter(({ name }) => COST_TOTALS.includes(name));
  const isFlat = parts.every(({ members, label }) => members && !/^total/i.test(label));
  return isFlat && !rows.some(({ name }) => DIRECT.includes(name)) ? parts : [];
}

export function costOfRevenue({ line, reported, beside, printed }: Context): Reading {
  const revenue = line("revenue");
  const first = reported([...COST_TOTALS, ...COST_KINDS.flat()]);
  const orPrinted = (reading: Reading): Reading => {
    const row = printed("income", printedCost);
    return isFigure(row) ? row : reading;
  };
  if (!isFigure(first)) return isFigure(revenue) ? orPrinted(first) : first;
  const same = beside(first);
  const parts = addDistinct(COST_KINDS.map((names) => same(names)));
  const options = [first, ...COST_TOTALS.map((name) => same([name])), parts].filter(isFigure);
  const revenues = [...REVENUE_TOTALS, "SalesRevenueGoodsNet"]
    .map((name) => amountOf(same([name])))
    .filter(Number.isFinite);
  const sales = amountOf(revenue);
  const sharesFiling =
    revenue.value && first.facts.some(({ accn }) => revenue.facts.some((fact) => fact.accn === accn));
  if (
    revenue.value &&
    !sharesFiling &&
    revenues.length > 0 &&
    !revenues.some((each) => near(each, sales, 0.001))
  ) {
    return gap("revenue was recast in a later filing, which gives no costs on the same basis");
  }
  const gross = amountOf(same(["GrossProfit"]));
  const proven = options.find((option) =>
    [sales, ...revenues].some((each) => agree(each - amountOf(option), gross)),
  );
  if (proven) return proven;
  // No part is larger than the whole.
  const cost = options.reduce((most, option) => (option.value.gt(most.value) ? option : most));
  if (!isFigure(revenue)) return cost;
  if (Number.isFinite(gross))
    return orPrinted(warn(cost, "does not equal revenue less the reported gross profit"));

  const { amount, hasOverheads } = unexplained(same, sales, amountOf(cost));
  const direct = DIRECT.some((name) => amountOf(same([name])) > sales * 0.05);
  if (direct || (amount > sales * 0.1 && amount > amountOf(cost) * (hasOverheads ? 1 : 3))) {
    return orPrinted(gap("the tagged cost of revenue is only a part of the filing's costs of sales"));
  }
  const share = Math.round((100 * amount) / sales);
  return hasOverheads && share >= 10
    ? orPrinted(
        warn(cost, `other costs, of ${share}% of revenue, are not classed as costs of sales or as overheads`),
      )
    : cost;
}

export function grossProfit({ line, reported, beside }: Context): Reading {
  const [revenue, stated] = [line("revenue"), reported()];
  const derived = (): Reading => sum("revenue − cost of revenue", [revenue], [line("cost_of_revenue")]);
  if (!isFigure(stated)) return derived();
  const own = REVENUE_TOTALS.map((name) => amountOf(beside(stated)([name]))).filter(Number.isFinite);
  const isRecast =
    isFigure(revenue) &&
    !revenue.derived &&
    own.length > 0 &&
    !own.some((each) => near(each, amountOf(revenue), 0.001));
  if (isRecast && revenue.facts[0]?.accn !== stated.facts[0]?.accn) {
    return orElse(
      gap("revenue was recast in a later filing, which gives no gross profit on the same basis"),
      derived,
    );
  }
  return stated;
}
