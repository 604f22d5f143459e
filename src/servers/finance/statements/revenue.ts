import { sum as addUp } from "d3-array";
import { partsOf } from "./adding-up.ts";
import { addDistinct, agree, amountOf, describe, eachOf, isTaggedAs, near, NOT_BORNE_OUT } from "./checks.ts";
import { figureOr, gap, isFigure, NOT_REPORTED, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context, Reported } from "./line.ts";
import { correctedBy } from "./on-face.ts";
import { accountedFor, type Section } from "./placing.ts";
import { eachOnce, firstAmount, isTotal, labelled, type PrintedRow } from "./printed.ts";

const NET_OF_INTEREST = "RevenuesNetOfInterestExpense";
const WITH_SALES_TAX = "RevenueFromContractWithCustomerIncludingAssessedTax";
/** Totals come before revenue from contracts, which leaves out fees, rent and interest. */
export const REVENUE_TOTALS = [
  NET_OF_INTEREST,
  "Revenues",
  "RegulatedAndUnregulatedOperatingRevenue",
  "RevenueFromContractWithCustomerExcludingAssessedTax",
  WITH_SALES_TAX,
  "SalesRevenueNet",
  "Revenue",
  "RevenueFromContractsWithCustomers",
];
/** Kinds of revenue, most from before 2018. Any one may be all of a company's revenue, or a part. */
export const REVENUE_KINDS = [
  "SalesRevenueGoodsNet",
  "SalesRevenueServicesNet",
  "RealEstateRevenueNet",
  "HealthCareOrganizationRevenue",
  "HealthCareOrganizationPatientServiceRevenueLessProvisionForBadDebts",
  "OilAndGasRevenue",
  "RefiningAndMarketingRevenue",
  "UtilityRevenue",
  "ElectricUtilityRevenue",
  "RegulatedOperatingRevenue",
  "UnregulatedOperatingRevenue",
  "ContractsRevenue",
  "LicensesRevenue",
  "LicenseAndServicesRevenue",
  "MaintenanceRevenue",
  "SubscriptionRevenue",
  "TechnologyServicesRevenue",
  "AdvertisingRevenue",
  "RoyaltyRevenue",
  "FoodAndBeverageRevenue",
  "FranchiseRevenue",
  "HomeBuildingRevenue",
  "RevenueMineralSales",
  "FinancialServicesRevenue",
  "OtherSalesRevenueNet",
  "RevenueFromSaleOfGoods",
  "RevenueFromRenderingOfServices",
];
const GROSS_SALES = ["SalesRevenueGoodsGross", "SalesRevenueServicesGross"];
const BANK_PARTS = ["InterestIncomeExpenseNet", "NoninterestIncome"];
export const COST_TOTALS = ["CostOfRevenue", "CostOfGoodsAndServicesSold", "CostOfSales"];
export const OPERATING_INCOME = ["OperatingIncomeLoss", "ProfitLossFromOperatingActivities"];
export const PRETAX = [
  "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
  "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments",
  "ProfitLossBeforeTax",
];
export const ALL_COSTS = ["CostsAndExpenses", "BenefitsLossesAndExpenses"];
export const RESEARCH = [
  "ResearchAndDevelopmentExpense",
  "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
];
const OVERHEADS = ["SellingGeneralAndAdministrativeExpense", RESEARCH];
const NON_OPERATING = "NonoperatingIncomeExpense";
export const CHARGES = [
  [
    "ResearchAndDevelopmentInProcess",
    "ResearchAndDevelopmentAssetAcquiredOtherThanThroughBusinessCombinationWrittenOff",
  ],
  ["RestructuringCharges", "RestructuringSettlementAndImpairmentProvisions"],
  ["GoodwillImpairmentLoss"],
  ["AssetImpairmentCharges", "ImpairmentOfIntangibleAssetsExcludingGoodwill"],
];
export const REVENUE_CONCEPTS = [
  NON_OPERATING,
  ...REVENUE_KINDS,
  ...GROSS_SALES,
  ...BANK_PARTS,
  ...PRETAX,
  ...ALL_COSTS,
];

const KINDS_DO_NOT_FIT =
  "no total is tagged, and the kinds of revenue that are do not match the filing's costs and profit";
const MUCH_MORE =
  "only revenue from contracts is tagged, and the filing's costs and profit show that there is much more";

