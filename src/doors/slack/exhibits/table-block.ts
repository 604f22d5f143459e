import type { RichTextBlock, TableBlock } from "@slack/types";
import { clip } from "../../../core/words.ts";
import type { Exhibit, ShownCell } from "../../../present/index.ts";
import { paragraph, preformatted, richText, span } from "../rich-blocks.ts";

type Table = NonNullable<Exhibit["table"]>;

/** A cell this long would push the others out of sight. */
const WRAP_AFTER = 40;

export const bold = (text: string): RichTextBlock => richText(paragraph(span(text, "bold")));

function cellOf({ text, url }: ShownCell): TableBlock["rows"][number][number] {
  // Masking a secret can leave a link that is no longer one.
  if (!url || !URL.canParse(url)) return { type: "raw_text", text };
  const label = /^https?:\/\//i.test(text) ? new URL(url).hostname : text;
  return richText(paragraph({ type: "link", url, text: label }));
}

/** Slack interprets nothing in these cells, so they need no escaping. */
export function tableBlock({ columns, rows }: Table): TableBlock {
  return {
    type: "table",
    rows: [columns.map(({ label }) => bold(label.trim() || "–")), ...rows.map((row) => row.map(cellOf))],
    column_settings: columns.map(({ align }, index) => ({
      align,
      is_wrapped: rows.some((row) => (row[index]?.text.length ?? 0) > WRAP_AFTER),
    })),
  };
}

/** The same table in columns of text, for when Slack refuses the block. */
export function tableAsText({ columns, rows }: Table): RichTextBlock {
  const lines = [columns.map(({ label }) => label), ...rows.map((row) => row.map(({ text }) => text))];
  const widths = columns.map((_, index) => Math.max(...lines.map((line) => line[index]?.length ?? 0)));
  const pad = (text: string, index: number): string => {
    const width = Math.min(widths[index] ?? 0, WRAP_AFTER);
    return columns[index]?.align === "right" ? text.padStart(width) : text.padEnd(width);
  };
  return richText(
    preformatted(clip(lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n"), 9000)),
  );
}
