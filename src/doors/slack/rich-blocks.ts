import type { RichTextBlock, RichTextBlockElement, RichTextElement, RichTextSection } from "@slack/types";

export function richText(...elements: RichTextBlockElement[]): RichTextBlock {
  return { type: "rich_text", elements };
}

export function span(text: string, style?: "bold" | "italic" | "code"): RichTextElement {
  return { type: "text", text, ...(style && { style: { [style]: true } }) };
}

export function paragraph(...elements: RichTextElement[]): RichTextSection {
  return { type: "rich_text_section", elements };
}

export function quotation(...elements: RichTextElement[]): RichTextBlock {
  return richText({ type: "rich_text_quote", elements });
}

/** Shown literally: nothing in it is a mention, a link or formatting. */
export function preformatted(text: string): RichTextBlockElement {
  return { type: "rich_text_preformatted", elements: [{ type: "text", text: text || " " }] };
}
