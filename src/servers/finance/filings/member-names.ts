import { isDeepStrictEqual } from "node:util";
import { group } from "d3-array";
import { formatAmount } from "../format.ts";
import type { Block } from "./blocks.ts";
import type { Breakdown, Dimension, Source } from "./breakdowns.ts";
import { withoutMarks } from "./footnote-marks.ts";
import type { InlineFact } from "./inline-xbrl.ts";

const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });
export const CORPORATE = "Corporate and other";
const STANDARD: Record<string, string> = {
  NonUs: "Outside the United States",
  CorporateNon: CORPORATE,
  CorporateAndReconcilingItems: CORPORATE,
  IntersegmentElimination: "Sales between segments",
};
/** Labels that name the measure, as they do where the members head the columns. */
const MEASURE =
  /^((total|net|operating|segment|external|and|other|revenues?|sales|income|profit|loss|from|operations|to|customers)\b\W*)+$/i;

const NOTE_MARKS = /[®™]|(\s*\((\d|[a-z])\))+$|[:*]+$/g;

const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word && word !== "and");
const lettersOf = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]/g, "")
    .replaceAll("and", "");
const unmarked = (label: string): string => withoutMarks(label).replace(NOTE_MARKS, "");
const tidy = (label: string): string =>
  unmarked(label).replace(/^(total|less:?) (.)/i, (_, __, first: string) => first.toUpperCase());

export const rowLabel = ({ block }: InlineFact, blocks: Block[]): string =>
  tidy(blocks[block]?.cells?.[0] ?? "");
/** A row with no label is a subtotal, and its first cell is an amount. */
export const hasLabel = (fact: InlineFact, blocks: Block[]): boolean => /\p{L}/u.test(rowLabel(fact, blocks));
export const isMeasure = (label: string): boolean => MEASURE.test(label) && !/^other/i.test(label);

/** A total of revenue under its printed name. Where no row names it, its concept tells it from others. */
export function describeTotal({ val, concept, dimensions }: InlineFact, { facts, blocks }: Source): string {
  const label = facts
    .filter((each) => each.val === val && !each.inLabel && isDeepStrictEqual(each.dimensions, dimensions))
    .map(({ block }) => unmarked(blocks[block]?.cells?.[0] ?? ""))
    .find((each) => /revenue|sales|turnover/i.test(each));
  return label ? `“${label}”, ${formatAmount(val)}` : `a reported ${formatAmount(val)} (${concept})`;
}

const labels = new WeakMap<Block, string[]>();

/** Each row is near many facts, so it is read once. */
function labelsIn(row: Block): string[] {
  const own =
    labels.get(row) ?? (row.cells ?? []).filter((cell) => cell.length < 80 && /[a-z]/i.test(cell)).map(tidy);
  labels.set(row, own);
  return own;
}

/** The cells above a fact in its table, then in those just before, since a table for each year may share one heading. */
function cellsAround({ block }: InlineFact, blocks: Block[]): string[] {
  const table = blocks[block]?.table;
  const near = table === undefined ? [] : blocks.slice(Math.max(0, block - 60), block + 1);
  return near
    .filter((each) => each.table === table)
    .concat(near)
    .flatMap(labelsIn);
}

/** A member as its filing prints it. The document has no list of labels, so they are read off its tables. */
function memberName(member: string, fact: InlineFact, blocks: Block[], hasOwnRow: boolean): string {
  if (/^country:[A-Z]{2}$/.test(member)) return COUNTRIES.of(member.slice(-2)) ?? member;
  const bare = member.replace(/^.*:|(?<!:)(Segments?)?Member$/g, "");
  if (/^(CorporateNon|IntersegmentElimination)$/.test(bare)) return STANDARD[bare] ?? bare;
  const spaced = bare.replace(/(?<=[a-z.])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ");
  const words = wordsOf(spaced);
  const letters = lettersOf(bare);
  const cells = cellsAround(fact, blocks);
  const label = rowLabel(fact, blocks);
  const prose = fact.inLabel ? (blocks[fact.block]?.text.match(/[\w-]+/g) ?? []) : [];
  const abbreviates = (cell: string): boolean =>
    wordsOf(cell).length === words.length &&
    wordsOf(cell).every((word, at) => word.startsWith(words[at] ?? ""));
  return (
    cells.find((cell) => lettersOf(cell) === letters) ??
    (hasOwnRow && /\p{L}{2}/u.test(label) && !isMeasure(label) ? label : undefined) ??
    cells.find(abbreviates) ??
    STANDARD[bare] ??
    // Such as "eCommerce", which would be spaced wrongly.
    prose.find((word) => /.[A-Z]/.test(word) && lettersOf(word) === letters) ??
    spaced.replace(/ (And|Of)\b/g, (word) => word.toLowerCase())
  );
}

/** Each member's name by its key, with the names of what it lies within. */
export function namesOf(
  axis: Dimension,
  all: Breakdown["members"],
  { blocks, known }: Source,
): Map<string, string> {
  const byRow = group(all.values(), ({ block }) => block);
  return new Map(
    [...all].map(([key, fact]) => {
      const parts = key.split(" ");
      const outer = parts
        .slice(1)
        .map((member) => known.get(member) ?? memberName(member, fact, blocks, false));
      // A row's label may be that of what the member lies within.
      const hasOwnRow =
        byRow.get(fact.block)?.length === 1 &&
        (outer.length === 0 || (axis !== "business" && !outer.includes(rowLabel(fact, blocks))));
      const [own = ""] = parts;
      const named = [
        (outer.length > 0 && known.get(own)) || memberName(own, fact, blocks, hasOwnRow),
        ...outer,
      ];
      const name = known.get(key) ?? (axis === "business" ? named : named.toReversed()).join(": ");
      known.set(key, name);
      return [key, name];
    }),
  );
}
