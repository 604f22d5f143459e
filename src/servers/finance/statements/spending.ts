import { sum as addUp } from "d3-array";
import { addDistinct, agree, amountOf, eachOf } from "./checks.ts";
import { isFigure, orElse, type Reading, withNote } from "./figure.ts";
import type { Context, Reported } from "./line.ts";
import { correctedBy } from "./on-face.ts";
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
const OTHER_INVESTING = [
  "PaymentsToAcquireBusinessesNetOfCashAcquired",
  "PaymentsToAcquireIntangibleAssets",
  "PaymentsToAcquireInProcessResearchAndDevelopment",
  "PaymentsToDevelopSoftware",
  "PaymentsToAcquireInvestments",
  "PaymentsToAcquireShortTermInvestments",
  "PaymentsToAcquireOtherInvestments",
  "PaymentsToAcquireEquityMethodInvestments",
  "PaymentsToAcquireEquitySecuritiesFvNi",
  "PaymentsToAcquireMarketableSecurities",
  "PaymentsToAcquireAvailableForSaleSecurities",
  "PaymentsToAcquireAvailableForSaleSecuritiesDebt",
  "PaymentsForProceedsFromOtherInvestingActivities",
];
export const SPENDING_CONCEPTS = [...CAPEX_KINDS.flat(), ...OTHER_INVESTING];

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
    /^(cash |net )?(capital (expenditures?|spending|additions)|(construction|(\w+ )?plant|property) (expenditures|additions)|(property|premises|plant|equipment|(fixed|capital) assets?)\b.{0,30}\b(purchases|additions|expenditures)|drilling\b|(purchases?|additions?|acquisitions?|payments?|expenditures?|investments?)\b.{0,40}\b(capital expenditures|property|properties|plant|equipment|fixed assets))/i,
  unless: /business|proceeds|sale|subsidiar|intellectual|acquisitions? of (oil|(un)?proved|mineral)/i,
  doubt:
    /propert|plant|equipment|productive|real estate|construct|improvement|capital exp|\bland\b|building|timber|min(ing|eral)|\boil\b|fuel|explor|biological|leas(e|ing)\b|(long ?term|non-?current|other) assets|project|develop(?! software)/i,
  other:
    /other|(non-?)?marketable|securities|investments (by|held) .*|invest|activities|business|combination|subsidiar|unconsolidated|affiliate|joint venture|equity( method)?|strategic|acqui|contribution|advances|loans|notes|receivable|intangible( assets)?|(capitalized |internal[- ]use )*software( development)?|licen[sc]e|derivative|settlement|hedg|collateral|restricted|(time|term) deposits/i,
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
