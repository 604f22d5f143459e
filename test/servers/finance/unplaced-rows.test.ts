import { test } from "vitest";
import { BALANCE, BOTH, CASH, END, FY, INCOME, OPERATING } from "./one-filing.ts";
import { check, type Expected, type Row } from "./one-statement.ts";

const PLANT = "PaymentsToAcquirePropertyPlantAndEquipment";
type Case = [...row: [label: string, concept: string, value: number], expected: Expected[string]];

test.each<Case>([
  ["Sukuk", "x:Sukuk", 80, [300, 'does not count "Sukuk" (80)']],
  ["Lease fleet facility", "x:Fleet", 80, [300, "fleet"]],
  ["Equipment financing", "OtherLiabilitiesCurrent", 80, [300, "Equipment"]],
  ["Sukuk", "x:Sukuk", 2, 300],
  ["Accrued client incentives", "x:Incentives", 80, 300],
  ["Accrued mileage awards", "x:Awards", 80, 300],
  ["Accrued vehicle financing", "x:Vehicles", 80, [300, "vehicle"]],
  ["Savings and interest-checking deposits", "x:Savings", 80, 300],
  ["Other paid in capital", "x:PaidIn", 80, 300],
  ["Derivative liabilities", "ifrs-full:CurrentDerivativeFinancialLiabilities", 80, 300],
  ["Tickets sold in advance", "ContractWithCustomerLiability", 80, 300],
  ["Amounts due government agencies", "x:Agencies", 80, 300],
  ["Advances due to government agencies", "x:Agencies", 80, [300, "Advances"]],
  ["Payable to related parties under tax receivable agreements", "x:Savings", 80, 300],
  ["Our word for it", "JuniorSubordinatedNotes", 80, 380],
])("debt beside %s (%s) of %d", (label, concept, value, expected) =>
  check(
    BALANCE,
    END,
    [
      ["Total assets", "Assets", 1000],
      ["Long-term debt", "LongTermDebtNoncurrent", 300],
      [label, concept, value],
      ["Payables", "AccountsPayableCurrent", 300 - value],
      ["Total liabilities", "Liabilities", 600],
      ["Total", BOTH, 1000],
    ],
    { total_debt: expected },
  ),
);

test("cash names the deposits that may be equivalents", () =>
  check(
    BALANCE,
    END,
    [
      ["Cash and due from banks", "CashAndCashEquivalentsAtCarryingValue", 12],
      ["Interest-bearing deposits", "InterestBearingDepositsInBanks", 70],
      ["Loans", "NotesReceivableNet", 918],
      ["Total assets", "Assets", 1000],
      ["Total liabilities", "Liabilities", 600],
      ["Total", BOTH, 1000],
    ],
    { cash_and_equivalents: [12, "Interest-bearing"] },
  ));

test("cash above a subtotal with restricted cash is on the statement", () =>
  check(
    BALANCE,
    END,
    [
      ["Cash and equivalents", "CashAndCashEquivalentsAtCarryingValue", 90],
      ["Restricted cash", "RestrictedCash", 10],
      ["Total cash", "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents", 100],
      ["Land", "Land", 900],
      ["Total assets", "Assets", 1000],
      ["Total liabilities", "Liabilities", 600],
      ["Total", BOTH, 1000],
    ],
    { cash_and_equivalents: 90 },
  ));

const rent: Row = ["Rental income", "OperatingLeaseLeaseIncome", 1000];
const upkeep: Row[] = [
  ["Upkeep", "x:Upkeep", 500],
  ["Depreciation", "Depreciation", 300],
];
const expenses: Row = ["Total expenses", "CostsAndExpenses", 800];

test.each<[string, Row[], number | null]>([
  ["alone above the expenses", [rent, ...upkeep, expenses], 1000],
  ["alone above the profit", [rent, ...upkeep, ["Operating income", "OperatingIncomeLoss", 200]], 1000],
  ["beside other revenue", [rent, ["Parking", "x:Parking", 60], ...upkeep, expenses], null],
  ["before another business", [rent, ...upkeep, expenses, ["Hotel revenues", "x:Hotels", 60]], null],
  ["that is interest", [["Interest income", "InvestmentIncomeInterest", 1000], ...upkeep, expenses], null],
])("revenue from a first row %s", (_, rows, revenue) =>
  check(
    INCOME,
    FY,
    [...rows, ["Taxes", "IncomeTaxExpenseBenefit", 20], ["Net income", "NetIncomeLoss", 70]],
    { revenue },
  ),
);

const flows = (...rows: Row[]): Row[] => [
  ["Operating activities", OPERATING, 300],
  ...rows,
  ["Investing activities", "NetCashProvidedByUsedInInvestingActivities", -200],
  ["Financing activities", "NetCashProvidedByUsedInFinancingActivities", 1],
];

