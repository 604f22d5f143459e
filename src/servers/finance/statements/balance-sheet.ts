import { currentDebt, DEBT_CONCEPTS, nonCurrentDebt, totalDebt } from "./debt.ts";
import { isFigure, orElse, sum, withNote } from "./figure.ts";
import type { Line } from "./line.ts";

export const BOTH_SIDES = ["LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"];
const ALL_EQUITY = [
  "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
  "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest",
  "Equity",
];
const MINORITY = ["MinorityInterest", "NoncontrollingInterests"];
const REDEEMABLE_PARENT = [
  "TemporaryEquityCarryingAmountAttributableToParent",
  "TemporaryEquityValueExcludingAdditionalPaidInCapital",
];
const REDEEMABLE_MINORITY = ["RedeemableNoncontrollingInterestEquityCarryingAmount"];

export const BALANCE_SHEET = {
  cash_and_equivalents: {
    label: "Cash and equivalents",
    aliases: ["cash"],
    concepts: ["CashAndCashEquivalentsAtCarryingValue", "CashAndCashEquivalents"],
    alsoReads: ["CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"],
    rule: ({ reported }) =>
      orElse(reported(), () => {
        const wider = reported(["CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"]);
        return isFigure(wider) ? withNote(wider, "includes any restricted cash") : wider;
      }),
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
  },
  trade_and_non_trade_receivables: {
    label: "Receivables",
    concepts: ["AccountsReceivableNetCurrent", "ReceivablesNetCurrent", "TradeAndOtherCurrentReceivables"],
  },
  inventory: { label: "Inventory", aliases: ["inventories"], concepts: ["InventoryNet", "Inventories"] },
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
  total_assets: { label: "Total assets", aliases: ["assets"], concepts: ["Assets"] },
  trade_and_non_trade_payables: {
    label: "Payables",
    concepts: ["AccountsPayableCurrent", "AccountsPayableTradeCurrent", "TradeAndOtherCurrentPayables"],
  },
  deposit_liabilities: { label: "Deposits", concepts: ["Deposits", "DepositsFromCustomers"] },
  current_liabilities: {
    label: "Current liabilities",
    concepts: ["LiabilitiesCurrent", "CurrentLiabilities"],
    notForBanks: true,
  },
  current_debt: {
    label: "Current debt",
    aliases: ["short-term debt", "short-term borrowings", "due"],
    concepts: [],
    rule: currentDebt,
  },
  non_current_debt: { label: "Non-current debt", aliases: ["long-term"], concepts: [], rule: nonCurrentDebt },
  total_debt: {
    label: "Total debt",
    aliases: ["debt", "borrowings", "owes"],
    concepts: [],
    alsoReads: DEBT_CONCEPTS,
    rule: totalDebt,
  },
  total_liabilities: {
    label: "Total liabilities",
    aliases: ["liabilities"],
    concepts: ["Liabilities"],
    alsoReads: [...BOTH_SIDES, ...ALL_EQUITY],
    rule: ({ reported, line }) =>
      orElse(reported(), () => {
        const equity = orElse(reported(ALL_EQUITY), () =>
          sum("all equity", [
            line("shareholders_equity"),
            ...[line("non_controlling_interests")].filter(isFigure),
          ]),
        );
        const claims = [equity, ...[line("temporary_equity")].filter(isFigure)];
        return sum("liabilities and equity − all equity", [reported(BOTH_SIDES)], claims);
      }),
  },
  temporary_equity: {
    label: "Redeemable equity",
    aliases: ["redeemable", "temporary equity"],
    concepts: ["TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests"],
    alsoReads: [...REDEEMABLE_PARENT, ...REDEEMABLE_MINORITY],
    rule: ({ reported }) =>
      orElse(reported(), () =>
        sum(
          "redeemable stock + redeemable minority interests",
          [reported(REDEEMABLE_PARENT), reported(REDEEMABLE_MINORITY)].filter(isFigure),
        ),
      ),
  },
  non_controlling_interests: {
    label: "Minority interests",
    aliases: ["noncontrolling", "non-controlling"],
    concepts: MINORITY,
  },
  retained_earnings: {
    label: "Retained earnings",
    aliases: ["accumulated deficit"],
    concepts: ["RetainedEarningsAccumulatedDeficit", "RetainedEarnings"],
  },
  shareholders_equity: {
    label: "Shareholders' equity",
    aliases: ["equity", "book value"],
    // The parent's share, as net income is.
    concepts: [
      "StockholdersEquity",
      "PartnersCapital",
      "MembersEquity",
      "EquityAttributableToOwnersOfParent",
    ],
    rule: ({ reported }) =>
      orElse(reported(), () =>
        sum("all equity − minority interests", [reported(ALL_EQUITY)], [reported(MINORITY)].filter(isFigure)),
      ),
  },
  outstanding_shares: {
    label: "Shares outstanding",
    aliases: ["shares"],
    kind: "shares",
    concepts: ["CommonStockSharesOutstanding", "NumberOfSharesOutstanding"],
  },
} satisfies Record<string, Line>;
