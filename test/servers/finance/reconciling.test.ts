import { describe, expect, test } from "vitest";
import { type Report, report, year } from "../../support/made-up-filings.ts";
import { type Amounts, annual, ask, BALANCE, BOTH, CASH, FY, INCOME, OPERATING, over } from "./one-filing.ts";

const CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax";
const PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest";
const MINORITY = "NetIncomeLossAttributableToNoncontrollingInterest";
const COMMON = "NetIncomeLossAvailableToCommonStockholdersBasic";
const ALL_EQUITY = "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest";

const UNPROVEN = /^not checked against a printed .*(missing|bears it out|redeemable stock)$/;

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
  test("debt says that the company's own concepts may hold more, even beside a stated total", async () => {
    const parts = { Assets: 1000, Liabilities: 900, LongTermDebtCurrent: 20, LongTermDebtNoncurrent: 300 };
    for (const sheet of [parts, { ...parts, DebtLongtermAndShorttermCombinedAmount: 320 }])
      await expectLine(BALANCE, "total_debt", annual({ NetIncomeLoss: 50 }, sheet), 320, "own concepts");
  });

  test.each<[string, Amounts, boolean]>([
    ["revenue", { Revenues: 1000 }, false],
    ["revenue", { Revenues: 1000, OperatingExpenses: 895, OperatingIncomeLoss: 100 }, true],
    ["gross_profit", { Revenues: 1000, GrossProfit: 400 }, false],
    ["gross_profit", { Revenues: 1000, GrossProfit: 400, CostOfRevenue: 600 }, true],
    ["cash_and_equivalents", { NetIncomeLoss: 5, CashAndCashEquivalentsPeriodIncreaseDecrease: 50 }, false],
    ["cash_and_equivalents", { NetIncomeLoss: 5, CashAndCashEquivalentsPeriodIncreaseDecrease: 20 }, true],
    ["total_liabilities", { NetIncomeLoss: 5 }, false],
  ])("%s beside %j is borne out: %s", async (key, flows, isBorneOut) => {
    const filing = annual(flows, { [BOTH]: 1000, StockholdersEquity: 400 });
    filing.figures.CashAndCashEquivalentsAtCarryingValue = { "2023-12-31": 60, "2024-12-31": 80 };
    const { provenance } = await ask(flows.Revenues ? INCOME : BALANCE, [filing]);
    expect(provenance[0][key].notes?.join() ?? "").toMatch(isBorneOut ? /^$/ : /^not checked/);
  });

  test("wrong signs and a note's parts are not passed on", async () => {
    const filing = annual({
      [PRETAX]: 100,
      IncomeTaxExpenseBenefit: -30,
      NetIncomeLoss: 70,
      SellingGeneralAndAdministrativeExpense: 2,
      GeneralAndAdministrativeExpense: 9,
      [OPERATING]: 90,
      PaymentsForRepurchaseOfCommonStock: -5,
      DepreciationDepletionAndAmortization: 4,
      DepreciationAndAmortization: 20,
    });
    expect((await ask(INCOME, [filing])).rows).toMatchObject([
      { income_tax_expense: null, selling_general_and_administrative_expenses: null },
    ]);
    expect((await ask(CASH, [filing])).rows).toMatchObject([
      { share_repurchases: null, depreciation_and_amortization: 20 },
    ]);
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
      "not checked",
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
});

describe("across filings", () => {
  const later = (span: string, amounts: Amounts) => report("10-K", "2026-02-01", over(span, amounts));

  test.each([
    [{}, /note's figure/],
    [{ OperatingIncomeLoss: 90 }, /^$/],
  ])("operating income in a later summary goes by the year's own statement, with %j", async (more, note) => {
    const own = annual({ Revenues: 1000, [PRETAX]: 100, ...more });
    const { provenance } = await ask(INCOME, [own, later(FY, { OperatingIncomeLoss: 90 })]);
    expect(provenance[0].operating_income.notes?.join() ?? "").toMatch(note);
  });

  test.each([
    [80, [120, 100]],
    [60, [90, 80]],
  ])("a total of 80 beside depreciation of %d gives %j with amortization", async (Depreciation, expected) => {
    const [total, amortization] = ["DepreciationAndAmortization", "AmortizationOfIntangibleAssets"];
    const { rows } = await ask(CASH, [
      annual({ [OPERATING]: 500, [total]: 80, [amortization]: 20, Depreciation }),
      later(year(2025), { [OPERATING]: 500, [total]: 90, [amortization]: 30 }),
    ]);
    expect(rows.map((row) => row.depreciation_and_amortization)).toEqual(expected);
  });

  test("a change in cash is set against the flows that make it up", async () => {
    const CHANGE = "CashAndCashEquivalentsPeriodIncreaseDecrease";
    const flows = (times: number, change = 25 * times) => ({
      [OPERATING]: 100 * times,
      NetCashProvidedByUsedInInvestingActivities: -50 * times,
      NetCashProvidedByUsedInFinancingActivities: -30 * times,
      EffectOfExchangeRateOnCashAndCashEquivalents: 5 * times,
      [CHANGE]: change,
    });
    const half = report("10-Q", "2024-08-01", over("2024-01-01/2024-06-30", flows(3)));
    half.figures[CHANGE]!["2024-04-01/2024-06-30"] = 780;
    const first = report("10-Q", "2024-05-01", over("2024-01-01/2024-03-31", flows(1)));
    const { rows } = await ask(CASH, [first, half], { period: "quarterly" });
    expect(rows.map((row) => row.change_in_cash_and_equivalents)).toEqual([50, 25]);
    await expectLine(CASH, "change_in_cash_and_equivalents", annual(flows(1, -25)), -25, "not the sum");
  });
});