/** What revenue must be, going by the profits and costs that the filing reports. */
function impliedRevenues(reported: Reported): number[] {
  const of = (...names: string[]): number => amountOf(reported(names));
  const cost = of(...COST_TOTALS) || (of("CostOfGoodsSold") || 0) + (of("CostOfServices") || 0) || NaN;
  const all = of(...ALL_COSTS);
  return [of("OperatingIncomeLoss") + all, of(...PRETAX) + all, of("GrossProfit") + cost].filter(
    Number.isFinite,
  );
}

/** Whether profit and costs come to within 1% of a revenue, so that little can be missing from it. */
function leavesNoRoom(reported: Reported, sales: Reading): boolean {
  const of = (...lines: (string | string[])[]): number => addUp(eachOf(reported, lines), amountOf);
  const [cost, expenses] = [of([...COST_TOTALS, "CostOfGoodsSold"]), of("OperatingExpenses")];
  const pretax = amountOf(reported(PRETAX));
  const profits = [amountOf(reported(OPERATING_INCOME)), pretax, pretax - of(NON_OPERATING)];
  const stated = [of(ALL_COSTS), expenses, cost + expenses, cost + of(...OVERHEADS)];
  const costs = [...stated, ...stated.map((each) => each + of(...CHARGES))];
  return profits.some((profit) => costs.some((each) => near(profit + each, amountOf(sales), 0.01)));
}

const REVENUE_LABEL =
  /^((net|operating) )*(revenues?|sales)(,? net|( and| &) other( operating)? (income|revenues?))?$/i;

const isCost = ({ name, label }: PrintedRow): boolean =>
  !REVENUE_TOTALS.includes(name) &&
  (/Cost|OperatingExpense|Expense(Benefit)?$|IncomeLoss$|Profit/.test(name) ||
    /purchase|\bcosts?\b|expense|compensation|salaries|labor/i.test(label));

/** The rows down to the first cost after `from`. */
function aboveCosts(rows: PrintedRow[], from = 0): PrintedRow[] {
  const end = rows.findIndex((row, index) => index > from && isCost(row));
  return rows.slice(0, end < 0 ? from + 1 : end);
}

const KIND_OF_REVENUE =
  /revenue|^(net )?sales|premiums|\b(fees|rents|rentals)\b|(rental|lease|royalty|fee) income/i;

/** A first row such as "Rental income" is all of revenue if the rows below it add up as costs, and no other revenue follows. */
function soleRevenue(all: PrintedRow[]): PrintedRow[] {
  const [first, ...below] = eachOnce(all);
  const isRevenue = (row: PrintedRow): boolean => KIND_OF_REVENUE.test(row.label) && !isCost(row);
  const end = below.findIndex(({ name }) =>
    [...ALL_COSTS, "OperatingExpenses", ...OPERATING_INCOME].includes(name),
  );
  const total = below[end];
  if (!first || first.members || !isRevenue(first) || !total || below.slice(end).some(isRevenue)) return [];
  const costs = OPERATING_INCOME.includes(total.name)
    ? firstAmount(first) - firstAmount(total)
    : firstAmount(total);
  return agree(addUp(below.slice(0, end), firstAmount), costs) ? [first] : [];
}

/** The row with a concept of all revenue, or else the subtotal above the costs, a row that is named so, or the only one. */
export function printedRevenue(all: PrintedRow[]): PrintedRow[] {
  const tagged = REVENUE_TOTALS.flatMap((concept) =>
    all.filter(({ name, members }) => !members && name === concept),
  );
  const totals = aboveCosts(all).filter(
    (row, index, top) =>
      !row.members && /^total|revenue|sales/i.test(row.label) && partsOf(row, top.slice(0, index)) > 1,
  );
  // A second row of the same name is a cost, under the heading of costs.
  const named = labelled(REVENUE_LABEL)(
    all.filter(({ name, members }) => !members && !/Cost|Expense$/.test(name)),
  );
  const whole = tagged.filter(({ name }) => !name.includes("FromContract"));
  return [
    ...whole,
    ...named.filter(isTotal),
    ...totals.slice(-1),
    ...named,
    ...tagged,
    ...soleRevenue(all),
  ].slice(0, 1);
}

