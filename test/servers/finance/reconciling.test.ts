import { describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { inlineDocument, type Tag } from "../../support/made-up-documents.ts";
import { type Figures, filer, type Report, report, year } from "../../support/made-up-filings.ts";

const [INCOME, BALANCE, CASH] = ["get_income_statements", "get_balance_sheets", "get_cash_flow_statements"];
const [FY, END] = [year(2024), "2024-12-31"];
const CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax";
const PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest";
const MINORITY = "NetIncomeLossAttributableToNoncontrollingInterest";
const COMMON = "NetIncomeLossAvailableToCommonStockholdersBasic";
const ALL_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest";
const OPERATING = "NetCashProvidedByUsedInOperatingActivities";
const BOTH = "LiabilitiesAndStockholdersEquity";

const UNPROVEN = /^not checked against a printed balance sheet.*missing$/;

type Amounts = Record<string, number>;
const over = (span: string, amounts: Amounts): Figures =>
  Object.fromEntries(Object.entries(amounts).map(([concept, value]) => [concept, { [span]: value }]));
const annual = (flows: Amounts, balances: Amounts = {}, document?: string): Report => ({
  ...report("10-K", "2025-02-01", { ...over(FY, flows), ...over(END, balances) }),
  documents: document ? { "report.htm": document } : undefined,
});

async function ask(tool: string, reports: Report[], input = {}) {
  await using finance = await startFinance({ filers: [filer("ACME", reports)] });
  return await finance.call(tool, { ticker: "ACME", ...input });
}

/** A right figure must carry no warning, and a doubtful or missing one must say why. */
async function expectLine(tool: string, key: string, filing: Report, value: number | null, remark?: string) {
  const { rows, provenance } = await ask(tool, [filing]);
  expect(rows[0][key]).toBe(value);
  const said = provenance[0][key].missing ?? provenance[0][key].notes?.join() ?? "";
  if (remark) expect(said).toContain(remark);
  else expect(said.replace(filing.documents ? "" : UNPROVEN, "")).toBe("");
}

type Case = [name: string, amounts: Amounts, value: number | null, remark?: string];

describe("from companyfacts alone", () => {
  test("debt that no total proves says that the company's own concepts may hold more", async () => {
    const parts = { Assets: 1000, Liabilities: 900, LongTermDebtCurrent: 20, LongTermDebtNoncurrent: 300 };
    await expectLine(BALANCE, "total_debt", annual({ NetIncomeLoss: 50 }, parts), 320, "own concepts");
  });

  test.each<Case>([
    [
      "due soon but classed as non-current",
      {
        LongTermDebt: 400,
        LongTermDebtNoncurrent: 400,
        LongTermDebtCurrent: 20,
        CommercialPaper: 8,
        DebtInstrumentCarryingAmount: 403,
      },
      400,
    ],
    [
      "a long-term total that omits the current part",
      {
        LongTermDebt: 400,
        LongTermDebtNoncurrent: 400,
        LongTermDebtCurrent: 20,
        DebtInstrumentCarryingAmount: 423,
      },
      420,
    ],
    [
      "either of those two",
      { LongTermDebt: 400, LongTermDebtNoncurrent: 400, LongTermDebtCurrent: 20 },
      null,
      "with and without",
    ],
    [
      "paper that may be within long-term debt",
      { LongTermDebt: 400, LongTermDebtNoncurrent: 400, CommercialPaper: 8 },
      408,
      "do not say",
    ],
    [
      "short-term borrowings that hold the current part",
      {
        ShortTermBorrowings: 50,
        LongTermDebtCurrent: 20,
        LongTermDebtNoncurrent: 400,
        DebtLongtermAndShorttermCombinedAmount: 450,
      },
      450,
    ],
    [
      "paper within notes and loans",
      {
        NotesAndLoansPayableCurrent: 138,
        CommercialPaper: 130,
        LongTermDebtCurrent: 50,
        LongTermDebtNoncurrent: 250,
      },
      438,
    ],
    [
      "a stated total above its parts",
      { DebtCurrent: 10, LongTermDebtNoncurrent: 400, DebtLongtermAndShorttermCombinedAmount: 500 },
      500,
      "more than",
    ],
    [
      "a stated total below its parts",
      { DebtCurrent: 10, LongTermDebtNoncurrent: 400, DebtLongtermAndShorttermCombinedAmount: 300 },
      null,
      "add up to more",
    ],
    [
      "a larger kind of debt beside the total",
      { DebtCurrent: 10, LongTermDebtNoncurrent: 100, SecuredDebt: 300 },
      110,
      "may leave some out",
    ],
    ["an undivided sheet", { SecuredDebt: 300, UnsecuredDebt: 200, LineOfCredit: 30 }, 530, "no total"],
    [
      "IFRS bonds beside loans",
      {
        CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings: 10,
        NoncurrentPortionOfNoncurrentBorrowings: 90,
        NoncurrentPortionOfNoncurrentBondsIssued: 300,
      },
      400,
    ],
    [
      "IFRS bonds within a proven total",
      {
        Borrowings: 400,
        CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings: 10,
        NoncurrentPortionOfNoncurrentBorrowings: 390,
        BondsIssued: 300,
      },
      400,
    ],
    ["IFRS bonds that may be either", { Borrowings: 400, BondsIssued: 300 }, null, "BondsIssued"],
    [
      "more than all liabilities",
      { DebtCurrent: 1, LongTermDebtNoncurrent: 950 },
      null,
      "more than all liabilities",
    ],
  ])("debt: %s", (_, amounts, value, remark) =>
    expectLine(
      BALANCE,
      "total_debt",
      annual({ Revenues: 1 }, { Assets: 1000, Liabilities: 900, ...amounts }),
      value,
      remark,
    ),
  );

  test.each<Case>([
    ["goods and services", { CostOfGoodsSold: 500, CostOfServices: 200 }, 300],
    [
      "a total that is only the goods",
      { CostOfGoodsAndServicesSold: 100, CostOfGoodsSold: 100, CostOfServices: 600 },
      300,
    ],
    [
      "an insurer's claims",
      { CostOfGoodsAndServicesSold: 100, PolicyholderBenefitsAndClaimsIncurredNet: 700 },
      null,
      "only a part",
    ],
    [
      "costs under the company's own concepts",
      {
        CostOfGoodsAndServicesSold: 100,
        SellingGeneralAndAdministrativeExpense: 120,
        OperatingExpenses: 920,
        OperatingIncomeLoss: 80,
      },
      null,
      "only a part",
    ],
    ["a true margin of 90%", { CostOfRevenue: 100, OperatingExpenses: 820, OperatingIncomeLoss: 80 }, 900],
  ])("gross profit: %s", (_, amounts, value, remark) =>
    expectLine(INCOME, "gross_profit", annual({ Revenues: 1000, ...amounts }), value, remark),
  );

  test.each<Case>([
    [
      "older kinds that add up",
      {
        SalesRevenueGoodsNet: 700,
        SalesRevenueServicesNet: 300,
        CostsAndExpenses: 900,
        OperatingIncomeLoss: 100,
      },
      1000,
    ],
    [
      "an industry's older concept",
      { RealEstateRevenueNet: 1000, CostsAndExpenses: 900, OperatingIncomeLoss: 100 },
      1000,
    ],
    [
      "one kind of several",
      { LicensesRevenue: 300, CostsAndExpenses: 900, OperatingIncomeLoss: 100 },
      null,
      "do not match",
    ],
    ["a note's total", { Revenues: 40, [CONTRACTS]: 1000, CostOfRevenue: 600, GrossProfit: 400 }, 1000],
    [
      "a landlord's fees",
      { [CONTRACTS]: 50, CostsAndExpenses: 900, OperatingIncomeLoss: 100 },
      null,
      "much more",
    ],
  ])("revenue: %s", (_, amounts, value, remark) =>
    expectLine(INCOME, "revenue", annual({ NetIncomeLoss: 70, ...amounts }), value, remark),
  );

  test.each<Case>([
    ["tagged only for common stock", { [COMMON]: 80 }, 80],
    ["after preferred dividends", { [COMMON]: 70, PreferredStockDividendsIncomeStatementImpact: 10 }, 80],
    ["before the minority share", { ProfitLoss: 80, [MINORITY]: 15 }, 65],
    ["already after it", { ProfitLoss: 65, [MINORITY]: 15 }, 65],
    ["the parent's tag on the whole", { NetIncomeLoss: 80, [MINORITY]: 15, [COMMON]: 65 }, 65],
    ["the wrong sign", { NetIncomeLoss: -80 }, null, "opposite sign"],
    ["sums that disagree", { ProfitLoss: 80, [MINORITY]: 15, [COMMON]: 20 }, null, "does not match"],
  ])("net income: %s", (_, amounts, value, remark) =>
    expectLine(
      INCOME,
      "net_income",
      annual({ Revenues: 900, [PRETAX]: 100, IncomeTaxExpenseBenefit: 20, ...amounts }),
      value,
      remark,
    ),
  );

  test.each<Case>([
    ["with the minority's", { [ALL_EQUITY]: 400, MinorityInterest: 50 }, 350],
    ["already without it", { [ALL_EQUITY]: 350, MinorityInterest: 50 }, 350],
    ["the parent's tag on the whole", { StockholdersEquity: 400, MinorityInterest: 50 }, 350],
    ["reported on a sheet that does not balance", { StockholdersEquity: 300 }, 300, "does not balance"],
    ["derived on one", { [ALL_EQUITY]: 300, MinorityInterest: 50 }, null, "does not balance"],
  ])("equity: %s", (_, amounts, value, remark) =>
    expectLine(
      BALANCE,
      "shareholders_equity",
      annual({ Revenues: 1 }, { [BOTH]: 1000, Liabilities: 600, ...amounts }),
      value,
      remark,
    ),
  );

  test("redeemable interests that are within equity are not taken off twice", () =>
    expectLine(
      BALANCE,
      "total_liabilities",
      annual(
        { Revenues: 1 },
        {
          [BOTH]: 1000,
          [ALL_EQUITY]: 400,
          StockholdersEquity: 370,
          RedeemableNoncontrollingInterestEquityCarryingAmount: 30,
        },
      ),
      600,
    ));

  test("total assets are the side that the claims add up to", async () => {
    const sheet = (equity: number) =>
      annual({ Revenues: 1 }, { Assets: 70, [BOTH]: 1000, Liabilities: 600, StockholdersEquity: equity });
    await expectLine(BALANCE, "total_assets", sheet(400), 1000);
    await expectLine(BALANCE, "total_assets", sheet(5), null, "does not balance");
  });

  test.each<Case>([
    ["another concept", { PaymentsToAcquireOtherPropertyPlantAndEquipment: 50 }, 40],
    [
      "wells beside offices",
      { PaymentsToAcquirePropertyPlantAndEquipment: 2, PaymentsToAcquireOilAndGasPropertyAndEquipment: 50 },
      38,
      "added up",
    ],
  ])("free cash flow: %s", (_, amounts, value, remark) =>
    expectLine(CASH, "free_cash_flow", annual({ [OPERATING]: 90, ...amounts }), value, remark),
  );

  test("a quarter's dividend that is tagged as the year's is left out", () =>
    expectLine(
      INCOME,
      "dividends_per_common_share",
      annual({
        NetIncomeLoss: 1000,
        EarningsPerShareDiluted: 10,
        PaymentsOfDividends: 200,
        CommonStockDividendsPerShareDeclared: 0.5,
      }),
      null,
      "a quarter",
    ));

  test("recast revenue is not set against the old costs", async () => {
    const { rows, notes } = await ask(INCOME, [
      annual({ Revenues: 1200, CostOfRevenue: 900 }),
      report("10-K", "2026-02-01", over(FY, { Revenues: 1000 })),
    ]);
    expect(rows[0]).toMatchObject({ revenue: 1000, cost_of_revenue: null, gross_profit: null });
    expect(notes.join()).toContain("same basis");
  });

  test("a shell's filings are not mixed with its target's, but a restatement is no merger", async () => {
    const early = [
      report("10-K", "2023-03-01", over(year(2022), { NetIncomeLoss: -1 })),
      report("10-K", "2024-03-01", {
        ...over(year(2023), { NetIncomeLoss: 4, InterestExpense: 3 }),
        ...over("2023-12-31", { Assets: 300 }),
      }),
      report("10-Q", "2024-11-01", over("2024-01-01/2024-09-30", { NetIncomeLoss: 3 })),
    ];
    const later = (assets: number) =>
      report("10-K", "2025-03-01", {
        NetIncomeLoss: { [year(2023)]: -90, [FY]: -70 },
        Assets: { "2023-12-31": assets },
      });
    const merged = await ask(INCOME, [...early, later(2000)]);
    expect(merged.rows).toMatchObject([{ net_income: -70 }, { net_income: -90, interest_expense: null }]);
    expect(merged.notes.join()).toContain("reverse merger");
    await expect(ask(INCOME, [...early, later(2000)], { period: "quarterly" })).rejects.toThrow(
      "no quarterly",
    );
    expect((await ask(INCOME, [...early, later(300)])).rows).toHaveLength(3);
  });
});

describe("from the filing's inline XBRL", () => {
  const at =
    (span: string) =>
    (concept: string, value: number, more: Partial<Tag> = {}): Tag => ({ concept, span, value, ...more });
  const [balance, flow] = [at(END), at(FY)];

  function debtor() {
    const { table, number, page } = inlineDocument();
    const sheet = table([
      ["Accounts receivable", balance("x:Billed", 55)],
      ["Accounts receivable, net", balance("x:BilledNet", 50)],
      ["Total current assets", balance("AssetsCurrent", 50)],
      ["Debt securities", balance("x:DebtHeld", 77)],
      ["Total assets", balance("Assets", 1000)],
      ["Current portion of debt and finance leases", balance("x:DebtAndLeasesCurrent", 24)],
      ["Operating lease obligations", balance("OperatingLeaseLiabilityCurrent", 9)],
      ["Total current liabilities", balance("LiabilitiesCurrent", 200)],
      [
        `Senior notes, net of discount of ${number(balance("DebtInstrumentUnamortizedDiscount", 3))}`,
        balance("x:Notes", 300),
      ],
      ["Term loan", balance("x:Loan", 61)],
      ["Less: debt issuance costs", balance("x:DebtCosts", 4, { negated: true })],
      ["Long-term debt, net", balance("x:AllLongTermDebt", 357)],
      ["Redeemable units", balance("x:RedeemableUnits", 40)],
      ["Total equity", balance("StockholdersEquity", 360)],
      ["Total", balance(BOTH, 1000)],
      ["Debt of variable interest entities", balance("x:VieDebt", 11)],
    ]);
    const tagged = {
      Assets: 1000,
      [BOTH]: 1000,
      LiabilitiesCurrent: 200,
      StockholdersEquity: 360,
      DebtCurrent: 23,
      LongTermDebtNoncurrent: 355,
    };
    return annual(
      { Revenues: 1 },
      tagged,
      page(sheet, table([["In a note", balance("DebtCurrent", 23), balance("LongTermDebtNoncurrent", 355)]])),
    );
  }

  test("the balance sheet's rows beat a note's, and are cited", async () => {
    const { rows, provenance } = await ask(BALANCE, [debtor()]);
    expect(rows[0]).toMatchObject({
      trade_and_non_trade_receivables: 50,
      current_debt: 24,
      non_current_debt: 357,
      total_debt: 381,
      temporary_equity: 40,
      total_liabilities: 600,
    });
    expect(provenance[0].current_debt).toMatchObject({ concept: "x:DebtAndLeasesCurrent", form: "10-K" });
  });

  test("a document that cannot be fetched is said to be unread, and is read once when it can", async () => {
    await using finance = await startFinance({ filers: [filer("ACME", [debtor()])] });
    await finance.call("get_financial_metrics", { tickers: "ACME", metrics: "revenue" });
    finance.edgar.state.failures.push(503, 503);
    const sheet = () => finance.call(BALANCE, { ticker: "ACME" });
    expect((await sheet()).notes.join()).toMatch(/not checked against the printed statements.*503/);
    for (const { rows } of [await sheet(), await sheet()]) expect(rows[0].total_debt).toBe(381);
    expect(finance.edgar.requests.filter(({ path }) => path.endsWith(".htm"))).toHaveLength(1);
  });

  test("each ticker gets its own class's earnings, and costs are added from their printed parts", async () => {
    const { table, security, page } = inlineDocument();
    const ofClass = (letter: string): Partial<Tag> => ({
      unit: "perShare",
      on: [`StatementClassOfStockAxis=us-gaap:CommonClass${letter}Member`],
    });
    const income = table([
      ["Total revenues", flow("Revenues", 1000)],
      ["Products", flow("CostOfRevenue", 300, { on: ["ProductOrServiceAxis=us-gaap:ProductMember"] })],
      ["Services", flow("CostOfRevenue", 100, { on: ["ProductOrServiceAxis=us-gaap:ServiceMember"] })],
      ["Taxes", flow("IncomeTaxExpenseBenefit", 50)],
      ["Net income", flow("NetIncomeLoss", 300)],
      ["Class A", flow("EarningsPerShareDiluted", 150, ofClass("A"))],
      ["Class B", flow("EarningsPerShareDiluted", 1.5, ofClass("B"))],
    ]);
    const document = page(security("OAK", "Class B Common Stock", FY), income);
    const company = {
      ...filer("OAK", [annual({ Revenues: 1000, NetIncomeLoss: 300 }, {}, document)]),
      tickers: ["OAK", "OAK-A", "OAKW"],
    };
    await using finance = await startFinance({ filers: [company] });
    const first = async (ticker: string) => (await finance.call(INCOME, { ticker })).rows[0];
    expect(await first("OAK")).toMatchObject({ earnings_per_share_diluted: 1.5, gross_profit: 600 });
    expect((await first("OAK.A")).earnings_per_share_diluted).toBe(150);
    expect((await first("OAKW")).earnings_per_share_diluted).toBeNull();
    const { rows } = await finance.call("get_financial_metrics", {
      tickers: "OAK",
      metrics: "market_value",
      price: 30,
    });
    expect(rows[0].market_value).toBe(6000);
  });

  test("a quarter's spending under the company's own concept is the difference of two filings", async () => {
    const toDate = (filed: string, span: string, operating: number, spent: number): Report => {
      const { table, page } = inlineDocument();
      const cash = table([
        ["Operating activities", at(span)(OPERATING, operating)],
        ["Additions to property and equipment", at(span)("x:Building", spent, { negated: true })],
        ["Investing activities", at(span)("NetCashProvidedByUsedInInvestingActivities", -spent)],
        ["Financing activities", at(span)("NetCashProvidedByUsedInFinancingActivities", 1)],
        ["Purchases of property not yet paid for", at(span)("x:Unpaid", 5)],
      ]);
      return {
        ...report("10-Q", filed, over(span, { [OPERATING]: operating })),
        documents: { "report.htm": page(cash) },
      };
    };
    const reports = [
      toDate("2024-05-01", "2024-01-01/2024-03-31", 30, 10),
      toDate("2024-08-01", "2024-01-01/2024-06-30", 70, 25),
    ];
    expect((await ask(CASH, reports, { period: "quarterly" })).rows).toMatchObject([
      { capital_expenditure: 15, free_cash_flow: 25 },
      { capital_expenditure: 10 },
    ]);
  });
});

test("metrics give EBITDA, net debt, value, yield, changes and compound growth", async () => {
  const figures = {
    ...over(FY, {
      OperatingIncomeLoss: 200,
      DepreciationDepletionAndAmortization: 50,
      CommonStockDividendsPerShareDeclared: 2,
    }),
    ...over(END, {
      Assets: 900,
      DebtCurrent: 20,
      LongTermDebtNoncurrent: 100,
      CashAndCashEquivalentsAtCarryingValue: 45,
    }),
    Revenues: { [year(2022)]: 1000, [year(2023)]: 1100, [FY]: 1210 },
    GrossProfit: { [year(2023)]: 440, [FY]: 605 },
    EntityCommonStockSharesOutstanding: { "2025-01-25": 70 },
  };
  await using finance = await startFinance({
    filers: [filer("ACME", [report("10-K", "2025-02-01", figures)])],
    env: { FINANCIAL_DATASETS_API_KEY: undefined },
  });
  const input = {
    tickers: "ACME",
    years: 2,
    metrics:
      "EBITDA, net debt, market_value, dividend_yield, revenue_change, gross_profit_growth, gross_margin_change, revenue_cagr",
  };
  const { rows } = await finance.call("get_financial_metrics", { ...input, price: 50 });
  expect(rows[0]).toMatchObject({
    ebitda: 250,
    net_debt: 75,
    market_value: 3500,
    dividend_yield: 0.04,
    revenue_change: 110,
    gross_profit_growth: 0.375,
    gross_margin_change: 0.1,
    revenue_cagr: 0.1,
  });
  expect(rows[1]).toMatchObject({ market_value: null, revenue_cagr: null });
  const unpriced = await finance.call("get_financial_metrics", input);
  expect(unpriced.rows[0]).toMatchObject({ ebitda: 250, market_value: null });
  expect(unpriced.notes.join()).toContain("FINANCIAL_DATASETS_API_KEY");
  expect(
    await finance.refusal("get_financial_metrics", { tickers: "ACME", metrics: "charm_growth" }),
  ).toContain('no metric "charm_growth"');
});

test("the yield takes twelve months' dividends, across the turn of a year", async () => {
  const paid = (span: string, each: number) =>
    over(span, { Revenues: 1, CommonStockDividendsPerShareDeclared: each });
  const reports = [
    report("10-Q", "2024-05-01", paid("2024-01-01/2024-03-31", 0.5)),
    report("10-K", "2025-02-01", paid(FY, 2)),
    report("10-Q", "2025-05-01", paid("2025-01-01/2025-03-31", 1)),
  ];
  await using finance = await startFinance({ filers: [filer("ACME", reports)] });
  const { rows } = await finance.call("get_financial_metrics", {
    tickers: "ACME",
    metrics: "dividend_yield",
    price: 50,
  });
  expect(rows[0].dividend_yield).toBe(0.05);
});
