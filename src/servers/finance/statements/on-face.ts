import { amountOf, describe, eachOf } from "./checks.ts";
import { figureOr, isFigure, type Reading, withNote } from "./figure.ts";
import type { Context } from "./line.ts";
import { downTo, labelled, type StatementName } from "./printed.ts";

/** The row of a printed statement that has one of a line's concepts, or else its label. */
export const faceRow =
  (statement: StatementName, label: RegExp, before?: RegExp) =>
  ({ concepts, printed }: Context): Reading | undefined =>
    printed(statement, (all) => {
      const above = before ? downTo(all, before) : all;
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
 * are and they differ, one of which is then a note's, the printed row decides. What the line
 * `alsoReads` may be a further part of it.
 */
export const onFace =
  (...row: Parameters<typeof faceRow>) =>
  (context: Context): Reading => {
    const first = context.reported();
    const same = context.beside(first);
    const [versions, further] = [eachOf(same, context.concepts), eachOf(same, context.alsoReads ?? [])];
    if (isFigure(first) && new Set([...versions, ...further].map(amountOf)).size <= 1) return first;
    const more = versions.find((each) => amountOf(each) > amountOf(first) * 1.01) ?? further[0];
    const unchecked = more ? withNote(first, `the filing also reports ${describe(more)}`) : first;
    return figureOr(faceRow(...row)(context), unchecked);
  };
