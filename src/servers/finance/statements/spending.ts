import { sum as addUp } from "d3-array";
import { addDistinct, agree, amountOf, eachOf, isTaggedAs, near, orZero } from "./checks.ts";
import { isFigure, orElse, type Reading, sum, withNote } from "./figure.ts";
import type { Context, Line, Reported } from "./line.ts";
import { correctedBy, faceRow } from "./on-face.ts";
import { accountedFor, rowsWithin, type Section } from "./placing.ts";
import type { PrintedRow } from "./printed.ts";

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
const OTHER_INVESTING = [
  "PaymentsToAcquireBusinessesNetOfCashAcquired",
  "PaymentsToAcquireIntangibleAssets",
  "PaymentsToDevelopSoftware",
  "PaymentsToAcquireInvestments",
  "PaymentsToAcquireShortTermInvestments",
  "PaymentsToAcquireMarketableSecurities",
  "PaymentsToAcquireAvailableForSaleSecurities",
  "PaymentsToAcquireAvailableForSaleSecuritiesDebt",
  "PaymentsForProceedsFromOtherInvestingActivities",
];
export const SPENDING_CONCEPTS = [...CAPEX_KINDS.flat(), ...DEPRECIATION_PARTS.flat(), ...OTHER_INVESTING];

const INFLOW = /^(net |cash )?(proceeds|sales?|dispos|maturit|collection|receipt|received|repayment|return)/i;

/** The flows of discontinued operations can be listed again at the foot of the statement. */
function investingRows(all: PrintedRow[]): PrintedRow[] {
  const end = all.findLastIndex(({ name }) => /UsedInInvestingActivities(?!Discontinued)/.test(name));
  const rows = all.slice(0, end + 1);
  return rows.slice(rows.findLastIndex(({ name }) => name.includes("UsedInOperatingActivities")) + 1);
}

const CAPITAL_SPENDING: Section = {
  statement: "cash",
  rows: (all) =>
    investingRows(all)
      .slice(0, -1)
      .filter(({ name, label }) => !INFLOW.test(name) && !INFLOW.test(label)),
  summed: investingRows,
  // Filers tag both their drilling and the fields that they buy as oil and gas property, so there the label decides.
  concept: new RegExp(
    `^(?!PaymentsToAcquireOilAndGasProperty$)((${[...CAPEX_TOTALS, ...CAPEX_KINDS.flat()].join("|")})$|Payments(?!.*(Proceeds|Business|Intellectual|Lease)).*(Property|Plant|Equipment))`,
  ),
  label:
    /^(cash |net )?(capital (expenditures?|spending|additions)|(construction|(\w+ )?plant|property) (expenditures|additions)|drilling\b|(purchases?|additions?|acquisitions?|payments?|expenditures?|investments?)\b.{0,40}\b(capital expenditures|property|properties|plant|equipment|fixed assets))/i,
  unless: /business|proceeds|sale|subsidiar|intellectual|acquisitions? of (oil|(un)?proved|mineral)/i,
  doubt:
    /propert|plant|equipment|productive|real estate|construct|improvement|capital exp|\bland\b|building|timber|min(ing|eral)|\boil\b|fuel|explor|biological|leas(e|ing)\b|(long ?term|non-?current|other) assets|project|develop(?! software)/i,
  other:
    /other|(non-?)?marketable|securities|invest|activities|business|combination|subsidiar|unconsolidated|affiliate|joint venture|equity( method)?|strategic|acqui|contribution|advances|loans|notes|receivable|intangible( assets)?|(capitalized |internal[- ]use )*software( development)?|licen[sc]e|derivative|settlement|hedg|collateral|restricted|(time|term) deposits/i,
};

/** Where the statement cannot be read, the cash used in investing shows whether there is room for more. */
function againstInvesting(spent: Reading, same: Reported): Reading {
  const investing = -amountOf(same(["NetCashProvidedByUsedInInvestingActivities"]));
  const hasRoom = investing - addUp(eachOf(same, OTHER_INVESTING), amountOf) > amountOf(spent) * 1.1;
  const note = "not checked against a printed statement, and other cash used in investing may belong in it";
  return hasRoom ? withNote(spent, note) : spent;
}

