import type { PickRows } from "./line.ts";
import type { Printed, PrintedRow } from "./printed.ts";

export const BY_CLASS = "for the listed class of shares";

/** The letter of the class that trades under `ticker`, going by the cover page or else the ticker's own ending. */
function classOf(ticker: string, { securities }: Printed): string | undefined {
  const letters = (text: string): string => text.toUpperCase().replace(/[^A-Z]/g, "");
  const title = securities.find(({ symbol = "" }) => letters(symbol) === letters(ticker))?.title;
  return (
    /\b(?:class|series)\s+([A-Z])\b/i.exec(title ?? "")?.[1]?.toUpperCase() ?? /-([A-Z])$/.exec(ticker)?.[1]
  );
}

/** Picks a figure for each share, or a count of shares, that is only reported class by class. */
export const ofListedClass =
  (ticker: string, concepts: readonly string[]): PickRows =>
  (all, printed) => {
    const rows = concepts.flatMap((name) =>
      all.filter((row) => row.name === name && !row.members.includes(" ")),
    );
    const letter = classOf(ticker, printed);
    const isListed = ({ members }: PrintedRow): boolean =>
      letter
        ? new RegExp(`(Class|Series|And)${letter}(?![a-z\\d])`).test(members)
        : /:CommonStockMember$/.test(members);
    const isOnlyAnswer = rows.every(
      ({ facts, members }) => /Class|Common/.test(members) && facts[0]?.val === rows[0]?.facts[0]?.val,
    );
    const row =
      rows.find(({ members }) => !members) ?? rows.find(isListed) ?? (isOnlyAnswer ? rows[0] : undefined);
    return row ? [row] : [];
  };
