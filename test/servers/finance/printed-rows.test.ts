import { sum } from "d3-array";
import { test } from "vitest";
import { END, FY, OPERATING } from "./one-filing.ts";
import { check, type Expected, type Row } from "./one-statement.ts";

const CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax";
const ALL_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest";
const PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest";
const PLANT = "PaymentsToAcquirePropertyPlantAndEquipment";

type Case = [name: string, rows: Row[], expected: Expected, inNotes?: Record<string, number>];

test.each<Case>([
  [
    "a utility's capitalization is not debt",
    [
      ["Common equity", "StockholdersEquity", 400],
      ["Long-term debt", "LongTermDebt", 300],
      ["Total capitalization", "CapitalizationLongtermDebtAndEquity", 700],
      ["Short-term borrowings", "ShortTermBorrowings", 50],
      ["Taxes", "TaxesPayableCurrent", 70],
      ["Total current liabilities", "LiabilitiesCurrent", 120],
    ],
    { total_debt: 350, current_debt: 50, non_current_debt: 300 },
  ],
  [
    "debt under other names, beside a total that leaves it out",
    [
      ["Current portion of long-term obligations", "x:Due", 20],
      ["Revolver", "x:Drawn", 45],
      ["Long-term debt", "LongTermDebtNoncurrent", 300],
      ["Other long-term obligations", "x:Other", 9],
      ["Equity", "StockholdersEquity", 400],
    ],
    { total_debt: 365 },
    { DebtCurrent: 20, DebtLongtermAndShorttermCombinedAmount: 320 },
  ],
  [
    "notes, loans and facilities, but not a reference to the notes",
    [
      ["Term notes", "x:Term", 200],
      ["Handset financing facility", "x:Handsets", 40],
      ["Financial debts and derivative instruments", "x:Financial", 7],
      ["Provisions (Notes 4 and 9)", "x:Provisions", 11],
      ["Equity", "StockholdersEquity", 400],
    ],
    { total_debt: 247 },
  ],
  [
    "borrowings that are bonds and loans",
    [
      ["Financial liabilities", "x:Financial", 450],
      ["Equity", "StockholdersEquity", 400],
    ],
    { total_debt: [400, "from the notes"] },
    { Borrowings: 400, BondsIssued: 300, LoansReceived: 100 },
  ],
  [
    "bonds are only a part of financial liabilities",
    [
      ["Financial liabilities", "x:Financial", 450],
      ["Equity", "StockholdersEquity", 400],
    ],
    { total_debt: [450, "may include leases"] },
    { BondsIssued: 300 },
  ],
  [
    "redeemable stock that is printed within debt is a liability",
    [
      ["Equity", "StockholdersEquity", 400],
      ["Long-term debt", "LongTermDebtNoncurrent", 300],
      ["Redeemable preferred stock", "x:Preferred", 30],
      ["Total long-term debt", "x:AllDebt", 330],
    ],
    { total_liabilities: 600, temporary_equity: null, total_debt: 330 },
  ],
  [
    "a subtotal of other liabilities is no doubt on debt",
    [
      ["Long-term debt", "LongTermDebtNoncurrent", 300],
      ["Taxes", "TaxesPayableCurrent", 70],
      ["Dividends", "DividendsPayableCurrent", 20],
      ["Total before client funds", "x:Before", 90],
      ["Client funds obligations", "x:Funds", 100],
      ["Equity", "StockholdersEquity", 400],
    ],
    { total_debt: 300 },
  ],
  [
    "others' claims under the company's own concepts are not liabilities",
    [
      ["Noncontrolling interests subject to put provisions", "x:Puts", 60],
      ["Series B redeemable convertible preferred stock", "x:SeriesB", 25],
      ["Series C redeemable preferred stock", "PreferredStockValue", 5],
      ["Total stockholders' equity", "StockholdersEquity", 400],
      ["Noncontrolling interests not subject to put provisions", "x:Others", 30],
    ],
    { total_liabilities: 485, temporary_equity: 85, non_controlling_interests: 30 },
  ],
  [
    "minority interests in several rows",
    [
      ["Total liabilities", "Liabilities", 600],
      ["Unitholders", "MinorityInterestInOperatingPartnerships", 22],
      ["Partners", "MinorityInterestInJointVentures", 8],
      ["Total equity", ALL_EQUITY, 400],
    ],
    { shareholders_equity: 370 },
  ],
  [
    "cash is the sheet's, not what a note says is held abroad",
    [["Equity", "StockholdersEquity", 400]],
    { cash_and_equivalents: 82 },
    {
      CashAndCashEquivalentsAtCarryingValue: 31,
      CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents: 82,
    },
  ],
])("balance sheet: %s", (_, rows, ...rest) =>
  check(
    "get_balance_sheets",
    END,
    [
      ["Cash and cash equivalents", "x:Cash", 82],
      ["Goodwill", "Goodwill", 918],
      ["Total assets", "Assets", 1000],
      ...rows,
      [
        "Payables",
        "AccountsPayableCurrent",
        1000 - sum(rows, ([label, , value]) => (/^Total/.test(label) ? 0 : value)),
      ],
      ["Total", "LiabilitiesAndStockholdersEquity", 1000],
    ],
    ...rest,
  ),
);

