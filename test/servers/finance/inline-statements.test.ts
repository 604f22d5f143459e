import { describe, expect, test } from "vitest";
import { startFinance } from "../../support/finance-client.ts";
import { inlineDocument, type Tag } from "../../support/made-up-documents.ts";
import { filer, type Report, report } from "../../support/made-up-filings.ts";
import { annual, ask, BALANCE, BOTH, CASH, END, FY, INCOME, OPERATING, over } from "./one-filing.ts";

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
      { Revenues: 3, CostOfRevenue: 2, GrossProfit: 1, NetIncomeLoss: 1 },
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