export function capitalExpenditure(context: Context): Reading {
  const { reported, beside, printed } = context;
  const total = reported();
  if (amountOf(total) < 0) return total;
  const same = beside(orElse(total, () => reported(CAPEX_KINDS.flat())));
  const kinds = eachOf(same, CAPEX_KINDS);
  const rows = printed("cash", (all) =>
    rowsWithin(CAPITAL_SPENDING)(all).filter(({ facts }) => facts.every(({ val }) => val >= 0)),
  );
  let spent = isFigure(total) ? total : addDistinct(kinds);
  if (isFigure(rows)) {
    // A total that is printed above its parts would count twice.
    if (!agree(amountOf(rows), amountOf(total) * 2)) spent = correctedBy(rows, total);
  } else if (kinds.some((kind) => amountOf(kind) > amountOf(total))) {
    // A kind that is larger than the supposed total is a line beside it.
    spent = withNote(addDistinct([total, ...kinds]), "added up from the kinds of spending that are tagged");
  }
  return accountedFor(context, CAPITAL_SPENDING, spent) ?? againstInvesting(spent, same);
}

const printedDepreciation = faceRow(
  "cash",
  /^depreciation|^amorti[sz]ation( expense)?$|^amorti[sz]ation of ([\w-]+ )?intangible/i,
  /UsedInOperatingActivities/,
);

/** Filers also put these tags on a part, such as the depreciation in one cost, so the statement decides, or else the largest. */
export function depreciation(context: Context): Reading {
  const tagged = context.reported();
  const all = eachOf(context.beside(tagged), context.concepts);
  const largest = all.find((each) => amountOf(each) > amountOf(tagged) * 1.02) ?? tagged;
  const row = printedDepreciation(context);
  // Rows that come to less than an undisputed total have missed one with an unusual label.
  const isWhole = new Set(all.map(amountOf)).size > 1 || amountOf(row) > orZero(tagged);
  return orElse(isWhole ? correctedBy(row, largest) : largest, () => {
    const parts = DEPRECIATION_PARTS.map((names) => context.reported(names));
    const both = sum("depreciation + amortization of intangibles", parts);
    return isFigure(both)
      ? withNote(both, "added up from its parts, which may be a note's")
      : withNote(parts[0] ?? both, "depreciation only: no amortization is tagged");
  });
}

/** The whole company's cash flow from an activity, which some statements give only in two parts. */
export function activity(name: string): Required<Pick<Line, "concepts" | "alsoReads" | "rule">> {
  const [total, continuing] = [`NetCashProvidedByUsedIn${name}Activities`, "ContinuingOperations"];
  const discontinued = [`CashProvidedByUsedIn${name}ActivitiesDiscontinuedOperations`];
  return {
    concepts: [total, total + continuing, `CashFlowsFromUsedIn${name}Activities`],
    alsoReads: discontinued,
    rule({ reported, beside }) {
      const flow = reported();
      if (!isFigure(flow) || !flow.facts.every(({ concept }) => concept.endsWith(continuing))) return flow;
      const rest = beside(flow)(discontinued);
      return orZero(rest) === 0 ? flow : sum("continuing + discontinued operations", [flow, rest]);
    },
  };
}

/** IFRS "cash from operations" is usually before interest and tax, so it counts only if the statement adds up with it. */
export function operatingCashFlow(context: Context): Reading {
  const { line } = context;
  const flow = activity("Operating").rule(context);
  if (!isFigure(flow) || !isTaggedAs(flow, "UsedInOperations")) return flow;
  const others = orZero(line("net_cash_flow_from_investing")) + orZero(line("net_cash_flow_from_financing"));
  const implied = amountOf(line("change_in_cash_and_equivalents")) - others;
  return near(amountOf(flow), implied, 0.05)
    ? flow
    : withNote(flow, "cash from operations, which may be before interest and tax");
}
