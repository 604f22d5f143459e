import { amountsOf } from "./checks.ts";
import { figureOr, isFigure, type Reading } from "./figure.ts";
import type { Context } from "./line.ts";
import { labelled, type PrintedRow, type StatementName } from "./printed.ts";

/**
 * A rule for a line that is one row of a statement. Where none of its concepts is tagged, or several
 * are and they differ, one of which is then a note's, the printed row decides.
 */
export const onFace =
  (statement: StatementName, label: RegExp, before?: RegExp) =>
  ({ concepts, reported, beside, printed }: Context): Reading => {
    const first = reported();
    const values = new Set(amountsOf(beside(first), concepts));
    if (isFigure(first) && values.size <= 1) return first;
    const pick = (all: PrintedRow[]): PrintedRow[] => {
      const above = before ? all.slice(0, all.findIndex(({ name }) => before.test(name)) + 1) : all;
      // IFRS lists non-current assets first, under the same labels.
      const rows = before?.test("CurrentAssets")
        ? above.slice(above.findIndex(({ name }) => name === "NoncurrentAssets") + 1)
        : above;
      const matches = labelled(label)(rows);
      // A sheet may print an amount both before and after its allowance.
      const net = matches.filter((row) => statement === "balance" && /\bnet\b/i.test(row.label));
      const named = net.length > 0 ? net : matches;
      return named.length > 0
        ? named
        : rows.filter(({ name, members }) => !members && concepts.includes(name)).slice(0, 1);
    };
    return figureOr(printed(statement, pick), first);
  };
