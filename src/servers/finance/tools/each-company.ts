import type { Company } from "../edgar/directory.ts";
import type { Edgar } from "../edgar/edgar.ts";
import { FinanceError } from "../errors.ts";
import type { Financials } from "../statements/financials.ts";

/**
 * Runs `work` for several companies side by side, once each however they were spelt. A comparison
 * with a company missing would mislead, so any failure fails the whole, and all of them are named.
 */
export async function eachCompany<Result>(
  edgar: Edgar,
  typed: string[],
  work: (company: Company, financials: Financials) => Result | Promise<Result>,
): Promise<Result[]> {
  const found = await all(typed.map((each) => edgar.resolve(each)));
  const companies = [...new Map(found.map((company) => [company.ticker, company])).values()];
  return all(companies.map(async (company) => work(company, await edgar.financials(company))));
}

async function all<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  const outcomes = await Promise.allSettled(promises);
  const errors = outcomes.flatMap((outcome): unknown[] =>
    outcome.status === "rejected" ? [outcome.reason] : [],
  );
  const [first] = errors;
  if (!(first instanceof FinanceError)) return Promise.all(promises);
  const messages = errors.map((error) => (error instanceof Error ? error.message : String(error)));
  throw new FinanceError(first.code, [...new Set(messages)].join("\n"));
}
