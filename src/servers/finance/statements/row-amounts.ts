import { groupBy } from "../../lists.ts";
import { Facts } from "./facts.ts";
import { isFigure, NOT_REPORTED, type Reading, sum } from "./figure.ts";
import type { RowAmount } from "./line.ts";
import type { PrintedRow } from "./printed.ts";

/** Reads the period's amount from some facts. */
type Read = (facts: Facts, names: string[]) => Reading;

/** One row, as each of the period's filings prints it. */
function readRow(versions: PrintedRow[], read: Read): Reading {
  const facts = versions.flatMap((row) => row.facts);
  return read(Facts.named("row", facts), ["row"]);
}

/** `picked` holds the rows of each filing that the period needs. */
export function sumOfRows(picked: PrintedRow[][], read: Read): Reading {
  const [rows = []] = picked;
  if (picked.some(({ length }) => length !== rows.length)) return NOT_REPORTED;
  const versions = (index: number): PrintedRow[] => picked.flatMap((each) => each[index] ?? []);
  const parts = rows
    .map(({ label }, index) => ({ label, reading: readRow(versions(index), read) }))
    // A row can be blank in one column, but a difference of two filings needs the row in both.
    .filter(({ reading }) => picked.length > 1 || isFigure(reading));
  return sum(
    parts.map(({ label }) => label).join(" + "),
    parts.map(({ reading }) => reading),
  );
}

export function eachRow(picked: PrintedRow[][], read: Read): RowAmount[] {
  const isAlone = picked.length === 1;
  return groupBy(picked.flat(), (row) => (isAlone ? row : `${row.name} ${row.members}`)).map((versions) => ({
    row: versions[0],
    amount: readRow(versions, read).value?.toNumber() ?? (isAlone ? 0 : undefined),
  }));
}
