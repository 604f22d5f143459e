import { cash, CASH_CONCEPTS, CURRENT_ASSETS } from "./cash.ts";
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
import type { Line } from "./line.ts";
import { onFace } from "./on-face.ts";

export const BALANCE_SHEET = {
  cash_and_equivalents: {
    label: "Cash and equivalents",
    aliases: ["cash"],
    concepts: ["CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"],
    alsoReads: CASH_CONCEPTS,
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
    alsoReads: ["OtherShortTermInvestments"],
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
