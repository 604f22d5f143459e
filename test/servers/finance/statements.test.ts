import { describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { type Figures, filer, type Report, report, year } from "../../support/made-up-filings.ts";

const [INCOME, BALANCE, CASH] = ["get_income_statements", "get_balance_sheets", "get_cash_flow_statements"];
const [Q1, Q2, Q3] = ["2024-01-01/2024-03-31", "2024-04-01/2024-06-30", "2024-07-01/2024-09-30"];
const [HALF, NINE, FY] = ["2024-01-01/2024-06-30", "2024-01-01/2024-09-30", year(2024)];
const OPERATING = "NetCashProvidedByUsedInOperatingActivities";
const CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax";

async function ask(tool: string, reports: Report[], input = {}, taxonomy = "us-gaap") {
  await using finance = await startFinance({ filers: [filer("ACME", reports, { taxonomy })] });
  const result = await finance.call(tool, { ticker: "ACME", ...input });
  return { ...result, column: (key: string) => result.rows.map((row) => row[key]) };
}

const fullYear = [
  report("10-Q", "2024-05-01", { Revenues: { [Q1]: 100 }, [OPERATING]: { [Q1]: 30 } }),
  report("10-Q", "2024-08-01", { Revenues: { [Q2]: 110, [HALF]: 210 }, [OPERATING]: { [HALF]: 54 } }),
  report("10-Q", "2024-11-01", {
    Revenues: { [Q3]: 120, [NINE]: 330 },
    [OPERATING]: { [NINE]: 90 },
    EarningsPerShareDiluted: { [Q3]: 1, [NINE]: 3 },
  }),
  report("10-K", "2025-02-01", {
    Revenues: { [FY]: 480 },
    [OPERATING]: { [FY]: 130 },
    EarningsPerShareDiluted: { [FY]: 4.2 },
  }),
];

describe("choosing among filings", () => {
  test("periods go by their dates, whatever the filing's fiscal year says", async () => {
    const figures = { Revenues: { [year(2022)]: 1, [year(2023)]: 2, [FY]: 3 } };
    const { column } = await ask(INCOME, [report("10-K", "2025-02-01", figures, 2031)]);
    expect(column("report_period")).toEqual(["2024-12-31", "2023-12-31", "2022-12-31"]);
    expect(column("fiscal_period")).toEqual(["FY2024", "FY2023", "FY2022"]);
    expect(column("revenue")).toEqual([3, 2, 1]);
  });

  test("a year that ends in January keeps the name that its company gives it", async () => {
    const figures = { Revenues: { "2024-02-04/2025-02-01": 5 } };
    expect((await ask(INCOME, [report("10-K", "2025-03-12", figures, 2024)])).rows[0].fiscal_period).toBe(
      "FY2024",
    );
    expect((await ask(INCOME, [report("10-K", "2025-03-12", figures, 2025)])).rows[0].fiscal_period).toBe(
      "FY2025",
    );
  });

  test("proxy statements and 8-Ks are ignored", async () => {
    const { column } = await ask(INCOME, [
      report("10-K", "2025-02-01", { NetIncomeLoss: { [FY]: 7000 } }),
      report("DEF 14A", "2025-04-01", { NetIncomeLoss: { [FY]: 7, [year(2020)]: 4 } }, null),
      report("8-K", "2025-05-01", { NetIncomeLoss: { [FY]: 1 } }, null),
    ]);
    expect(column("net_income")).toEqual([7000]);
  });

  test("a restatement wins even under another concept, and the old value is mentioned", async () => {
    const { rows, provenance, text } = await ask(INCOME, [
      report("10-K", "2025-02-01", { Revenues: { [FY]: 500 } }),
      report("10-K/A", "2025-06-01", { SalesRevenueNet: { [FY]: 470 } }),
    ]);
    expect(rows[0].revenue).toBe(470);
    expect(provenance[0].revenue).toMatchObject({
      concept: "us-gaap:SalesRevenueNet",
      currency: "USD",
      form: "10-K/A",
      url: "https://www.sec.gov/Archives/edgar/data/1234/000095017025000002/0000950170-25-000002-index.htm",
    });
    expect(text).toContain("restated from 500 (10-K filed 2025-02-01) to 470");
  });

  test("a later 10-Q does not replace a year-end balance", async () => {
    const sheet = (debt: number) => ({
      Assets: { "2024-12-31": 9000 },
      Liabilities: { "2024-12-31": 5000 },
      LongTermDebt: { "2024-12-31": debt },
    });
    const { rows } = await ask(BALANCE, [
      report("10-K", "2025-02-01", { Revenues: { [FY]: 1 }, ...sheet(4678) }),
      report("10-Q", "2025-05-01", sheet(4700)),
    ]);
    expect(rows[0].total_debt).toBe(4678);
  });

  test("a later 10-K does not replace a half year", async () => {
    const mislabelled = report("10-K/A", "2025-03-01", { [OPERATING]: { [HALF]: 24 } });
    const { column } = await ask(CASH, [...fullYear, mislabelled], { period: "quarterly" });
    expect(column("net_cash_flow_from_operations")).toEqual([40, 36, 24, 30]);
  });

  test("the concept is chosen for each period, and a total beats a part", async () => {
    const { column } = await ask(INCOME, [
      report("10-K", "2023-02-01", { SalesRevenueNet: { [year(2022)]: 10 } }),
      report("10-K", "2024-02-01", { [CONTRACTS]: { [year(2023)]: 20 } }),
      report("10-K", "2025-02-01", { [CONTRACTS]: { [FY]: 29 }, Revenues: { [FY]: 30 } }),
    ]);
    expect(column("revenue")).toEqual([30, 20, 10]);
  });
});

describe("quarters", () => {
  test("the fourth is the year less nine months, and cites both filings", async () => {
    const { column, provenance } = await ask(INCOME, fullYear, { period: "quarterly" });
    expect(column("revenue")).toEqual([150, 120, 110, 100]);
    expect(column("fiscal_period")).toEqual(["Q4 FY2024", "Q3 FY2024", "Q2 FY2024", "Q1 FY2024"]);
    expect(provenance[0].revenue).toMatchObject({
      arithmetic: "480 − 330",
      inputs: [{ form: "10-K" }, { form: "10-Q" }],
    });
  });

  test("earnings per share are never subtracted", async () => {
    const { rows, provenance } = await ask(INCOME, fullYear, { period: "quarterly" });
    expect(rows[0].earnings_per_share_diluted).toBeNull();
    expect(provenance[0].earnings_per_share_diluted.missing).toContain("subtraction");
  });

  test("a year that is recast alone does not pour the change into its fourth quarter", async () => {
    const recast = report("10-K", "2026-02-01", { Revenues: { [FY]: 300 } });
    const { rows, text } = await ask(INCOME, [...fullYear, recast], { period: "quarterly" });
    expect(rows[0].revenue).toBe(150);
    expect(text).toContain("Revenue: the quarters of FY2024 do not add up");
  });

  test("a year that is recast with its nine months gives a recast fourth quarter", async () => {
    const recast = [
      report("10-Q", "2025-11-01", { Revenues: { [NINE]: 200 } }),
      report("10-K", "2026-02-01", { Revenues: { [FY]: 300 } }),
    ];
    expect((await ask(INCOME, [...fullYear, ...recast], { period: "quarterly" })).rows[0].revenue).toBe(100);
  });

  test("twelve trailing months are last year, plus this year so far, less the same part of last year", async () => {
    const next = report("10-Q", "2025-05-01", { Revenues: { "2025-01-01/2025-03-31": 125 } });
    const { rows, provenance } = await ask(INCOME, [...fullYear, next], { period: "TTM" });
    expect(rows).toMatchObject([{ period_start: "2024-04-01", revenue: 505 }, { revenue: 480 }]);
    expect(provenance[0].revenue.arithmetic).toBe("480 + 125 − 100");
  });

  test("a 53-week year is a year, and its 14-week quarter a quarter", async () => {
    const reports = [
      report("10-Q", "2023-02-01", { Revenues: { "2022-09-25/2022-12-31": 30 } }),
      report("10-K", "2023-11-01", { Revenues: { "2022-09-25/2023-09-30": 100 } }),
    ];
    expect((await ask(INCOME, reports)).notes).toContain("ACME FY2023 has 53 weeks.");
    const { rows } = await ask(INCOME, reports, { period: "quarterly" });
    expect(rows).toMatchObject([{ fiscal_period: "Q1 FY2023", revenue: 30 }]);
  });

  test("dates and a limit choose the periods", async () => {
    const range = { period: " Quarterly ", report_period_gte: "2024-06-30", report_period_lte: "2024-10-15" };
    expect((await ask(INCOME, fullYear, range)).column("revenue")).toEqual([120, 110]);
    expect((await ask(INCOME, fullYear, { ...range, limit: 1 })).column("revenue")).toEqual([120]);
  });

  test.each([
    [{ report_period_gte: "2030-01-01" }, "Choose from 2024-12-31 to 2024-12-31"],
    [{ report_period_gte: "2025-01-01", report_period_lte: "2024-01-01" }, "run backwards"],
    [{ report_period_gte: "2025-02-30" }, "real date as YYYY-MM-DD"],
    [{ period: "weekly" }, '"annual"|"quarterly"|"ttm"'],
    [{ limit: 500 }, "80"],
    [{ from: "2024-01-01" }, '"from"'],
  ])("%j is refused with its cause", async (input, message) => {
    await expect(ask(INCOME, fullYear, input)).rejects.toThrow(message);
  });
});

describe("balance sheets", () => {
  const sheet = (balances: Record<string, number>, flows: Figures = {}) =>
    report("10-K", "2025-02-01", {
      Revenues: { [FY]: 1 },
      ...flows,
      ...Object.fromEntries(
        Object.entries(balances).map(([concept, value]) => [concept, { "2024-12-31": value }]),
      ),
    });

  test.each([
    [{ CommercialPaper: 8, LongTermDebtCurrent: 12, LongTermDebtNoncurrent: 78, LongTermDebt: 90 }, 98],
    [{ DebtCurrent: 12, LongTermDebtCurrent: 12, LongTermDebtNoncurrent: 78 }, 90],
    [{ CommercialPaper: 8, LongTermDebtCurrent: 12, LongTermDebt: 90 }, 98],
    [{ ShortTermBorrowings: 9, CommercialPaper: 8, LongTermDebtNoncurrent: 78 }, 87],
    [{ CommercialPaper: 8, OtherShortTermBorrowings: 8, LongTermDebtNoncurrent: 78 }, 86],
    [
      {
        ShortTermBorrowings: 5,
        LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities: 40,
        Deposits: 700,
      },
      45,
    ],
    [{ ConvertibleDebtCurrent: 14, LongTermDebt: 14 }, 14],
    [{ ConvertibleNotesPayableCurrent: 3, ConvertibleLongTermNotesPayable: 20 }, 23],
    [{ CommercialPaper: 8 }, null],
    [{}, null],
  ])("the debt in %j is %s", async (parts, total) => {
    const { rows } = await ask(BALANCE, [sheet({ Assets: 999, Liabilities: 500, ...parts })]);
    expect(rows[0].total_debt).toBe(total);
  });

  test("equity and net income are the parent's, and liabilities allow for the rest", async () => {
    const balances = {
      Assets: 260,
      LiabilitiesAndStockholdersEquity: 260,
      StockholdersEquity: 91,
      MinorityInterest: 6,
      StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest: 97,
      RedeemableNoncontrollingInterestEquityCarryingAmount: 1,
    };
    const reports = [
      sheet(balances, {
        ProfitLoss: { [FY]: 20 },
        NetIncomeLossAttributableToNoncontrollingInterest: { [FY]: 1 },
      }),
    ];
    expect((await ask(BALANCE, reports)).rows[0]).toMatchObject({
      shareholders_equity: 91,
      total_liabilities: 162,
    });
    expect((await ask(INCOME, reports)).rows[0]).toMatchObject({
      net_income: 19,
      consolidated_income: 20,
      gross_profit: null,
    });
  });

  test("a later filing that repeats only the equity does not unbalance the sheet", async () => {
    const { rows } = await ask(BALANCE, [
      sheet({ Assets: 100, Liabilities: 60, StockholdersEquity: 40 }),
      report("10-K", "2027-02-01", { StockholdersEquity: { "2024-12-31": 35 } }),
    ]);
    expect(rows[0]).toMatchObject({ total_assets: 100, total_liabilities: 60, shareholders_equity: 40 });
  });
});

test("a bank's revenue is net of interest, and lines that mean nothing for it say so", async () => {
  const figures = {
    InterestIncomeExpenseNet: { [FY]: 92 },
    NoninterestIncome: { [FY]: 85 },
    [CONTRACTS]: { [FY]: 30 },
    [OPERATING]: { [FY]: -42 },
    PaymentsToAcquirePropertyPlantAndEquipment: { [FY]: 2 },
  };
  const reports = [report("10-K", "2025-02-01", figures)];
  expect((await ask(INCOME, reports)).rows[0].revenue).toBe(177);
  const { rows, notes } = await ask(CASH, reports);
  expect(rows[0]).toMatchObject({ net_cash_flow_from_operations: -42, free_cash_flow: null });
  expect(notes.join()).toContain("not meaningful for a bank");
});

describe("an IFRS filer", () => {
  const reports = [
    report("20-F", "2025-04-01", {
      "Revenue@USD": { [FY]: 44 },
      "Revenue@EUR": { [year(2023)]: 35, [FY]: 40 },
      "GrossProfit@USD": { [FY]: 11 },
      "ProfitLoss@EUR": { [FY]: -19 },
      "ProfitLossAttributableToOwnersOfParent@EUR": { [FY]: -29 },
    }),
  ];

  test("is read in its own currency, with nothing taken from a translation", async () => {
    const { rows } = await ask(INCOME, reports, {}, "ifrs-full");
    expect(rows[0]).toMatchObject({ currency: "EUR", revenue: 40, net_income: -29, gross_profit: null });
  });

  test("has no quarters, and says what to ask for", async () => {
    await expect(ask(INCOME, reports, { period: "quarterly" }, "ifrs-full")).rejects.toThrow(
      'period "annual"',
    );
  });
});
