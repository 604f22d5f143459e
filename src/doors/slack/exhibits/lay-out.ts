import type { KnownBlock } from "@slack/types";
import { clip } from "../../../core/words.ts";
import type { Chart, Exhibit } from "../../../present/index.ts";
import { plainContext } from "../blocks.ts";
import type { Content } from "../text/markdown.ts";
import { escape } from "../text/wire.ts";
import { chartBlock } from "./chart-block.ts";
import { bold, tableAsText, tableBlock } from "./table-block.ts";

/** A message, and the charts that follow it as images. */
export interface Drawing {
  content: Content;
  images: Chart[];
}

export interface Page extends Drawing {
  /** The same without Slack's tables and charts, if it has any, for a workspace that refuses them. */
  simpler?: Drawing;
}

/** Slack refuses a message near 13,000 characters, and a footer must still fit. */
const MOST_CHARACTERS = 11_500;

const MARKDOWN_TABLE = /^[ :|-]*-[ :-]*\|[ :|-]*$|^\|[ :-]*-[ :|-]*$/m;

/** What a reader sees of some blocks, in bytes. */
function sizeOf(value: unknown, key = ""): number {
  if (typeof value === "string")
    return ["type", "url", "align"].includes(key) ? 0 : Buffer.byteLength(value) + 1;
  if (typeof value === "number") return 10;
  return Object.entries(value ?? {}).reduce((sum, [name, each]) => sum + sizeOf(each, name), 0);
}

const hasTable = (blocks: KnownBlock[]): boolean =>
  blocks.some(
    (block) => block.type === "table" || (block.type === "markdown" && MARKDOWN_TABLE.test(block.text)),
  );

/** The pieces of an exhibit that each stay in one message, with the simpler form of each. */
function piecesOf(exhibit: Exhibit): { rich: KnownBlock[]; simple: KnownBlock[]; chart?: Chart }[] {
  const { title, table, chart, notes } = exhibit;
  const heading = title ? [bold(title)] : [];
  const footnotes = notes.length > 0 ? [plainContext(notes.join("\n"), 3000)] : [];
  const native = chart && chartBlock(chart);
  return [
    {
      rich: [...heading, ...(table ? [tableBlock(table)] : []), ...footnotes],
      simple: [...heading, ...(table ? [tableAsText(table)] : []), ...footnotes],
    },
    ...(chart ? [{ rich: native ? [native] : [], simple: [], chart }] : []),
  ];
}

/** Puts exhibits under an answer's messages, in the last one where Slack's limits allow. */
export function layOut(messages: Content[], exhibits: Exhibit[]): Page[] {
  const pages: Page[] = messages.map((content) => ({ content, images: [] }));
  for (const exhibit of exhibits) {
    for (const { rich, simple, chart } of piecesOf(exhibit)) {
      let page = pages.at(-1);
      const blocks = page?.content.blocks ?? [];
      const isFull = (hasTable(rich) && hasTable(blocks)) || sizeOf([blocks, rich]) > MOST_CHARACTERS;
      if (!page || (isFull && rich.length > 0)) {
        page = { content: { text: escape(clip(exhibit.title ?? "Table", 300)), blocks: [] }, images: [] };
        pages.push(page);
      }
      page.simpler ??= structuredClone(page);
      page.content.blocks.push(...rich);
      page.simpler.content.blocks.push(...simple);
      if (chart) page.simpler.images.push(chart);
      if (chart && rich.length === 0) page.images.push(chart);
    }
  }
  return pages;
}

/** Ends the last message with some blocks, in both of its forms. */
export function endWith(pages: Page[], blocks: KnownBlock[]): void {
  const last = pages.at(-1);
  for (const drawing of [last, last?.simpler]) drawing?.content.blocks.push(...blocks);
}
