import { sum as addUp } from "d3-array";
import { rowsBehind } from "./adding-up.ts";
import { addDistinct, agree, amountOf, eachOf, isTaggedAs, near, NOT_BORNE_OUT, orZero } from "./checks.ts";
import { figureOr, gap, isFigure, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context, Reported } from "./line.ts";
import { correctedBy } from "./on-face.ts";
import { accountedFor, type Section } from "./placing.ts";
import { downTo, isTotal, labelled, type PrintedRow } from "./printed.ts";
import {
  ALL_COSTS,
  belowRevenue,
  CHARGES,
  COST_TOTALS,
  OPERATING_INCOME,
  PRETAX,
  printedRevenue,
  RESEARCH,
  REVENUE_TOTALS,
} from "./revenue.ts";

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
  RESEARCH,
  ["DepreciationAndAmortization", "DepreciationDepletionAndAmortization", "AmortizationOfIntangibleAssets"],
  ...CHARGES,
];
export const COST_CONCEPTS = [
  ...COST_KINDS.flat(),
  ...DIRECT,
  ...SELLING,
  ...GENERAL,
  ...OTHER_OVERHEADS.flat(),
];

const UNCLASSED = "are not classed as costs of sales or as overheads";
const OVERHEAD =
  "selling|sales and|general|administrative|corporate|marketing|advertising|distribution costs|fulfil|research|development|(acquired )?ipr&?d|r&d|exploration|technology|depreciation|amorti[sz]ation|impairment|restructuring|severance|merger|acquisition|integration|transaction|opening|litigation|settlement|pension|interest|finance (costs|income)|gain|income|profit|equity|^other";

const AFTER_COSTS = new RegExp(`^(${[...OPERATING_INCOME, ...PRETAX, ...ALL_COSTS].join("|")})$`);

const COSTS_OF_SALES: Section = {
  statement: "income",
  rows: (all) => {
    const rows = belowRevenue(all);
    const end = rows.findIndex(({ name }) => AFTER_COSTS.test(name) || name === "IncomeTaxExpenseBenefit");
    return rows.slice(0, end).filter(({ name }) => name !== "OperatingExpenses");
  },
  summed: (all) => {
    const rows = downTo(belowRevenue(all), AFTER_COSTS);
    const total = rows.at(-1);
    return !total || ALL_COSTS.includes(total.name) ? rows : [...printedRevenue(all), ...rows];
  },
  concept: new RegExp(`^(${[...COST_TOTALS, ...COST_KINDS.flat()].join("|")})$`),
  // Standard concepts name too many kinds of direct cost to list, so any that is no overhead is in doubt.
  doubt: new RegExp(`^(?!.*(${OVERHEAD}))|costs? of|direct|financing interest`, "i"),
  other: new RegExp(
    `income before .*|${OVERHEAD}|other|operating|goodwill|intangible|asset|loss|sale|disposal`,
  ),
};

/** The costs between revenue and profit that are neither `cost` nor a known overhead. */
function unexplained(same: Reported, sales: number, cost: number): { amount: number; hasOverheads: boolean } {
  const of = (names: string[]): number => orZero(same(names));
  const profit = amountOf(orElse(same(OPERATING_INCOME), () => same(PRETAX)));
  const all = Number.isFinite(profit) ? sales - profit : amountOf(same(ALL_COSTS));
  const itemised = (of([SELLING_AND_GENERAL]) || of(SELLING) + of(GENERAL)) + addUp(OTHER_OVERHEADS, of);
  // Some filers' operating expenses are all of their costs.
  const stated = near(of(["OperatingExpenses"]), all, 0.02) ? 0 : of(["OperatingExpenses"]);
  const overheads = Math.max(itemised, stated);
  return { amount: all - cost - overheads, hasOverheads: overheads > addUp(CHARGES, of) };
}

/** A cost that no total proves stands only if it leaves no large cost unexplained. */
function againstOtherCosts(cost: Reading, same: Reported, sales: number): Reading {
  const { amount, hasOverheads } = unexplained(same, sales, amountOf(cost));
  const direct = eachOf(same, DIRECT).some((each) => amountOf(each) > sales * 0.05);
  if (direct || (amount > sales * 0.1 && amount > amountOf(cost) * (hasOverheads ? 1 : 3)))
    return gap("the tagged cost of revenue is only a part of the filing's costs of sales");
  const share = Math.round((100 * amount) / sales);
  return share >= 5 ? withNote(cost, `other costs, of ${share}% of revenue, ${UNCLASSED}`) : cost;
}

/** The row that names itself the cost of all sales. */
function wholeCost(rows: PrintedRow[]): PrintedRow[] {
  const whole = labelled(/^costs? of (net |total )?(revenues?|sales)\b(?!\s*[-–—:]| of)/i)(rows).filter(
    ({ members }) => !members,
  );
  return whole.length === 1 ? whole : [];
}

/** Each row of a cost that is printed only by product or by business. */
function costParts(rows: PrintedRow[]): PrintedRow[] {
  const parts = rows.filter(({ name }) => COST_TOTALS.includes(name));
  const isFlat = parts.every((row) => row.members && !isTotal(row));
  return isFlat && !rows.some(({ name }) => DIRECT.includes(name)) ? parts : [];
}

function printedCost({ line, beside, printed }: Context): Reading | undefined {
  const [whole, parts] = [wholeCost, costParts].map((pick) => printed("income", pick));
  if (isFigure(whole) || !isFigure(parts)) return whole;
  const revenue = line("revenue");
  const [same, sales] = [beside(revenue), amountOf(revenue)];
  return agree(sales - amountOf(parts), amountOf(same(["GrossProfit"])))
    ? parts
    : againstOtherCosts(parts, same, sales);
}

