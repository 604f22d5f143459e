import type { Edgar } from "../edgar/edgar.ts";
import { FinanceError, NotFound } from "../errors.ts";
import type { Fact } from "../statements/facts.ts";
import type { Financials } from "../statements/financials.ts";
import { printedStatements } from "../statements/printed.ts";

/** For each company in one call. A document is megabytes, and the SEC allows ten requests a second. */
const MAX_DOCUMENTS = 8;

/** Stores a filing's printed statements with its filer. Returns the reason if they cannot be read now. */
async function readPrinted(
  edgar: Edgar,
  { company, filer }: Financials,
  fact: Fact,
): Promise<string | undefined> {
  try {
    const filing = await edgar.filingOf(company, fact);
    filer.printed.set(fact.accn, filing && printedStatements(await edgar.archive.tagged(filing)));
  } catch (error) {
    if (!(error instanceof FinanceError)) throw error;
    if (!(error instanceof NotFound)) return error.message;
    filer.printed.set(fact.accn, undefined);
  }
  return undefined;
}

/** Runs `work` on companyfacts. If that left a figure open, reads the filings themselves and runs it again. */
export async function withPrinted<Result>(
  edgar: Edgar,
  financials: Financials,
  work: () => Result,
): Promise<{ result: Result; notes: string[] }> {
  const { company, filer } = financials;
  let { result, wanted } = financials.attempt(work);
  let [room, problem] = [MAX_DOCUMENTS, ""];
  while (wanted.length > 0 && room > 0 && !problem) {
    const batch = wanted.slice(0, room);
    room -= batch.length;
    const problems = await Promise.all(batch.map((fact) => readPrinted(edgar, financials, fact)));
    problem = problems.findLast(Boolean) ?? "";
    ({ result, wanted } = financials.attempt(work));
  }
  const fix = problem || "Ask again, or for fewer periods.";
  const notes = [
    filer.since &&
      `filings before ${filer.since} report a different business, as before a reverse merger, and are left out.`,
    wanted[0] &&
      `some figures from filings up to ${wanted[0].filed} were not checked against the printed statements. ${fix}`,
  ];
  return { result, notes: notes.flatMap((note) => (note ? `${company.ticker}: ${note}` : [])) };
}
