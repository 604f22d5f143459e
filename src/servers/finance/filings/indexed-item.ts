import { min } from "d3-array";
import type { Block } from "./blocks.ts";
import { findItems } from "./find-item.ts";
import { headingAt, type Item, LISTED_PAGES } from "./items.ts";
import { withoutPageFurniture } from "./page-furniture.ts";

type Range = [first: number, last?: number];

/** A page number alone, or at either end of a short footer. */
const FOOTER = /^(?:- ?)?(\d{1,3})(?: ?-)?$|^(\d{1,3}) \D.*$|^.*\D (\d{1,3})$/;

function rangesIn({ text }: Block): Range[] {
  const listed = LISTED_PAGES.exec(text)?.[1] ?? "";
  if (!/^\d/.test(listed)) return [];
  return [...listed.matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g)].map(([, first, last]) =>
    last ? [Number(first), Number(last)] : [Number(first)],
  );
}

/** The printed page of each block. Footers are the numbers that count up, each outside a table or in one of a single row. */
function pageNumbers(blocks: Block[]): number[] {
  interface Footer {
    at: number;
    page: number;
    count: number;
    previous: Footer | undefined;
  }
  const latest = new Map<number, Footer>();
  let last: Footer | undefined;
  blocks.forEach(({ text, table }, at) => {
    const inTable = table !== undefined && [blocks[at - 1]?.table, blocks[at + 1]?.table].includes(table);
    const page = text.length < 90 && !inTable && Number(FOOTER.exec(text)?.slice(1).join(""));
    if (!page) return;
    const previous = latest.get(page - 1);
    const footer = { at, page, previous, count: (previous?.count ?? 0) + 1 };
    if (footer.count > (latest.get(page)?.count ?? 0)) latest.set(page, footer);
    if (footer.count > (last?.count ?? 2)) last = footer;
  });
  const pages = blocks.map(() => NaN);
  for (let footer = last; footer; footer = footer.previous)
    pages.fill(footer.page, (footer.previous?.at ?? -1) + 1, footer.at + 1);
  return pages;
}

/** Some reports keep an order and titles of their own, with an index that lists the pages of each item. */
export function findByIndex(blocks: Block[], typed: string, form: string): Item | undefined {
  const headings = blocks.flatMap((block, at) =>
    block.table === undefined ? [] : (headingAt(blocks, at, form.startsWith("10-Q")) ?? []),
  );
  // An entry can list its pages in rows below it, one for each topic.
  const entries = headings.map((heading, index) => ({
    ...heading,
    blocks: blocks
      .slice(heading.at, headings[index + 1]?.at)
      .filter(({ table }) => table === blocks[heading.at]?.table),
  }));
  const rangesOf = (item: Item): Range[] => item.blocks.flatMap(rangesIn);
  const entry = findItems(entries, typed).find((each) => rangesOf(each).length > 0);
  if (!entry) return undefined;
  const listed = entries.flatMap(rangesOf);
  // Where only first pages are listed, an item runs into the next one's page, as far as its title.
  const starts = listed.some(([, last]) => last) ? [] : listed.map(([first]) => first);
  const ranges = rangesOf(entry).map(([first, last]) => ({
    first,
    last: last ?? min(starts.filter((start) => start > first)) ?? first,
  }));
  const pages = pageNumbers(blocks);
  const isListed = (page = NaN): boolean => ranges.some(({ first, last }) => page >= first && page <= last);
  const body = withoutPageFurniture(blocks.filter((_, at) => isListed(pages[at])));
  const lastPage = ranges.at(-1)?.last;
  const following = entries.filter((each) => each !== entry && rangesOf(each)[0]?.[0] === lastPage);
  const onLastPage = new Set(starts.length > 0 ? blocks.filter((_, at) => pages[at] === lastPage) : []);
  const end = body.findIndex(
    (block, at) => at > 0 && onLastPage.has(block) && findItems(following, block.text).length > 0,
  );
  return body.length > 0 ? { ...entry, blocks: end > 0 ? body.slice(0, end) : body } : undefined;
}
