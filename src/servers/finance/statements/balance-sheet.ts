import { agree, amountOf, orZero } from "./checks.ts";
import { DEBT_CONCEPTS } from "./debt-concepts.ts";
import { debtOf } from "./debt.ts";
import {
  CURRENT_LIABILITIES,
  EQUITY_CONCEPTS,
  MINORITY,
  minorityInterests,
  PARENTS_EQUITY,
  shareholdersEquity,
  temporaryEquity,
  totalAssets,
  totalLiabilities,
} from "./equity.ts";
import { isFigure, type Reading, withNote } from "./figure.ts";
import type { Context, Line } from "./line.ts";
import { correctedBy, faceRow, onFace } from "./on-face.ts";
import { accountedFor, type Section } from "./placing.ts";
import { indexOfTotal } from "./printed.ts";

const WITH_RESTRICTED_CASH = ["CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"];
const CASH_ALONE = ["Cash", "CashAndDueFromBanks"];
const CURRENT_ASSETS = /^(AssetsCurrent|CurrentAssets)$/;

const CASH: Section = {
  statement: "balance",
  rows: (all) =>
    all
      .slice(0, indexOfTotal(all, /^Assets$/))
      .filter(
        ({ label }) => !/^restricted|\Wrestricted\)?$|segregated|surrender|^total.*investments/i.test(label),
      ),
  concept:
    /^(Cash|CashAndDueFromBanks|CashAndCashEquivalents(AtCarryingValue)?|CashCashEquivalentsRestricted.*)$/,
  doubt: /^(?!restricted).*(\bcash\b|money market|deposits (in|with) banks|due from banks|funds sold)/i,
};

/** The sheet's row decides, since the tag is also put on a note's figure, such as what is held abroad. */
function cash(context: Context): Reading {
  const [tagged, all] = [context.reported(), context.reported(WITH_RESTRICTED_CASH)];
  if (agree(amountOf(tagged), amountOf(all))) return tagged;
  const row = faceRow("balance", /^cash( (and |and cash )?equivalents)?$/i, /^Assets$/)(context);
  const isNearAll = amountOf(tagged) >= orZero(all) * 0.9;
  const options = [
    isFigure(row) || isNearAll
      ? correctedBy(row, tagged)
      : withNote(tagged, "well below the total with restricted cash, so it may be only a part"),
    withNote(all, "includes any restricted cash"),
    withNote(context.reported(CASH_ALONE), "cash alone, as no equivalents are tagged with it"),
  ];
  const chosen = options.find(isFigure) ?? tagged;
  return accountedFor(context, CASH, chosen) ?? chosen;
}

export const BALANCE_SHEET = {
  cash_and_equivalents: {
    label: "Cash and equivalents",
    aliases: ["cash"],
    concepts: ["CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"],
    alsoReads: [...WITH_RESTRICTED_CASH, ...CASH_ALONE],
    rule: cash,
  },
  current_investments: {
    label: "Short-term investments",
    aliases: ["investments", "securities"],
    concepts: [
      "ShortTermInvestments",
      "MarketableSecuritiesCurrent",
      "AvailableForSaleSecuritiesCurrent",
      "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
      "DebtSecuritiesCurrent",
    ],
    rule: onFace(
      "balance",
      /^(short-term investments|(short-term )?(marketable|investment) securities)$/i,
      /^AssetsCurrent$/,
    ),
  },
  trade_and_non_trade_receivables: {
    label: "Receivables",
    concepts: ["AccountsReceivableNetCurrent", "ReceivablesNetCurrent", "TradeAndOtherCurrentReceivables"],
    rule: onFace(
      "balance",
      /^(trade )?(accounts (and notes )?receivable|receivables)\b(?! from)/i,
      CURRENT_ASSETS,
    ),
  },
  inventory: {
    label: "Inventory",
    aliases: ["inventories"],
    concepts: ["InventoryNet", "Inventories"],
    rule: onFace("balance", /^(merchandise )?inventor(y|ies)(, net)?$/i, CURRENT_ASSETS),
  },
  current_assets: {
    label: "Current assets",
    concepts: ["AssetsCurrent", "CurrentAssets"],
    notForBanks: true,
  },
  property_plant_and_equipment: {
    label: "Property, plant and equipment",
    aliases: ["property", "PP&E"],
    concepts: [
      "PropertyPlantAndEquipmentNet",
      "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
      "PropertyPlantAndEquipment",
    ],
  },
  total_assets: { label: "Total assets", aliases: ["assets"], concepts: ["Assets"], rule: totalAssets },
  trade_and_non_trade_payables: {
    label: "Payables",
    concepts: ["AccountsPayableCurrent", "AccountsPayableTradeCurrent", "TradeAndOtherCurrentPayables"],
  },
  deposit_liabilities: { label: "Deposits", concepts: ["Deposits", "DepositsFromCustomers"] },
  current_liabilities: { label: "Current liabilities", concepts: CURRENT_LIABILITIES, notForBanks: true },
  current_debt: {
    label: "Current debt",
    aliases: ["short-term debt", "short-term borrowings", "due"],
    concepts: [],
    rule: (context) => debtOf(context).current,
  },
  non_current_debt: {
    label: "Non-current debt",
    aliases: ["long-term"],
    concepts: [],
    rule: (context) => debtOf(context).later,
  },
  total_debt: {
    label: "Total debt",
    aliases: ["debt", "borrowings", "owes"],
    concepts: [],
    alsoReads: DEBT_CONCEPTS,
    rule: (context) => debtOf(context).total,
  },
  total_liabilities: {
    label: "Total liabilities",
    aliases: ["liabilities"],
    concepts: ["Liabilities"],
    alsoReads: EQUITY_CONCEPTS,
    rule: totalLiabilities,
  },
  temporary_equity: {
    label: "Redeemable equity",
    aliases: ["redeemable", "temporary equity"],
    concepts: ["TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests"],
    rule: temporaryEquity,
  },
  non_controlling_interests: {
    label: "Minority interests",
    aliases: ["noncontrolling", "non-controlling"],
    concepts: MINORITY,
    rule: minorityInterests,
  },
  retained_earnings: {
    label: "Retained earnings",
    aliases: ["accumulated deficit"],
    concepts: ["RetainedEarningsAccumulatedDeficit", "RetainedEarnings"],
  },
  shareholders_equity: {
    label: "Shareholders' equity",
    aliases: ["equity", "book value"],
    concepts: PARENTS_EQUITY,
    rule: shareholdersEquity,
  },
  outstanding_shares: {
    label: "Shares outstanding",
    aliases: ["shares"],
    kind: "shares",
    concepts: ["CommonStockSharesOutstanding", "NumberOfSharesOutstanding"],
  },
} satisfies Record<string, Line>;
