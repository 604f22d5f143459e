import { type Company, isPreferredStock } from "../edgar/directory.ts";
import { MARKET_CURRENCY } from "../market/market.ts";
import { divide, type Figure, gap, isFigure, type Reading, withNote } from "../statements/figure.ts";
import { eachCompany } from "./each-company.ts";
import { ownPrice, tickers } from "./inputs.ts";
import { lineColumn, PERIOD_COLUMNS, PERIOD_HINTS, periodRow, selectPeriods } from "./periods.ts";
import { priceOf, requireOneCompany } from "./price-of.ts";
import { financeTool } from "./tool.ts";
import { withPrinted } from "./with-printed.ts";

const EPS = "earnings_per_share_diluted";

function priceToEarnings(company: Company, currency: string, price: Figure, earnings: Reading): Reading {
  if (isPreferredStock(company)) return gap("not meaningful for preferred stock");
  if (currency !== MARKET_CURRENCY) {
    return gap(`not meaningful: the price is in ${MARKET_CURRENCY} and the earnings in ${currency}`);
  }
  const ratio = divide("price / twelve months' diluted EPS", price, earnings);
  return isFigure(ratio) && ratio.facts.some(({ form }) => form.startsWith("20-F"))
    ? withNote(ratio, "assumes that one listed share is one ordinary share, which an ADR may not be")
    : ratio;
}

export const priceToEarningsTool = financeTool({
  name: "get_price_to_earnings",
  description:
    "The P/E ratio of one or more companies: the latest price over twelve months' diluted earnings per share.",
  input: { tickers, price: ownPrice },
  async run(input, { edgar, market }) {
    requireOneCompany(input.tickers, input.price);
    const notes: string[] = [];
    const rows = await eachCompany(edgar, input.tickers, async (financials) => {
      const { company } = financials;
      const latest = await withPrinted(edgar, financials, () =>
        selectPeriods(financials, { period: "ttm", limit: 1 }, ["net_income"]).map((period) => ({
          period,
          earnings: financials.read(EPS, period),
        })),
      );
      notes.push(...latest.notes);
      const { price, time } = await priceOf(market, company.ticker, input.price);
      return latest.result.map(({ period, earnings }) => {
        const ratio = priceToEarnings(company, period.currency, price, earnings);
        const row = periodRow(company, period, { [EPS]: earnings, price_to_earnings_ratio: ratio });
        // A row has one currency, so a dollar price cannot stand beside earnings in another.
        const quoted = period.currency === MARKET_CURRENCY ? price.value.toNumber() : null;
        return { ...row, fields: { ...row.fields, price: quoted, price_time: time } };
      });
    });
    return {
      rows: rows.flat(),
      notes,
      display: {
        title: "Price to earnings",
        columns: [
          { key: "ticker", label: "Company" },
          {
            key: "price_to_earnings_ratio",
            label: "P/E",
            aliases: ["earnings", "multiple"],
            format: "number",
          },
          { key: "price", label: "Price", format: "price" },
          { key: "price_time", label: "Price as of" },
          lineColumn(EPS),
          ...PERIOD_COLUMNS,
        ],
        ...PERIOD_HINTS,
        period: [...PERIOD_HINTS.period, "price_time"],
      },
    };
  },
});
