import { z } from "zod";
import { blockOf, link, typed } from "./composition.ts";

const style = z
  .partialRecord(z.enum(["bold", "italic", "strike", "code", "underline"]), z.boolean())
  .optional();

const span = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  typed(type, { style, ...shape });

const text = span("text", { text: z.string().min(1) });
const anchor = span("link", { url: link, text: z.string().optional(), unsafe: z.boolean().optional() });

const inline = z.discriminatedUnion("type", [
  text,
  anchor,
  span("user", { user_id: z.string() }),
  span("usergroup", { usergroup_id: z.string() }),
  span("channel", { channel_id: z.string() }),
  span("team", { team_id: z.string() }),
  span("broadcast", { range: z.enum(["here", "channel", "everyone"]) }),
  span("emoji", { name: z.string(), unicode: z.string().optional(), url: link.optional() }),
  span("color", { value: z.string() }),
  span("date", {
    timestamp: z.int(),
    format: z.string(),
    url: link.optional(),
    fallback: z.string().optional(),
  }),
]);

const border = z.literal([0, 1]).optional();
const section = typed("rich_text_section", { elements: z.array(inline) });

const part = z.discriminatedUnion("type", [
  section,
  typed("rich_text_quote", { elements: z.array(inline), border }),
  typed("rich_text_preformatted", {
    elements: z.array(z.discriminatedUnion("type", [text, anchor])),
    language: z.string().optional(),
    border,
  }),
  typed("rich_text_list", {
    style: z.enum(["bullet", "ordered"]),
    elements: z.array(section),
    indent: z.int().min(0).max(8).optional(),
    offset: z.int().min(0).optional(),
    border,
  }),
]);

export const richText = blockOf("rich_text", { elements: z.array(part) });

export type RichText = z.infer<typeof richText>;
export type Inline = z.infer<typeof inline>;

export const paragraph = (elements: Inline[]): RichText => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements }],
});