const revenueIndex = (rows: PrintedRow[]): number =>
  Math.max(0, ...printedRevenue(rows).map((row) => rows.indexOf(row)));

export const belowRevenue = (rows: PrintedRow[]): PrintedRow[] =>
  rows.slice(revenueIndex(rows) + 1).filter(({ name }) => !REVENUE_TOTALS.includes(name));

const REVENUES: Section = {
  statement: "income",
  rows: (all) => {
    const totals = printedRevenue(all).filter((row) => isTotal(row) || soleRevenue(all).includes(row));
    return totals.length > 0 ? totals : aboveCosts(all, revenueIndex(all));
  },
  concept: new RegExp(`^(${REVENUE_TOTALS.join("|")})$`),
  label: REVENUE_LABEL,
  doubt: /revenue|sales(?! and marketing)|premiums|fees|\brent|income/i,
  other: /selling|general|administrative|marketing|research|development|depreciation|amorti[sz]ation/,
};

/** A total that no identity proves must be the printed one, with no other revenue beside it. */
function asPrinted(context: Context, tagged: Reading): Reading | undefined {
  return accountedFor(context, REVENUES, correctedBy(context.printed("income", printedRevenue), tagged));
}

export function revenue(context: Context): Reading {
  const { isBank, reported, beside, fitsYear } = context;
  if (isBank) {
    const parts = BANK_PARTS.map((name) => reported([name]));
    const net = orElse(reported([NET_OF_INTEREST]), () =>
      sum("net interest income + noninterest income", parts),
    );
    return orElse(net, () => reported(["Revenues", "Revenue"]));
  }
  const orPrinted = (reading: Reading): Reading => figureOr(asPrinted(context, NOT_REPORTED), reading);
  const first = orElse(reported([...REVENUE_TOTALS, ...REVENUE_KINDS.slice(0, 2)]), () =>
    reported(REVENUE_KINDS),
  );
  const gross = (): Reading => addDistinct(eachOf(reported, GROSS_SALES));
  if (!isFigure(first)) return orPrinted(withNote(gross(), "before any returns and discounts"));
  const same = beside(first);
  const isTotalHere = (name: string): boolean => name !== WITH_SALES_TAX || isTaggedAs(first, WITH_SALES_TAX);
  const [totals, kinds] = [eachOf(same, REVENUE_TOTALS.filter(isTotalHere)), eachOf(same, REVENUE_KINDS)];
  const implied = impliedRevenues(same);
  const fits = (reading: Reading): boolean => implied.some((each) => agree(each, amountOf(reading)));
  const itemised = eachOf(same, [OPERATING_INCOME, COST_TOTALS, ...OVERHEADS]);
  if (fits(first) || agree(addUp(itemised, amountOf), amountOf(first))) return first;

  if (totals.length === 0) {
    const all = addDistinct(kinds);
    const proven = [all, addDistinct(kinds.slice(0, 2)), ...kinds].find(fits);
    if (proven) return proven;
    if (kinds.length === 1 && fitsYear(first)) return first;
    const unchecked = "no total is tagged, so other kinds of revenue may be left out";
    if (implied.length > 0 && implied.every((each) => Math.abs(each / amountOf(all) - 1) > 0.05)) {
      return orPrinted(gap(KINDS_DO_NOT_FIT));
    }
    return orPrinted(withNote(kinds.length > 1 ? all : first, unchecked));
  }
  // A total cannot be less than its parts, so such a figure is a note's.
  const larger = [...totals, ...kinds].filter(({ value }) => value.gt(first.value.times(1.02)));
  const proven = larger.find(fits);
  if (proven) return proven;
  const [rival] = larger;
  if (rival) {
    const [chosen, other] = rival.value.gt(first.value.times(1.5)) ? [rival, first] : [first, rival];
    return orPrinted(withNote(chosen, `the filing also reports a revenue of ${describe(other)}`));
  }
  const isFarShort = implied.length > 0 && implied.every((each) => each > amountOf(first) * 1.25);
  if (isFarShort && isTaggedAs(first, "FromContract")) return orPrinted(gap(MUCH_MORE));
  const isBorneOut = (): boolean =>
    [same, reported].some((each) => leavesNoRoom(each, first)) || fitsYear(first);
  return asPrinted(context, first) ?? (isBorneOut() ? first : withNote(first, NOT_BORNE_OUT));
}