test.each<Case>([
  ["Satellites", "x:Satellites", 50, [150, "Satellites"]],
  ["Land", "PaymentsToAcquireLandHeldForUse", 50, [150, "Land"]],
  ["Purchases of strategic investments", "x:Stakes", 50, 150],
  ["Property acquisitions", "PaymentsToAcquireOilAndGasProperty", 50, [150, "Property acquisitions"]],
  ["Acquisitions of oil and gas properties", "PaymentsToAcquireOilAndGasProperty", 50, [150, "Acquisitions"]],
  ["Additions to oil and gas properties", "PaymentsToAcquireOilAndGasProperty", 50, 200],
  ["Property and equipment purchases, net", "PaymentsForProceedsFromProductiveAssets", 50, 200],
  ["Purchases of rental equipment", "x:Rental", 50, 200],
])("capital expenditure beside %s", (label, concept, value, expected) =>
  check(CASH, FY, flows(["Plant", PLANT, 150], [label, concept, value]), { capital_expenditure: expected }),
);

test("rows that fall short of their printed total say so, and a number with two tags counts once", async () => {
  await check(CASH, FY, flows(["Plant", PLANT, 150]), {
    capital_expenditure: [150, "could not be read (50)"],
  });
  const sheet: Row[] = [
    ["Cash", "CashAndCashEquivalentsAtCarryingValue", 80],
    ["Total assets", "Assets", 1000],
    ["Payables", "AccountsPayableCurrent", 100],
    ["Total current liabilities", "LiabilitiesCurrent", 500],
    ["Debt", "LongTermDebt+LongTermDebtNoncurrent", 300],
    ["Total liabilities", "Liabilities", 800],
    ["Total", BOTH, 1000],
  ];
  const [debt, cash]: Expected[string][] = [
    [300, "read (400)"],
    [80, "read (920)"],
  ];
  await check(BALANCE, END, sheet, {
    total_debt: debt!,
    non_current_debt: debt!,
    cash_and_equivalents: cash!,
  });
});

test("depreciation takes in the amortization that is printed below it", () =>
  check(
    CASH,
    FY,
    [["Depreciation", "DepreciationAndAmortization", 80], ["Amortization", "x:Amortization", 30], ...flows()],
    { depreciation_and_amortization: 110 },
  ));

test("a figure that the statement does not print says so", () =>
  check(
    CASH,
    FY,
    flows(["Network", "x:Network", 200]),
    { capital_expenditure: [230, "from the notes"] },
    { [PLANT]: 230 },
  ));

test("with no statement, other cash used in investing is a doubt", () =>
  check(CASH, FY, flows(["Plant", PLANT, 150]).slice(0, -1), { capital_expenditure: [150, "not checked"] }));

test("revenue and gross profit name the rows beside them", () =>
  check(
    INCOME,
    FY,
    [
      ["Net sales", "Revenues", 1000],
      ["Membership", "x:Membership", 30],
      ["Cost of sales", "CostOfRevenue", 600],
      ["Delivery", "x:Delivery", 20],
      ["Taxes", "IncomeTaxExpenseBenefit", 20],
      ["Net income", "NetIncomeLoss", 70],
    ],
    { revenue: [1000, "Membership"], gross_profit: [400, "Delivery"] },
  ));

test.each<[string, Expected[string]]>([
  ["Cost of services", 400],
  ["Cost of services (exclusive of depreciation)", [400, "before depreciation"]],
])("gross profit from a cost of products and a %s", (label, expected) =>
  check(
    INCOME,
    FY,
    [
      ["Revenue", "Revenues", 1000],
      [label, "CostOfRevenue", 450, "ProductOrServiceAxis=us-gaap:ServiceMember"],
      ["Cost of products", "CostOfRevenue", 150, "ProductOrServiceAxis=us-gaap:ProductMember"],
      ["Selling and general", "SellingGeneralAndAdministrativeExpense", 310],
      ["Operating income", "OperatingIncomeLoss", 90],
      ["Taxes", "IncomeTaxExpenseBenefit", 20],
      ["Net income", "NetIncomeLoss", 70],
    ],
    { cost_of_revenue: 600, gross_profit: expected },
  ),
);

test("gross profit is not before depreciation that the total cost adds", () =>
  check(
    INCOME,
    FY,
    [
      ["Revenue", "Revenues", 1000],
      [
        "Services (exclusive of depreciation)",
        "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization",
        450,
      ],
      ["Depreciation", "CostOfGoodsAndServicesSoldDepreciation", 150],
      ["Total cost of revenue", "CostOfRevenue", 600],
      ["Selling and general", "SellingGeneralAndAdministrativeExpense", 310],
      ["Operating income", "OperatingIncomeLoss", 90],
      ["Taxes", "IncomeTaxExpenseBenefit", 20],
      ["Net income", "NetIncomeLoss", 70],
    ],
    { gross_profit: 400 },
  ));