/** A cost that no gross profit proves is set against the statement's other costs. */
function withOtherRows(context: Context, cost: Reading): Reading {
  const gross = amountOf(context.line("revenue")) - amountOf(cost);
  if (!isFigure(cost) || agree(gross, amountOf(context.reported(["GrossProfit"])))) return cost;
  const named = accountedFor(
    context,
    COSTS_OF_SALES,
    { ...cost, notes: cost.notes.filter((note) => !note.endsWith(UNCLASSED)) },
    gross,
  );
  const { amount } = unexplained(context.beside(cost), amountOf(context.line("revenue")), amountOf(cost));
  if (!named && Number.isNaN(amount) && !context.fitsYear(cost)) return withNote(cost, NOT_BORNE_OUT);
  return isFigure(named) && named.notes.some((note) => !cost.notes.includes(note)) ? named : cost;
}

/** Whether revenue is now none of the amounts that an earlier filing gave for it. */
const isRecast = (revenue: Reading, earlier: Reading[]): boolean =>
  earlier.length > 0 && !earlier.some((each) => near(amountOf(each), amountOf(revenue), 0.001));

export function costOfRevenue(context: Context): Reading {
  const { line, reported, beside } = context;
  const revenue = line("revenue");
  const first = reported([...COST_TOTALS, ...COST_KINDS.flat()]);
  const orPrinted = (reading: Reading): Reading => figureOr(printedCost(context), reading);
  if (!isFigure(first)) return withOtherRows(context, (isFigure(revenue) && printedCost(context)) || first);
  const same = beside(first);
  const options = [first, ...eachOf(same, COST_TOTALS), addDistinct(eachOf(same, COST_KINDS))].filter(
    isFigure,
  );
  const revenues = eachOf(same, [...REVENUE_TOTALS, "SalesRevenueGoodsNet"]);
  const sales = amountOf(revenue);
  const sharesFiling =
    revenue.value && first.facts.some(({ accn }) => revenue.facts.some((fact) => fact.accn === accn));
  if (revenue.value && !sharesFiling && isRecast(revenue, revenues)) {
    return gap("revenue was recast in a later filing, which gives no costs on the same basis");
  }
  const gross = amountOf(same(["GrossProfit"]));
  const proven = options.find((option) =>
    [revenue, ...revenues].some((each) => agree(amountOf(each) - amountOf(option), gross)),
  );
  if (proven) return proven;
  // No part is larger than the whole.
  const cost = options.reduce((most, option) => (option.value.gt(most.value) ? option : most));
  if (!isFigure(revenue)) return cost;
  if (Number.isFinite(gross))
    return orPrinted(withNote(cost, "does not equal revenue less the reported gross profit"));
  return withOtherRows(context, correctedBy(printedCost(context), againstOtherCosts(cost, same, sales)));
}

const WITHOUT_DEPRECIATION = /exclu(des|ding|sive of) (depreciation|amorti[sz]ation|items shown)/i;

/** Some filers print all depreciation apart, which makes their gross profit look larger than others'. */
function withDepreciationNote(gross: Reading, { line, printedRows }: Context): Reading {
  const cost = line("cost_of_revenue");
  if (!isFigure(gross) || !isFigure(cost)) return gross;
  const saysSo = (rows: PrintedRow[]): PrintedRow[] => {
    const costs = rows.filter(({ name }) => COSTS_OF_SALES.concept.test(name));
    // A total can add the depreciation that its first row leaves out.
    const isAdded = costs
      .flatMap((row) => rowsBehind(row, rows))
      .some(({ label }) => /^depreciation/i.test(label));
    return isAdded ? [] : costs.filter(({ label }) => WITHOUT_DEPRECIATION.test(label));
  };
  return isTaggedAs(cost, "ExcludingDepreciation") || printedRows("income", saysSo)?.length
    ? withNote(gross, "before depreciation or amortization that the filing leaves out of its cost of revenue")
    : gross;
}

export function grossProfit(context: Context): Reading {
  const { line, reported, beside, printed, fitsYear } = context;
  const [revenue, stated] = [line("revenue"), reported()];
  const derived = (): Reading => sum("revenue − cost of revenue", [revenue], [line("cost_of_revenue")]);
  if (!isFigure(stated)) return withDepreciationNote(derived(), context);
  const isFromLater =
    isFigure(revenue) && !revenue.derived && revenue.facts[0]?.accn !== stated.facts[0]?.accn;
  if (isFromLater && isRecast(revenue, eachOf(beside(stated), REVENUE_TOTALS))) {
    const reason = "revenue was recast in a later filing, which gives no gross profit on the same basis";
    return withDepreciationNote(orElse(gap(reason), derived), context);
  }
  if (agree(amountOf(derived()), amountOf(stated))) return stated;
  const row = printed("income", (rows) => rows.filter(({ name }) => name === "GrossProfit"));
  if (isFigure(row)) return stated;
  if (row || isFigure(derived()))
    return withNote(stated, "is not revenue less the cost of revenue, and may be a note's figure");
  const below = eachOf(beside(stated), [OPERATING_INCOME, "OperatingExpenses"]);
  return agree(addUp(below, amountOf), amountOf(stated)) || fitsYear(stated)
    ? stated
    : withNote(stated, NOT_BORNE_OUT);
}

export function sellingAndGeneral({ reported, beside }: Context): Reading {
  const tagged = reported();
  return amountOf(tagged) < amountOf(beside(tagged)(GENERAL))
    ? gap("the tagged amount is less than administrative expenses alone, so it is a note's figure")
    : tagged;
}
