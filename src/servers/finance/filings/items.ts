import { summaryLength, withoutSignatures } from "./back-matter.ts";
import { type Block, lengthOf } from "./blocks.ts";
import { withoutPageFurniture } from "./page-furniture.ts";

/** A numbered part of a filing. */
export interface Item {
  /** Such as `1A` or `2.02`. A heading such as "Items 1 and 2" has two. */
  numbers: string[];
  /** A 10-Q numbers the items of each part from 1. */
  part?: "I" | "II" | undefined;
  title: string;
  /** With the heading, after any introduction to the part that it opens. */
  blocks: Block[];
}

interface Heading extends Omit<Item, "blocks"> {
  at: number;
  /** Whether the title stands on the heading's own line. */
  titled: boolean;
}

const NUMBER = String.raw`\d{1,2}(?:\.\d\d|\.?\s?\(?[A-K]\)?(?![a-z’'&]))?`;
/** Some filers list their officers under an Item X. */
const HEADING = new RegExp(
  String.raw`^(?:part\s+[IV]+[\s.,:|–—-]*)?items?\s*(${NUMBER}(?:\.?(?:,|,? and| &) ${NUMBER})*|X(?=\.))(?![\d,])(?:\([a-z]\))?([\s.:|–—-]*)(.*)`,
  "i",
);
const SECOND_PART =
  /legal proc|risk factors|unregistered|repurchase|purchases of|defaults|mine safety|other information|exhibits/i;
const PART = /^part\s+[IV]+\b.{0,40}$/i;
/** What follows a title on its line: another cell, a new sentence, or small letters after capitals. */
const RUN_IN_TEXT = / \| .*|(?<=[a-z]{3})\. .*|(?<=^[^a-z]{8,}) [A-Z]?[a-z].*/;
const MAX_TITLE = 200;
/** In paragraphs. */
const MAX_INTRODUCTION = 4;
/** How an entry of the contents or of an index ends. */
export const LISTED_PAGES = /(?:\| |\.{3} ?)(?:pages? )?((?:[A-Z]-)?\d{1,3}(?:[-–, ]+\d{1,3})*)$/i;

export function headingAt(blocks: Block[], at: number, isQuarterly: boolean): Heading | undefined {
  const [, listed, mark = "", rest = ""] = HEADING.exec(blocks[at]?.text ?? "") ?? [];
  // A sentence can begin with a reference, as in "Item 7 of this report explains".
  if (!listed || /^[a-z“"]/.test(rest) || (rest.length > MAX_TITLE && !mark.trim())) return undefined;
  const numbers = listed
    .split(/,? and|[,&]/i)
    .map((each) => each.replace(/[\s()]|\.(?!\d)/g, "").toUpperCase());
  const title = (rest || blocks[at + 1]?.text || "").slice(0, MAX_TITLE).replace(RUN_IN_TEXT, "");
  const second = /^(1A|5|6)$/.test(numbers[0] ?? "") || SECOND_PART.test(title.slice(0, 60));
  return { at, numbers, title, titled: rest !== "", part: isQuarterly ? (second ? "II" : "I") : undefined };
}

const idOf = ({ part, numbers }: Heading): string => `${part} ${numbers[0]}`;

/** Entries of the contents end in a page number. Failing that, they are a run with no text between them that starts again. */
function withoutContents(all: Heading[], blocks: Block[]): Heading[] {
  const headings = all.filter(({ at }) => !LISTED_PAGES.test(blocks[at]?.text ?? ""));
  const ids = headings.map(idOf);
  const again = ids.findIndex((id, index) => id !== ids[index - 1] && ids.indexOf(id) < index);
  const isBare = ({ at }: Heading, index: number): boolean =>
    lengthOf(blocks.slice(at + 1, headings[index + 1]?.at)) < 120;
  if (again > 1 && headings.slice(0, again - 1).filter(isBare).length >= (again - 1) * 0.8)
    return headings.slice(again);
  // An index that only points into the text leaves a few entries, such as "Not applicable".
  const paged = new Set(all.filter((each) => !headings.includes(each)).map(({ at }) => blocks[at]?.table));
  return headings.filter(({ at }) => blocks[at]?.table === undefined || !paged.has(blocks[at]?.table));
}

/** Where an item begins: at its heading, or at the title of a new part, if a short introduction lies between. */
function startOf({ at }: Heading, previous: Heading | undefined, blocks: Block[]): number {
  const from = Math.max(at - MAX_INTRODUCTION, (previous?.at ?? at) + 1);
  const title = blocks.slice(from, at).findLast(({ text }) => /^part\s+[IV]+\.?$/i.test(text));
  // Some filers repeat the part's title at the top of each page.
  const first = title
    ? blocks.findIndex(({ text, table }) => text === title.text && table === undefined)
    : -1;
  return first >= from && first < at ? first : at;
}

/** A 10-K's index of exhibits and its statements are often printed after Item 16, and belong to Item 15, which lists them. */
function withAppendices(items: Item[]): Item[] {
  const [list, summary] = items.slice(-2);
  if (list?.numbers[0] !== "15" || summary?.numbers[0] !== "16") return items;
  const end = summaryLength(summary.blocks);
  return [
    ...items.slice(0, -2),
    { ...list, blocks: list.blocks.concat(summary.blocks.slice(end)) },
    { ...summary, blocks: summary.blocks.slice(0, end) },
  ];
}

/** The items of a filing, in order. */
export function itemsOf(all: Block[], form: string): Item[] {
  const blocks = withoutPageFurniture(all);
  const found = blocks.flatMap((_, at) => headingAt(blocks, at, form.startsWith("10-Q")) ?? []);
  const real = withoutContents(found, blocks);
  // Some filers repeat the item's number or its whole heading at the top of each page.
  const titled = new Set(real.filter((heading) => heading.titled).map(({ numbers }) => numbers[0]));
  const headings = real
    .filter((heading) => heading.titled || !titled.has(heading.numbers[0]))
    .filter((heading, index, kept) => index === 0 || idOf(heading) !== idOf(kept[index - 1] ?? heading));
  const isRepeat = (each: Heading): boolean =>
    !headings.includes(each) &&
    (!each.titled ||
      headings.some((first) => idOf(first) === idOf(each) && wording(first) === wording(each)));
  const wording = ({ at }: Heading): string =>
    (blocks[at]?.text ?? "").toLowerCase().replace(/^part\s+[iv]+|\bcont(inued|['’]d)|\W/g, "");
  const repeats = new Set(real.filter(isRepeat).map(({ at }) => blocks[at]));
  const starts = headings.map((heading, index) => startOf(heading, headings[index - 1], blocks));
  const items = new Map<string, Item>();
  headings.forEach((heading, index) => {
    const body = blocks
      .slice(starts[index], starts[index + 1])
      .filter((block) => block === blocks[heading.at] || !(repeats.has(block) || PART.test(block.text)));
    const item = { ...heading, blocks: withoutSignatures(body) };
    if (lengthOf(item.blocks) > lengthOf(items.get(idOf(heading))?.blocks ?? []))
      items.set(idOf(heading), item);
  });
  return withAppendices([...items.values()]);
}

export const nameOf = ({ part, numbers, title }: Item): string =>
  numbers.length > 0 ? `${part ? `Part ${part}, ` : ""}Item ${numbers.join(" and ")}. ${title}` : title;
