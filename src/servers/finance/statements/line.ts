import type { Reading } from "./figure.ts";

/** What a line's rule can ask about the period that it is worked out for. */
export interface Context {
  isBank: boolean;
  /** Another line of any statement. */
  line: (key: string) => Reading;
  /** The best of these concepts, or by default of the line's own. */
  reported: (concepts?: readonly string[]) => Reading;
  /** Whether the company has ever reported any of these concepts. */
  uses: (concepts: readonly string[]) => boolean;
}

/** One line of a statement, under the name that Financial Datasets gives it. */
export interface Line {
  label: string;
  /** Other names that people use for it. */
  aliases?: string[];
  /** Money, unless it says otherwise. */
  kind?: "shares" | "per_share";
  /** US GAAP and IFRS concepts, best first. */
  concepts: readonly string[];
  /** Further concepts that `rule` reads. */
  alsoReads?: readonly string[];
  /** Replaces the plain look-up of `concepts`. */
  rule?: (context: Context) => Reading;
  notForBanks?: true;
}
