import type { RichTextBlock, RichTextBlockElement, RichTextElement, RichTextSection } from "@slack/types";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { preformatted, richText } from "../rich-blocks.ts";
import { unescape } from "./wire.ts";

type Style = { bold?: boolean; italic?: boolean; strike?: boolean; code?: boolean };

const STYLES = { strong: "bold", heading: "bold", em: "italic", del: "strike" } as const;

/** Slack's limits. */
const DEEPEST_INDENT = 8;
const LONGEST_URL = 3000;

/** Markdown as rich text, in which Slack interprets nothing: it pings nobody, and can be copied exactly. */
export function toRichText(markdown: string): RichTextBlock {
  try {
    const elements = Lexer.lex(markdown).flatMap((token) => elementsOf(token, 0));
    if (elements.length > 0) return richText(...elements);
  } catch {
    // It is nested too deeply.
  }
  return richText(preformatted(markdown));
}

function elementsOf(any: Token, indent: number): RichTextBlockElement[] {
  const token = any as MarkedToken;
  switch (token.type) {
    case "space":
      return [];
    case "code":
      return [preformatted(token.text)];
    case "table":
      return [preformatted(token.raw.trimEnd())];
    case "list":
      return listElements(token, indent);
    case "blockquote":
      return token.tokens
        .flatMap((inner) => elementsOf(inner, indent))
        .map((part) => (part.type === "rich_text_section" ? { ...part, type: "rich_text_quote" } : part));
    default:
      return [sectionOf([token])];
  }
}

/** Slack's lists do not nest: whatever an item holds after its first words follows as elements of its own. */
function listElements({ items, ordered, start }: Tokens.List, indent: number): RichTextBlockElement[] {
  return items.flatMap(({ tokens }, index) => {
    const end = tokens.findIndex(({ type }) => !["checkbox", "text", "paragraph"].includes(type));
    const [words, rest] = end < 0 ? [tokens, []] : [tokens.slice(0, end), tokens.slice(end)];
    return [
      {
        type: "rich_text_list",
        style: ordered ? "ordered" : "bullet",
        indent: Math.min(indent, DEEPEST_INDENT),
        ...(ordered && { offset: Math.max(0, Number(start) - 1) + index }),
        elements: [sectionOf(words)],
      },
      ...rest.flatMap((token) => elementsOf(token, indent + 1)),
    ];
  });
}

function sectionOf(tokens: Token[]): RichTextSection {
  const elements = tokens.flatMap((token) => spansOf(token, {}));
  return { type: "rich_text_section", elements: elements.length > 0 ? elements : span(" ", {}) };
}

/** Slack refuses an empty one. */
const span = (text: string, style: Style): RichTextElement[] =>
  text ? [{ type: "text", text, ...styled(style) }] : [];

const styled = (style: Style): { style?: Style } => (Object.keys(style).length > 0 ? { style } : {});

function spansOf(any: Token, style: Style): RichTextElement[] {
  const token = any as MarkedToken;
  switch (token.type) {
    case "strong":
    case "heading":
    case "em":
    case "del":
      return token.tokens.flatMap((inner) => spansOf(inner, { ...style, [STYLES[token.type]]: true }));
    case "paragraph":
    case "text":
      return token.tokens?.flatMap((inner) => spansOf(inner, style)) ?? span(unescape(token.text), style);
    case "codespan":
      return span(token.text, { ...style, code: true });
    case "escape":
      return span(token.text, style);
    case "br":
      return span("\n", style);
    case "link":
    case "image": {
      const { href: url, text, raw } = token;
      if (!/^(?:https?:\/\/|mailto:)\S+$/i.test(url) || !URL.canParse(url) || url.length > LONGEST_URL)
        return span(raw, style);
      return [{ type: "link", url, ...styled(style), ...(text && text !== url && { text }) }];
    }
    default:
      return span(token.raw.replace(/\n+$/, ""), style);
  }
}
