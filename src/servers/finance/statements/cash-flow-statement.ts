import { sum } from "./figure.ts";
import { INCOME_STATEMENT } from "./income-statement.ts";
import type { Line } from "./line.ts";
import {
  CAPEX_TOTALS,
  capitalExpenditure,
  depreciation,
  discontinuedFlow,
  operatingCashFlow,
  SPENDING_CONCEPTS,
  wholeFlow,
} from "./spending.ts";

const activity = (name: string): string[] => [
  `NetCashProvidedByUsedIn${name}Activities`,
  `NetCashProvidedByUsedIn${name}ActivitiesContinuingOperations`,
  `CashFlowsFromUsedIn${name}Activities`,
];

export const CASH_FLOW_STATEMENT = {
  net_income: INCOME_STATEMENT.net_income,
  depreciation_and_amortization: {
    label: "Depreciation and amortization",
    aliases: ["depreciation", "D&A"],
    concepts: [
      "DepreciationDepletionAndAmortization",
      "DepreciationAmortizationAndAccretionNet",
      "DepreciationAndAmortization",
      "AdjustmentsForDepreciationAndAmortisationExpense",
      "DepreciationAndAmortisationExpense",
    ],
    rule: depreciation,
  },
  share_based_compensation: {
    label: "Share-based compensation",
    aliases: ["compensation", "SBC"],
    concepts: ["ShareBasedCompensation", "AdjustmentsForSharebasedPayments"],
  },
  net_cash_flow_from_operations: {
    label: "Operating cash flow",
    aliases: ["cash operations", "operating activities", "OCF"],
    concepts: [...activity("Operating"), "CashFlowsFromUsedInOperations"],
    alsoReads: discontinuedFlow("Operating"),
    rule: operatingCashFlow,
  },
  capital_expenditure: {
    label: "Capital expenditure",
    aliases: ["capex", "capital spending"],
    concepts: CAPEX_TOTALS,
    alsoReads: SPENDING_CONCEPTS,
    rule: capitalExpenditure,
  },
  free_cash_flow: {
    label: "Free cash flow",
    aliases: ["FCF"],
    concepts: [],
    rule: ({ line }) =>
      sum(
        "operating cash flow − capital expenditure",
        [line("net_cash_flow_from_operations")],
        [line("capital_expenditure")],
      ),
    notForBanks: true,
  },
  net_cash_flow_from_investing: {
    label: "Investing cash flow",
    aliases: ["investing"],
    concepts: activity("Investing"),
    alsoReads: discontinuedFlow("Investing"),
    rule: wholeFlow("Investing"),
  },
  dividends_and_other_cash_distributions: {
    label: "Dividends paid",
    aliases: ["dividends"],
    concepts: [
      "PaymentsOfDividends",
      "PaymentsOfDividendsCommonStock",
      "PaymentsOfOrdinaryDividends",
      "DividendsPaidClassifiedAsFinancingActivities",
    ],
  },
  share_repurchases: {
    label: "Share repurchases",
    aliases: ["buybacks", "repurchased", "bought back"],
    concepts: ["PaymentsForRepurchaseOfCommonStock", "PaymentsToAcquireOrRedeemEntitysShares"],
  },
  net_cash_flow_from_financing: {
    label: "Financing cash flow",
    aliases: ["financing"],
    concepts: activity("Financing"),
    alsoReads: discontinuedFlow("Financing"),
    rule: wholeFlow("Financing"),
  },
  change_in_cash_and_equivalents: {
    label: "Change in cash",
    concepts: [
      "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect",
      "CashAndCashEquivalentsPeriodIncreaseDecrease",
      "IncreaseDecreaseInCashAndCashEquivalents",
    ],
  },
} satisfies Record<string, Line>;
