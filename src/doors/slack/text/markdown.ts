import type { KnownBlock } from "@slack/types";
import { Lexer, type Token, type Tokens } from "marked";
import { clip } from "../../../core/words.ts";
import { preformatted, richText } from "../rich-blocks.ts";
import { toRichText } from "./rich-text.ts";
import { escape } from "./wire.ts";

/** Slack refuses a message near 12,000 bytes or 50 blocks, and one Markdown block may become several. */
export const MESSAGE_BYTES = 9000;
const MOST_PIECES = 40;
const TABLE = { rows: 99, columns: 20 };

export interface Content {
  /** For notifications. */
  text: string;
  blocks: KnownBlock[];
}

interface Piece {
  kind: "prose" | "table" | "code";
  text: string;
}

/** Markdown that can ping nobody and load no image. A zero-width space breaks each mention, so do not use this on text that people may copy. */
export function breakMentions(markdown: string): string {
  return markdown
    .replace(/<(?=[@#!])/g, "<\u200b")
    .replace(/(?<![^\W_])@(?=\w)(?!(?!here|channel|everyone)[\w-]+\/\w)/gi, "@\u200b")
    .replaceAll("![", "!\u200b[");
}

/** Splits Markdown of any length into messages, between paragraphs where it can. */
export function toMessages(markdown: string): Content[] {
  const messages: Piece[][] = [];
  let bytes = Infinity;
  for (const piece of read(markdown.replace(/\r\n?/g, "\n"))) {
    const last = messages.at(-1) ?? [];
    const size = Buffer.byteLength(piece.text) + 2;
    const secondTable = piece.kind === "table" && last.some(({ kind }) => kind === "table");
    const full = bytes + size > MESSAGE_BYTES || last.length >= MOST_PIECES || secondTable;
    if (full) messages.push([piece]);
    else last.push(piece);
    bytes = full ? size : bytes + size;
  }
  return messages.map(toContent);
}

function replaceMarkdown({ text, blocks }: Content, blockFor: (markdown: string) => KnownBlock): Content {
  return { text, blocks: blocks.map((block) => (block.type === "markdown" ? blockFor(block.text) : block)) };
}

/** The same words with no formatting, for when Slack refuses the blocks. */
export const unformatted = (content: Content): Content =>
  replaceMarkdown(content, (markdown) => richText(preformatted(markdown)));

/** The same, for where Slack takes no `markdown` block. */
export const withoutMarkdown = (content: Content): Content => replaceMarkdown(content, toRichText);

/** Text as pieces that each fit a message. */
const cut = (kind: Piece["kind"], whole: string): Piece[] =>
  splitText(whole, MESSAGE_BYTES).map((text) => ({ kind, text }));

/** What cannot be read as Markdown, or is empty as Markdown, is shown literally. */
function read(markdown: string): Piece[] {
  const worthShowing = (pieces: Piece[]): Piece[] => pieces.filter(({ text }) => text.trim() !== "");
  try {
    const pieces = worthShowing(new Lexer().blockTokens(markdown).flatMap(piecesOf));
    if (pieces.length > 0) return pieces;
  } catch {
    // It is nested too deeply.
  }
  return worthShowing(cut("code", markdown));
}

/** A code block that is indented under an item of a list, as the commands in a list of steps are. */
const NESTED_CODE_BLOCK = /^( +)(`{3,}|~{3,}).*\n([^]*?)\n *\2 *$/m;

function listPieces(list: string): Piece[] {
  const pieces: Piece[] = [];
  const parts = list.split(NESTED_CODE_BLOCK);
  for (let at = 0; at < parts.length; at += 4) {
    const [prose = "", indent = "", , code = ""] = parts.slice(at, at + 4);
    pieces.push(
      ...cut("prose", prose.trim()),
      ...cut("code", code.replace(new RegExp(`^${indent}`, "gm"), "")),
    );
  }
  return pieces;
}

function piecesOf(token: Token): Piece[] {
  if (token.type === "list") return listPieces(token.raw);
  // Code goes in a block that Slack does not interpret, so that it can be copied exactly.
  if (token.type === "code") return cut("code", (token as Tokens.Code).text);
  const text = token.raw.replace(/\n+$/, "");
  if (token.type !== "table") return cut("prose", text);

  const [header = "", rule = "", ...rows] = breakMentions(text).split("\n");
  const head = `${header}\n${rule}\n`;
  const room = MESSAGE_BYTES - Buffer.byteLength(head);
  const fits =
    (token as Tokens.Table).header.length <= TABLE.columns &&
    rows.every((row) => Buffer.byteLength(row) < room);
  // Rich text has no tables, so one whose code or addresses would be altered is shown literally.
  if (!fits || rows.length === 0 || text.split("|").some(isAlteredCode)) return cut("code", token.raw);
  return splitText(rows.join("\n"), room, TABLE.rows).map((part) => ({ kind: "table", text: head + part }));
}

const isAlteredCode = (cell: string): boolean => breakMentions(cell) !== cell && /`|\/\/|\/@/.test(cell);

/** Splits at line ends, or failing that at spaces, and never inside a character. */
export function splitText(text: string, bytes: number, mostLines = Infinity): string[] {
  const parts: string[] = [];
  const room = new Uint8Array(bytes);
  for (let at = 0; at < text.length;) {
    const { read } = new TextEncoder().encodeInto(text.slice(at, at + bytes + 1), room);
    const fitting = text
      .slice(at, at + read)
      .split("\n", Math.min(mostLines, bytes + 1))
      .join("\n");
    const rest = text.charAt(at + fitting.length);
    const lineEnd = rest === "" || rest === "\n" ? fitting.length : fitting.lastIndexOf("\n");
    const end = lineEnd > 0 ? lineEnd : fitting.lastIndexOf(" ") + 1 || fitting.length;
    parts.push(fitting.slice(0, end));
    at += lineEnd > 0 ? end + 1 : end;
  }
  return parts;
}

/** Slack may make a link of an address even in code, but never in rich text. */
const LINK_AS_CODE = /`(?:[a-z]+:\/\/|www\.)/i;

function toContent(pieces: Piece[]): Content {
  const blocks: KnownBlock[] = [];
  for (const { kind, text } of pieces) {
    const last = blocks.at(-1);
    if (kind === "code") blocks.push(richText(preformatted(text)));
    else if (breakMentions(text) !== text || (kind === "prose" && LINK_AS_CODE.test(text)))
      blocks.push(toRichText(text));
    else if (last?.type === "markdown") last.text += `\n\n${text}`;
    else blocks.push({ type: "markdown", text });
  }
  return { text: escape(clip(pieces[0]?.text ?? "", 300)), blocks };
}
