import { type Attachment, type Block, blocksOf, type Content, controlsIn } from "./blocks.ts";
import type { TextObject } from "./composition.ts";
import { type Control, optionsOf } from "./elements.ts";
import type { Inline, RichText } from "./rich-text.ts";
import { unescapeText } from "./wire-text.ts";

type Readable = Content & { title?: TextObject; files?: { name: string }[] };

const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join("\n");

const read = (text?: TextObject): string | undefined =>
  text?.type === "mrkdwn" ? unescapeText(text.text) : text?.text;

function readInline(inline: Inline): string {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "link":
      return inline.text ?? inline.url;
    case "user":
      return `<@${inline.user_id}>`;
    case "usergroup":
      return `<!subteam^${inline.usergroup_id}>`;
    case "channel":
      return `<#${inline.channel_id}>`;
    case "team":
      return inline.team_id;
    case "broadcast":
      return `<!${inline.range}>`;
    case "emoji":
      return `:${inline.name}:`;
    case "color":
      return inline.value;
    case "date":
      return inline.fallback ?? new Date(inline.timestamp * 1000).toUTCString();
  }
}

function readRichText(block?: RichText): string | undefined {
  const join = (part: { elements: Inline[] }) => part.elements.map(readInline).join("");
  return block?.elements
    .flatMap((part) =>
      part.type === "rich_text_list" ? part.elements.map((item) => `• ${join(item)}`) : join(part),
    )
    .join("\n");
}

function readControl(control: Control): string | undefined {
  if (control.type === "button") return `[${control.text.text}]`;
  if ("initial_value" in control) return control.initial_value;
  if ("options" in control || "option_groups" in control)
    return optionsOf(control)
      .map(({ text }) => `(${read(text)})`)
      .join(" ");
  return "placeholder" in control ? control.placeholder?.text : undefined;
}

function readBody(block: Block): string | undefined {
  switch (block.type) {
    case "section":
      return lines(read(block.text), ...(block.fields ?? []).map(read));
    case "header":
      return block.text.text;
    case "context":
      return block.elements.map((it) => (it.type === "image" ? it.alt_text : read(it))).join(" ");
    case "markdown":
      return block.text;
    case "rich_text":
      return readRichText(block);
    case "image":
      return lines(block.title?.text, block.alt_text);
    case "input":
      return lines(block.label.text, block.hint?.text);
    case "task_card":
      return lines(block.title, readRichText(block.details), readRichText(block.output));
    case "plan":
      return lines(
        block.title,
        ...(block.tasks ?? []).map((task) => readBody({ ...task, type: "task_card" })),
      );
    case "table":
    case "data_table":
      return lines(
        block.type === "data_table" ? block.caption : undefined,
        ...block.rows.map((row) =>
          row.map((cell) => (cell?.type === "rich_text" ? readRichText(cell) : cell?.text)).join("\t"),
        ),
      );
    case "data_visualization": {
      const { chart, title } = block;
      const series = chart.type === "pie" ? [{ name: "Shares", data: chart.segments }] : chart.series;
      return lines(
        title,
        ...series.map(
          ({ name, data }) => `${name}: ${data.map((it) => `${it.label} ${it.value}`).join(", ")}`,
        ),
      );
    }
    case "actions":
    case "divider":
      return undefined;
  }
}

const readBlock = (block: Block): string =>
  lines(readBody(block), controlsIn(block).map(readControl).join(" "));

function readAttachment({ pretext, title, text, fields, footer, fallback, blocks = [] }: Attachment): string {
  const pairs = (fields ?? []).map((field) => lines(field.title, field.value));
  return (
    lines(unescapeText(lines(pretext, title, text, ...pairs, footer)), ...blocks.map(readBlock)) ||
    (fallback ?? "")
  );
}

/**
 * All that a person reads in a message or view. Beside blocks, `text` is only for notifications,
 * so it is left out. Mentions stay tokens, such as `<@U0BOB>`, and buttons read `[Label]`.
 */
export function textOf({ title, text = "", blocks = [], attachments = [], files = [] }: Readable): string {
  return lines(
    title?.text,
    ...(blocks.length > 0 ? blocks.map(readBlock) : [unescapeText(text)]),
    ...attachments.map(readAttachment),
    ...files.map(({ name }) => name),
  );
}

/** The labels of the buttons in a message or view. */
export const buttonsOf = (content: Content): string[] =>
  blocksOf(content)
    .flatMap(controlsIn)
    .flatMap((control) => (control.type === "button" ? [control.text.text] : []));
