import { uniqueBy } from "../../lists.ts";
import { messageOf } from "../../tool-error.ts";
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
  work: (financials: Financials) => Promise<Result>,
): Promise<Result[]> {
  const found = await all(typed.map((each) => edgar.resolve(each)));
  const companies = uniqueBy(found, ({ ticker }) => ticker);
  return all(companies.map(async (company) => work(await edgar.financials(company))));
}

async function all<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  const failed = (await Promise.allSettled(promises)).filter((outcome) => outcome.status === "rejected");
  if (!(failed[0]?.reason instanceof FinanceError)) return Promise.all(promises);
  throw new FinanceError([...new Set(failed.map(({ reason }) => messageOf(reason)))].join("\n"));
}
