import { setImmediate } from "node:timers/promises";
import { Parser } from "htmlparser2";
import { FinanceError } from "../errors.ts";
import { type Block, Blocks } from "./blocks.ts";
import { asSuperscript, isRaised } from "./footnote-marks.ts";
import { InlineXbrl } from "./inline-xbrl.ts";

const MAX_MEGABYTES = 50;
/** The parser does work in proportion to the depth for each tag. Real filings stay under a hundred. */
const MAX_DEPTH = 2000;
/** About a millisecond of parsing, after which other conversations get a turn. */
const SLICE_BYTES = 65_536;
const PARAGRAPH = new Set(["p", "div", "br", "li", "hr", "h1", "h2", "h3", "h4", "h5", "h6"]);
const PAGE_BREAK = /break-(?:before|after): ?(?:always|page)/i;
const UNSEEN = new Set(["ix:header", "title", "style", "script"]);

export interface FilingDocument {
  blocks: Block[];
  xbrl: InlineXbrl;
  bytes: number;
}

const tooLarge = (limit: string): FinanceError =>
  new FinanceError(`The document is ${limit}, which is too much to read. Open its link instead.`);

function createParser(blocks: Blocks, xbrl: InlineXbrl): Parser {
  let [unseen, depth] = [0, 0];
  /** The depth of the element that lifts its text above the line, while one is open. */
  let raised = 0;
  return new Parser(
    {
      onopentag(tag, attributes) {
        if (++depth > MAX_DEPTH) throw tooLarge(`nested over ${MAX_DEPTH} deep`);
        if (PARAGRAPH.has(tag)) {
          blocks.endParagraph();
          if (PAGE_BREAK.test(attributes.style ?? "")) blocks.endPage();
        } else if (tag === "table") blocks.startTable();
        else if (tag === "a") blocks.link(attributes.href);
        else if (UNSEEN.has(tag)) unseen++;
        else if (isRaised(tag, attributes.style)) raised ||= depth;
        // EDGAR puts a header of its own before the page.
        else if (tag === "html") blocks.discard();
        else if (tag.includes(":") || unseen > 0) xbrl.open(tag, attributes, blocks.place);
      },
      ontext(text) {
        xbrl.text(text);
        if (unseen === 0) blocks.write(raised ? asSuperscript(text) : text);
      },
      onclosetag(tag) {
        if (depth-- === raised) raised = 0;
        if (tag === "td" || tag === "th") blocks.endCell();
        else if (PARAGRAPH.has(tag)) blocks.endParagraph();
        else if (tag === "tr") blocks.endRow();
        else if (tag === "table") blocks.endTable();
        else if (UNSEEN.has(tag)) unseen--;
        else xbrl.close(tag);
      },
    },
    { recognizeSelfClosing: true },
  );
}

/** Reads a document's text and its tagged numbers in one pass, as it arrives. */
export async function parseDocument(body: AsyncIterable<Uint8Array> | null): Promise<FilingDocument> {
  const [blocks, xbrl, decoder] = [new Blocks(), new InlineXbrl(), new TextDecoder()];
  const parser = createParser(blocks, xbrl);
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_MEGABYTES * 1e6) throw tooLarge(`over ${MAX_MEGABYTES} MB`);
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      parser.write(decoder.decode(chunk.subarray(at, at + SLICE_BYTES), { stream: true }));
      await setImmediate();
    }
  }
  parser.end();
  blocks.endRow();
  return { blocks: blocks.all, xbrl, bytes };
}
