import { Decimal } from "decimal.js";
import { z } from "zod";
import { FinanceError } from "../errors.ts";
import { PERIOD_KINDS } from "../statements/calendar.ts";

const MAX_COMPANIES = 10;

export const ticker = z
  .string()
  .trim()
  .min(1, "Give a ticker or a company's name.")
  .max(100)
  .describe("Ticker, company name or CIK, such as AAPL, brk.b or Apple");

/** A name in any case, with spaces or dashes for underscores. */
export const identifier = z
  .string()
  .max(100)
  .transform((typed) =>
    typed
      .trim()
      .toLowerCase()
      .replace(/[\s-]+/g, "_"),
  );

/** One of `values`. The schema says only "string", so that a client's own check passes "TTM". */
export const oneOf = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  identifier.pipe(z.enum(values));

/** A list, which may also be typed as text with commas. The comma in "Tesla, Inc." does not count. */
export function listOf<Item>(item: z.ZodType<Item, string>, max: number) {
  const split = (text: string): string[] =>
    text.split(/[,;](?!\s*(?:inc|ltd|corp|llc|plc)\b)/i).filter((part) => part.trim());
  return z
    .union([z.array(z.string()), z.string()])
    .transform((typed) => (typeof typed === "string" ? split(typed) : typed))
    .pipe(z.array(item).min(1, "Give at least one.").max(max, `Give at most ${max} in one call.`));
}

export const tickers = listOf(ticker, MAX_COMPANIES).describe(
  `Up to ${MAX_COMPANIES} tickers or company names`,
);

export const date = z.string().trim().pipe(z.iso.date("Give a real date as YYYY-MM-DD."));

export const limit = (usual: number, max: number) => z.int().min(1).max(max).default(usual);

/** A number that is not negative. As text, such as "$10,000.10", it keeps every digit. */
export const amount = z.union([z.number(), z.string().max(40)]).transform((typed, context) => {
  const text = typeof typed === "number" ? new Decimal(typed).toFixed() : typed.trim().replace(/^\$\s*/, "");
  if (/^(\d{1,15}|\d{1,3}(,\d{3}){1,4})(\.\d+)?$|^\.\d+$/.test(text))
    return new Decimal(text.replaceAll(",", ""));
  context.addIssue(
    "Give a number that is not negative, with at most 15 digits before the point, such as 1250.50.",
  );
  return z.NEVER;
});

export const ownPrice = amount
  .optional()
  .describe("For one company, a price in USD to use in place of the latest quote");

export const periods = {
  period: oneOf(PERIOD_KINDS)
    .default("annual")
    .describe("annual (default), quarterly, or ttm (trailing twelve months)"),
  limit: limit(4, 80).describe("How many periods, newest first"),
  report_period_gte: date.optional().describe("Only periods that end on or after this date (YYYY-MM-DD)"),
  report_period_lte: date.optional().describe("Only periods that end on or before this date (YYYY-MM-DD)"),
};
export const filingDates = {
  filing_date_gte: date.optional().describe("Only those filed on or after this date (YYYY-MM-DD)"),
  filing_date_lte: date.optional().describe("Only those filed on or before this date (YYYY-MM-DD)"),
};
export type PeriodQuery = z.infer<z.ZodObject<typeof periods>>;

export function requireOrder(from: string | undefined, to: string | undefined): void {
  if (from && to && from > to) {
    throw new FinanceError(`The dates run backwards: ${from} is after ${to}. Swap them.`);
  }
}
