import { isFigure, orElse, sum, withNote } from "./figure.ts";
import type { Line } from "./line.ts";

const NET_OF_INTEREST = "RevenuesNetOfInterestExpense";
const MINORITY_SHARE = [
  "NetIncomeLossAttributableToNoncontrollingInterest",
  "ProfitLossAttributableToNoncontrollingInterests",
];

export const INCOME_STATEMENT = {
  revenue: {
    label: "Revenue",
    aliases: ["sales", "top line", "turnover"],
    // Totals come before revenue from contracts, which leaves out fees, rent and interest.
    concepts: [
      NET_OF_INTEREST,
      "Revenues",
      "RevenueFromContractWithCustomerExcludingAssessedTax",
      "RevenueFromContractWithCustomerIncludingAssessedTax",
      "RegulatedAndUnregulatedOperatingRevenue",
      "SalesRevenueNet",
      "SalesRevenueGoodsNet",
      "SalesRevenueServicesNet",
      "Revenue",
      "RevenueFromContractsWithCustomers",
    ],
    alsoReads: ["InterestIncomeExpenseNet", "NoninterestIncome"],
    rule: ({ isBank, reported }) => {
      if (!isBank) return reported();
      const parts = [reported(["InterestIncomeExpenseNet"]), reported(["NoninterestIncome"])];
      const net = orElse(reported([NET_OF_INTEREST]), () =>
        sum("net interest income + noninterest income", parts),
      );
      return orElse(net, () => reported(["Revenues", "Revenue"]));
    },
  },
  cost_of_revenue: {
    label: "Cost of revenue",
    aliases: ["cost of sales", "cost of goods", "COGS"],
    concepts: [
      "CostOfRevenue",
      "CostOfGoodsAndServicesSold",
      "CostOfGoodsSold",
      "CostOfServices",
      "CostOfSales",
    ],
    notForBanks: true,
  },
  gross_profit: {
    label: "Gross profit",
    aliases: ["gross margin"],
    concepts: ["GrossProfit"],
    rule: ({ reported, line }) =>
      orElse(reported(), () =>
        sum("revenue − cost of revenue", [line("revenue")], [line("cost_of_revenue")]),
      ),
    notForBanks: true,
  },
  research_and_development: {
    label: "Research and development",
    aliases: ["R&D"],
    concepts: [
      "ResearchAndDevelopmentExpense",
      "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
    ],
  },
  selling_general_and_administrative_expenses: {
    label: "Selling, general and administrative",
    aliases: ["SG&A"],
    concepts: ["SellingGeneralAndAdministrativeExpense"],
  },
  operating_expense: {
    label: "Operating expenses",
    aliases: ["opex", "operating costs", "noninterest expense"],
    concepts: ["OperatingExpenses", "NoninterestExpense", "OperatingExpense"],
  },
  operating_income: {
    label: "Operating income",
    aliases: ["operating profit", "operating loss", "income from operations", "EBIT"],
    concepts: ["OperatingIncomeLoss", "ProfitLossFromOperatingActivities"],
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
  },
  income_tax_expense: {
    label: "Income tax",
    aliases: ["tax"],
    concepts: ["IncomeTaxExpenseBenefit", "IncomeTaxExpenseContinuingOperations"],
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
  },
  net_income: {
    label: "Net income",
    aliases: ["profit", "earnings", "earned", "loss", "lost", "bottom line"],
    // The parent's share. ProfitLoss includes what belongs to minority holders.
    concepts: ["NetIncomeLoss", "ProfitLossAttributableToOwnersOfParent"],
    rule: ({ reported, line, uses }) =>
      orElse(reported(), () => {
        const all = line("consolidated_income");
        if (isFigure(all) && !uses(MINORITY_SHARE))
          return withNote(all, "no minority interests are reported");
        return sum("consolidated income − minority interests", [all], [reported(MINORITY_SHARE)]);
      }),
  },
  net_income_common_stock: {
    label: "Net income to common stock",
    aliases: ["common"],
    concepts: ["NetIncomeLossAvailableToCommonStockholdersBasic"],
  },
  earnings_per_share: {
    label: "Basic EPS",
    aliases: ["EPS", "per share", "a share"],
    kind: "per_share",
    concepts: ["EarningsPerShareBasic", "EarningsPerShareBasicAndDiluted", "BasicEarningsLossPerShare"],
  },
  earnings_per_share_diluted: {
    label: "Diluted EPS",
    aliases: ["EPS", "per share", "a share"],
    kind: "per_share",
    concepts: ["EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted", "DilutedEarningsLossPerShare"],
  },
  dividends_per_common_share: {
    label: "Dividends per share",
    aliases: ["dividend"],
    kind: "per_share",
    concepts: ["CommonStockDividendsPerShareDeclared", "CommonStockDividendsPerShareCashPaid"],
  },
  weighted_average_shares: {
    label: "Basic shares",
    aliases: ["shares"],
    kind: "shares",
    concepts: [
      "WeightedAverageNumberOfSharesOutstandingBasic",
      "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
      "WeightedAverageShares",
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
    ],
  },
} satisfies Record<string, Line>;
