import { activity, changeInCash, EXCHANGE_EFFECTS, OPERATING_ACTIVITY } from "./activities.ts";
import { CHANGE_IN_CASH } from "./cash.ts";
import { amountOf } from "./checks.ts";
import { depreciation, DEPRECIATION_PARTS } from "./depreciation.ts";
import { sum, withNote } from "./figure.ts";
import { INCOME_STATEMENT } from "./income-statement.ts";
import type { Line } from "./line.ts";
import { CAPEX_TOTALS, capitalExpenditure, SPENDING_CONCEPTS } from "./spending.ts";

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
    alsoReads: DEPRECIATION_PARTS,
    rule: depreciation,
    neverNegative: true,
  },
  share_based_compensation: {
    label: "Share-based compensation",
    aliases: ["compensation", "SBC"],
    concepts: ["ShareBasedCompensation", "AdjustmentsForSharebasedPayments"],
    rule({ reported }) {
      const tagged = reported();
      return amountOf(tagged) < 0
        ? withNote(tagged, "a reversal, or else tagged with the wrong sign")
        : tagged;
    },
  },
  net_cash_flow_from_operations: {
    label: "Operating cash flow",
    aliases: ["cash operations", "operating activities", "OCF"],
    ...OPERATING_ACTIVITY,
  },
  capital_expenditure: {
    label: "Capital expenditure",
    aliases: ["capex", "capital spending"],
    concepts: CAPEX_TOTALS,
    alsoReads: SPENDING_CONCEPTS,
    rule: capitalExpenditure,
    neverNegative: true,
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
    ...activity("Investing"),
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
    neverNegative: true,
  },
  share_repurchases: {
    label: "Share repurchases",
    aliases: ["buybacks", "repurchased", "bought back"],
    concepts: ["PaymentsForRepurchaseOfCommonStock", "PaymentsToAcquireOrRedeemEntitysShares"],
    neverNegative: true,
  },
  net_cash_flow_from_financing: {
    label: "Financing cash flow",
    aliases: ["financing"],
    ...activity("Financing"),
  },
  change_in_cash_and_equivalents: {
    label: "Change in cash",
    concepts: CHANGE_IN_CASH,
    alsoReads: EXCHANGE_EFFECTS,
    rule: changeInCash,
  },
} satisfies Record<string, Line>;