test("a sheet that is printed by business has the cash of all of them", () =>
  check(
    "get_balance_sheets",
    END,
    [
      ["Cash and cash equivalents", "CashAndCashEquivalentsAtCarryingValue", 70, "Axis=x:Trucks"],
      ["Plant", "x:Plant", 530, "Axis=x:Trucks"],
      ["Total truck assets", "Assets", 600, "Axis=x:Trucks"],
      ["Cash and cash equivalents", "CashAndCashEquivalentsAtCarryingValue", 12, "Axis=x:Lending"],
      ["Loans to dealers", "x:Dealers", 388, "Axis=x:Lending"],
      ["Total assets", "Assets", 1000],
      ["Term notes", "x:Term", 300, "Axis=x:Lending"],
      ["Payables", "AccountsPayableCurrent", 300],
      ["Equity", "StockholdersEquity", 400],
      ["Total", "LiabilitiesAndStockholdersEquity", 1000],
    ],
    { cash_and_equivalents: 82, total_debt: 300 },
  ));

test.each<Case>([
  [
    "one product's cost is not the cost of all sales",
    [
      ["Sales", "Revenues", 1000],
      ["Food", "CostOfGoodsAndServicesSold", 200, "ProductOrServiceAxis=x:Food"],
      ["Operating income", "OperatingIncomeLoss", 100],
    ],
    { gross_profit: null },
  ],
  [
    "a note's operating income, far above the income before tax",
    [
      ["Total", "Revenues", 1000],
      ["Income before taxes", PRETAX, 90],
    ],
    { operating_income: null },
    { OperatingIncomeLoss: 170 },
  ],
  [
    "a total above revenue from contracts",
    [
      ["Net sales", CONTRACTS, 960],
      ["Total revenues", "x:AllRevenue", 1000],
    ],
    { revenue: 1000 },
  ],
  [
    "the segments' profit is not passed off as operating income",
    [["Total", "Revenues", 1000]],
    { operating_income: [170, "segments"] },
    { OperatingIncomeLoss: 170 },
  ],
  [
    "costs that nothing explains",
    [
      ["Revenues", "Revenues", 1000],
      ["Materials", "CostOfGoodsAndServicesSold", 300],
      ["Other", "OtherCostAndExpenseOperating", 550],
      ["Operating income", "OperatingIncomeLoss", 150],
    ],
    { gross_profit: [700, "55% of revenue"], operating_income: 150 },
  ],
  [
    "a total of costs stands for all of its rows",
    [
      ["Revenues", "Revenues", 1000],
      ["Delivery costs", "x:Delivery", 500],
      ["Research", "ResearchAndDevelopmentExpense", 100],
      ["Total costs of revenues", "CostOfRevenue", 600],
      ["Acquired IPR&D", "x:AcquiredResearch", 30],
      ["Operating income", "OperatingIncomeLoss", 370],
    ],
    { gross_profit: 400 },
  ],
  [
    "a partnership's earnings, and gross sales",
    [],
    { earnings_per_share_diluted: 2, revenue: [900, "returns"] },
    {
      "NetIncomeLossNetOfTaxPerOutstandingLimitedPartnershipUnitDiluted@USD/shares": 2,
      SalesRevenueGoodsGross: 900,
    },
  ],
  [
    "continuing earnings stand for all",
    [],
    { earnings_per_share_diluted: [2, "continuing"] },
    { "IncomeLossFromContinuingOperationsPerDilutedShare@USD/shares": 2 },
  ],
  [
    "but not beside discontinued ones",
    [],
    { earnings_per_share_diluted: null },
    {
      "IncomeLossFromContinuingOperationsPerDilutedShare@USD/shares": 2,
      IncomeLossFromDiscontinuedOperationsNetOfTax: 9,
    },
  ],
])("income statement: %s", (_, rows, ...rest) =>
  check(
    "get_income_statements",
    FY,
    [...rows, ["Taxes", "IncomeTaxExpenseBenefit", 20], ["Net income", "NetIncomeLoss", 70]],
    ...rest,
  ),
);

test.each<Case>([
  [
    "wells under the company's own concept",
    [
      ["Drilling and completion costs", "x:Wells", 190],
      ["Other property", PLANT, 10],
    ],
    { capital_expenditure: 200 },
  ],
  [
    "a row that only its concept names",
    [
      ["Purchases of equipment", PLANT, 120],
      ["New sites", "PaymentsForConstructionInProcess", 80],
    ],
    { capital_expenditure: 200 },
  ],
  [
    "net additions, and a row that names only the asset",
    [
      ["Net additions to property, net of proceeds from sales", "x:Additions", 170],
      ["Other flight equipment", "x:PaymentsForOtherFlightEquipment", 30],
      ["Proceeds from sales of equipment", "x:Sold", 5],
      ["Purchases of investments", "PaymentsToAcquireInvestments", 5],
    ],
    { capital_expenditure: 200 },
  ],
  [
    "a total below its parts",
    [
      ["Aircraft", "PaymentsForFlightEquipment", 150],
      ["Ground", "PaymentsToAcquireOtherProductiveAssets", 50],
      ["Capital expenditures", PLANT, 200],
    ],
    { capital_expenditure: 200 },
  ],
  [
    "a utility's words, and flows that are given in two parts",
    [["Utility plant expenditures", "x:Mains", 200]],
    { capital_expenditure: 200, net_cash_flow_from_operations: 275 },
    { CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations: -25 },
  ],
])("cash flows: %s", (_, rows, ...rest) =>
  check(
    "get_cash_flow_statements",
    FY,
    [
      ["Operating activities", `${OPERATING}ContinuingOperations`, 300],
      ...rows,
      ["Investing activities", "NetCashProvidedByUsedInInvestingActivities", -200],
      ["Financing activities", "NetCashProvidedByUsedInFinancingActivities", 1],
    ],
    ...rest,
  ),
);
