import { amountOf, eachOf } from "./checks.ts";
import { figureOr, isFigure, type Reading } from "./figure.ts";
import type { Context } from "./line.ts";
import { indexOfTotal, labelled, type StatementName } from "./printed.ts";

/** The row of a printed statement that has one of a line's concepts, or else its label. */
export const faceRow =
  (statement: StatementName, label: RegExp, before?: RegExp) =>
  ({ concepts, printed }: Context): Reading | undefined =>
    printed(statement, (all) => {
      const above = before ? all.slice(0, indexOfTotal(all, before) + 1) : all;
      // IFRS lists non-current assets first, under the same labels.
      const rows = before?.test("CurrentAssets")
        ? above.slice(above.findIndex(({ name }) => name === "NoncurrentAssets") + 1)
        : above;
      const found = labelled(label)(rows);
      const tagged = rows.filter(({ name, members }) => !members && concepts.includes(name));
      if (tagged.length === 1 && !found.some((row) => tagged.includes(row))) return tagged;
      const whole = found.filter(({ members }) => !members);
      const matches = whole.length > 0 ? whole : found;
      // A sheet may print an amount both before and after its allowance.
      const net = matches.filter((row) => statement === "balance" && /\bnet\b/i.test(row.label));
      const named = net.length > 0 ? net : matches;
      return named.length > 0 ? named : tagged.slice(0, 1);
    });

/** The printed figure, unless it only confirms the tagged one, which knows of its restatements. */
export const correctedBy = (printed: Reading | undefined, tagged: Reading): Reading =>
  isFigure(printed) && amountOf(printed) !== amountOf(tagged) ? printed : tagged;

/**
 * A rule for a line that is one row of a statement. Where none of its concepts is tagged, or several
 * are and they differ, one of which is then a note's, the printed row decides.
 */
export const onFace =
  (...row: Parameters<typeof faceRow>) =>
  (context: Context): Reading => {
    const first = context.reported();
    const values = new Set(eachOf(context.beside(first), context.concepts).map(amountOf));
    return isFigure(first) && values.size <= 1 ? first : figureOr(faceRow(...row)(context), first);
  };
