import { addDistinct, amountOf, near, orZero } from "./checks.ts";
import { gap, isFigure, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { onFace } from "./on-face.ts";
import { labelled, type PrintedRow } from "./printed.ts";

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
  ["PaymentsToDevelopRealEstateAssets"],
];
const DEPRECIATION_PARTS = [
  ["Depreciation", "DepreciationExpense"],
  ["AmortizationOfIntangibleAssets", "AmortisationExpense"],
];
export const SPENDING_CONCEPTS = [...CAPEX_KINDS.flat(), ...DEPRECIATION_PARTS.flat()];

const CAPEX_LABEL =
  /^(cash )?(capital (expenditures?|spending|additions)|(purchases?|additions?|acquisitions?|payments?|expenditures?|investments?)\b.{0,25}\b(capital expenditures|property|properties|plant|equipment|fixed assets))/i;

/** Rows below the total of investing are not cash, though they have the same words. */
function printedCapex(rows: PrintedRow[]): PrintedRow[] {
  const [from, to] = ["Operating", "Investing"].map((kind) =>
    rows.findIndex(({ name }) => name.includes(`UsedIn${kind}Activities`)),
  );
  const isPayment = ({ label, facts }: PrintedRow): boolean =>
    !/business|proceeds|sale|subsidiar/i.test(label) && facts.every(({ val }) => val >= 0);
  return labelled(CAPEX_LABEL)(rows.slice(from, to).filter(isPayment));
}

export function capitalExpenditure({ reported, beside, printed }: Context): Reading {
  const total = reported();
  if (amountOf(total) < 0) return gap("comes out negative, so the filings' signs or bases disagree");
  const same = beside(orElse(total, () => reported(CAPEX_KINDS.flat())));
  const kinds = CAPEX_KINDS.map((names) => same(names)).filter(isFigure);
  // A kind that is larger than the supposed total is a line beside it.
  if (isFigure(total) && !kinds.some(({ value }) => value.gt(total.value))) return total;
  const row = printed("cash", printedCapex);
  if (isFigure(row)) return row;
  const all = addDistinct([total, ...kinds]);
  if (isFigure(total)) return withNote(all, "added up from the kinds of spending that are tagged");
  const investing = -amountOf(same(["NetCashProvidedByUsedInInvestingActivities"]));
  return amountOf(all) < investing / 10
    ? withNote(all, "no total is tagged, so other capital spending may be left out")
    : all;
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

/** IFRS "cash from operations" is usually before interest and tax, so it counts only if the statement adds up with it. */
export function operatingCashFlow({ reported, line }: Context): Reading {
  const flow = reported();
  if (!isFigure(flow) || !flow.facts[0]?.concept.endsWith("UsedInOperations")) return flow;
  const others = orZero(line("net_cash_flow_from_investing")) + orZero(line("net_cash_flow_from_financing"));
  const implied = amountOf(line("change_in_cash_and_equivalents")) - others;
  return near(amountOf(flow), implied, 0.05)
    ? flow
    : withNote(flow, "cash from operations, which may be before interest and tax");
}
