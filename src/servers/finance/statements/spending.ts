import { addDistinct, agree, amountOf, near, orZero } from "./checks.ts";
import { type Figure, gap, isFigure, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context, PickRows } from "./line.ts";
import { correctedBy, onFace } from "./on-face.ts";
import { isTotal, labelled, type PrintedRow } from "./printed.ts";

export const CAPEX_TOTALS = [
  "PaymentsToAcquirePropertyPlantAndEquipment",
  "PaymentsToAcquireProductiveAssets",
  "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
  "PurchaseOfPropertyPlantAndEquipmentIntangibleAssetsOtherThanGoodwillInvestmentPropertyAndOtherNoncurrentAssets",
];
const CAPEX_KINDS = [
  [
    "PaymentsToAcquireOilAndGasPropertyAndEquipment",
    "PaymentsToExploreAndDevelopOilAndGasProperties",
    "PaymentsToAcquireOilAndGasProperty",
  ],
  ["PaymentsToAcquireOtherPropertyPlantAndEquipment"],
  ["PaymentsToAcquireOtherProductiveAssets"],
  ["PaymentsForCapitalImprovements"],
  ["PaymentsForConstructionInProcess"],
  ["PaymentsToAcquireMachineryAndEquipment"],
  ["PaymentsToAcquireBuildings"],
  ["PaymentsToAcquireFurnitureAndFixtures"],
  ["PaymentsForFlightEquipment"],
  ["PaymentsToAcquireMiningAssets"],
  ["PaymentsToAcquireWaterAndWasteWaterSystems", "PaymentsToAcquireWaterSystems"],
  ["PaymentsToDevelopRealEstateAssets"],
];
const DEPRECIATION_PARTS = [
  ["Depreciation", "DepreciationExpense"],
  ["AmortizationOfIntangibleAssets", "AmortisationExpense"],
];
export const SPENDING_CONCEPTS = [...CAPEX_KINDS.flat(), ...DEPRECIATION_PARTS.flat()];

const CAPEX_LABEL =
  /^(cash |net )?(capital (expenditures?|spending|additions)|(construction|(\w+ )?plant|property) (expenditures|additions)|drilling\b|(purchases?|additions?|acquisitions?|payments?|expenditures?|investments?)\b.{0,40}\b(capital expenditures|property|properties|plant|equipment|fixed assets))/i;
/** Under a heading such as "Additions:", a row's label names only the asset, and its concept says that it was paid for. */
const CAPEX_CONCEPT = /^Payments(?!.*(Proceeds|Business|Intellectual)).*(Property|Plant|Equipment)/;

const isOwn = (concept: string): boolean => !/^(us-gaap|ifrs-full):/.test(concept);

/** The rows with the words or the concepts of capital spending. Those below the total of investing are not cash. */
const printedCapex =
  (tagged: Figure[]): PickRows =>
  (rows) => {
    const [from, to] = ["Operating", "Investing"].map((kind) =>
      rows.findIndex(({ name }) => name.includes(`UsedIn${kind}Activities`)),
    );
    const isPayment = ({ label, facts }: PrintedRow): boolean =>
      !/business|proceeds|sale|subsidiar|intellectual/i.test(label.replace(/\bnet of .*/i, "")) &&
      facts.every(({ val }) => val >= 0);
    const investing = rows.slice(from, to);
    const named = labelled(CAPEX_LABEL)(investing.filter(isPayment));
    const concepts = new Set(tagged.flatMap(({ facts }) => facts.map(({ concept }) => concept)));
    const isTagged = ({ name, members, facts }: PrintedRow): boolean =>
      !members &&
      facts.some(({ concept }) => concepts.has(concept) || (isOwn(concept) && CAPEX_CONCEPT.test(name)));
    return named.some(isTotal) ? named : investing.filter((row) => named.includes(row) || isTagged(row));
  };

export function capitalExpenditure({ reported, beside, printed }: Context): Reading {
  const total = reported();
  if (amountOf(total) < 0) return gap("comes out negative, so the filings' signs or bases disagree");
  const same = beside(orElse(total, () => reported(CAPEX_KINDS.flat())));
  const kinds = CAPEX_KINDS.map((names) => same(names)).filter(isFigure);
  const all = addDistinct([total, ...kinds]);
  const investing = -amountOf(same(["NetCashProvidedByUsedInInvestingActivities"]));
  // The tag of the total is also put on offices alone, beside wells or plants under the company's own concept.
  if (isFigure(total) && kinds.length === 0 && !(amountOf(total) < investing / 4)) return total;
  const rows = printed("cash", printedCapex([total, ...kinds].filter(isFigure)));
  if (isFigure(rows)) {
    const rest = amountOf(rows) - amountOf(total);
    // The other rows are the total's own parts, or smaller spending that the company keeps apart from it.
    const stands = agree(rest, amountOf(total)) || (kinds.length === 0 && rest < amountOf(total));
    return stands ? total : correctedBy(rows, total);
  }
  if (!isFigure(total)) {
    return amountOf(all) < investing / 10
      ? withNote(all, "no total is tagged, so other capital spending may be left out")
      : all;
  }
  // A kind that is larger than the supposed total is a line beside it.
  return kinds.some(({ value }) => value.gt(total.value))
    ? withNote(all, "added up from the kinds of spending that are tagged")
    : total;
}

export function depreciation(context: Context): Reading {
  const rule = onFace(
    "cash",
    /^depreciation|^amorti[sz]ation of (\w+ )?intangible/i,
    /UsedInOperatingActivities/,
  );
  return orElse(rule(context), () => {
    const parts = DEPRECIATION_PARTS.map((names) => context.reported(names));
    const both = sum("depreciation + amortization of intangibles", parts);
    return isFigure(both)
      ? withNote(both, "added up from its parts, which may be a note's")
      : withNote(parts[0] ?? both, "depreciation only: no amortization is tagged");
  });
}

export const discontinuedFlow = (activity: string): string[] => [
  `CashProvidedByUsedIn${activity}ActivitiesDiscontinuedOperations`,
];

/** The whole company's cash flow from an activity, which some statements give only in two parts. */
export const wholeFlow =
  (activity: string) =>
  ({ reported, beside }: Context): Reading => {
    const flow = reported();
    if (!isFigure(flow) || !flow.facts.every(({ concept }) => concept.endsWith("ContinuingOperations")))
      return flow;
    const rest = beside(flow)(discontinuedFlow(activity));
    return orZero(rest) === 0 ? flow : sum("continuing + discontinued operations", [flow, rest]);
  };

/** IFRS "cash from operations" is usually before interest and tax, so it counts only if the statement adds up with it. */
export function operatingCashFlow(context: Context): Reading {
  const { line } = context;
  const flow = wholeFlow("Operating")(context);
  if (!isFigure(flow) || !flow.facts[0]?.concept.endsWith("UsedInOperations")) return flow;
  const others = orZero(line("net_cash_flow_from_investing")) + orZero(line("net_cash_flow_from_financing"));
  const implied = amountOf(line("change_in_cash_and_equivalents")) - others;
  return near(amountOf(flow), implied, 0.05)
    ? flow
    : withNote(flow, "cash from operations, which may be before interest and tax");
}
