import { COST_CONCEPTS, costOfRevenue, grossProfit, sellingAndGeneral } from "./costs.ts";
import { dividendsPerShare } from "./dividends.ts";
import type { Line } from "./line.ts";
import {
  deduction,
  earningsPerShare,
  MINORITY_SHARE,
  NET_INCOME_CONCEPTS,
  netIncome,
  PARENTS_SHARE,
  TO_COMMON,
} from "./net-income.ts";
import { onFace } from "./on-face.ts";
import { operatingIncome } from "./operating-income.ts";
import {
  COST_TOTALS,
  OPERATING_INCOME,
  PRETAX,
  RESEARCH,
  revenue,
  REVENUE_CONCEPTS,
  REVENUE_TOTALS,
} from "./revenue.ts";

const BASIC_AND_DILUTED = ["EarningsPerShareBasicAndDiluted", "BasicAndDilutedEarningsLossPerShare"];

export const INCOME_STATEMENT = {
  revenue: {
    label: "Revenue",
    aliases: ["sales", "top line", "turnover"],
    concepts: REVENUE_TOTALS,
    alsoReads: REVENUE_CONCEPTS,
    rule: revenue,
  },
  cost_of_revenue: {
    label: "Cost of revenue",
    aliases: ["cost of sales", "cost of goods", "COGS"],
    concepts: COST_TOTALS,
    alsoReads: COST_CONCEPTS,
    rule: costOfRevenue,
    notForBanks: true,
  },
  gross_profit: {
    label: "Gross profit",
    aliases: ["gross margin"],
    concepts: ["GrossProfit"],
    rule: grossProfit,
    notForBanks: true,
  },
  research_and_development: {
    label: "Research and development",
    aliases: ["R&D"],
    concepts: RESEARCH,
  },
  selling_general_and_administrative_expenses: {
    label: "Selling, general and administrative",
    aliases: ["SG&A"],
    concepts: ["SellingGeneralAndAdministrativeExpense"],
    rule: sellingAndGeneral,
  },
  operating_expense: {
    label: "Operating expenses",
    aliases: ["opex", "operating costs", "noninterest expense"],
    concepts: ["OperatingExpenses", "NoninterestExpense", "OperatingExpense"],
    rule: onFace("income", /^(operating|noninterest) expenses?$/i),
  },
  operating_income: {
    label: "Operating income",
    aliases: ["operating profit", "operating loss", "income from operations", "EBIT"],
    concepts: OPERATING_INCOME,
    rule: operatingIncome,
    notForBanks: true,
  },
  interest_expense: {
    label: "Interest expense",
    concepts: [
      "InterestExpense",
      "InterestExpenseNonoperating",
      "InterestExpenseOperating",
      "InterestExpenseDebt",
      "FinanceCosts",
    ],
    rule: onFace("income", /^interest expense$/i),
    neverNegative: true,
  },
  income_before_tax: {
    label: "Income before tax",
    aliases: ["pretax", "pre-tax"],
    concepts: PRETAX,
    rule: onFace(
      "income",
      /^(income|earnings|loss|profit)( \(loss\))? before (provision for )?(income )?tax(es)?$/i,
    ),
  },
  income_tax_expense: {
    label: "Income tax",
    aliases: ["tax"],
    concepts: ["IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"],
    rule: deduction(PRETAX, ["ProfitLoss", ...PARENTS_SHARE]),
  },
  consolidated_income: {
    label: "Net income with minority interests",
    aliases: ["consolidated", "including", "total profit", "total loss"],
    concepts: ["ProfitLoss"],
  },
  net_income_non_controlling_interests: {
    label: "Income of minority interests",
    aliases: ["minority", "noncontrolling", "non-controlling"],
    concepts: MINORITY_SHARE,
    rule: deduction(["ProfitLoss"], PARENTS_SHARE),
  },
  net_income: {
    label: "Net income",
    aliases: ["profit", "earnings", "earned", "loss", "lost", "bottom line"],
    concepts: PARENTS_SHARE,
    alsoReads: NET_INCOME_CONCEPTS,
    rule: netIncome,
  },
  net_income_common_stock: {
    label: "Net income to common stock",
    aliases: ["common"],
    concepts: TO_COMMON,
  },
  earnings_per_share: {
    label: "Basic EPS",
    aliases: ["EPS", "per share", "a share"],
    kind: "per_share",
    concepts: [
      "EarningsPerShareBasic",
      "BasicEarningsLossPerShare",
      "NetIncomeLossPerOutstandingLimitedPartnershipUnitBasicNetOfTax",
      ...BASIC_AND_DILUTED,
    ],
    ...earningsPerShare("IncomeLossFromContinuingOperationsPerBasicShare"),
  },
  earnings_per_share_diluted: {
    label: "Diluted EPS",
    aliases: ["EPS", "per share", "a share"],
    kind: "per_share",
    concepts: [
      "EarningsPerShareDiluted",
      "DilutedEarningsLossPerShare",
      "NetIncomeLossNetOfTaxPerOutstandingLimitedPartnershipUnitDiluted",
      ...BASIC_AND_DILUTED,
    ],
    ...earningsPerShare("IncomeLossFromContinuingOperationsPerDilutedShare"),
  },
  dividends_per_common_share: {
    label: "Dividends per share",
    aliases: ["dividend"],
    kind: "per_share",
    concepts: ["CommonStockDividendsPerShareDeclared", "CommonStockDividendsPerShareCashPaid"],
    rule: dividendsPerShare,
  },
  weighted_average_shares: {
    label: "Basic shares",
    aliases: ["shares"],
    kind: "shares",
    concepts: [
      "WeightedAverageNumberOfSharesOutstandingBasic",
      "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
      "WeightedAverageShares",
      "WeightedAverageLimitedPartnershipUnitsOutstanding",
    ],
  },
  weighted_average_shares_diluted: {
    label: "Diluted shares",
    aliases: ["shares"],
    kind: "shares",
    concepts: [
      "WeightedAverageNumberOfDilutedSharesOutstanding",
      "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
      "AdjustedWeightedAverageShares",
      "WeightedAverageLimitedPartnershipUnitsOutstandingDiluted",
    ],
  },
} satisfies Record<string, Line>;
