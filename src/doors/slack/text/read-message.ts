import { asTyped } from "./wire.ts";

/** The parts of a Slack message that the bot reads. */
export interface SlackMessage {
  ts: string;
  thread_ts?: string;
  reply_users?: string[];
  edited?: { ts: string };
  subtype?: string;
  user?: string;
  bot_id?: string;
  app_id?: string;
  username?: string;
  bot_profile?: { name?: string };
  text?: string;
  blocks?: Node[];
  attachments?: Attachment[];
  files?: {
    id?: string;
    name?: string;
    title?: string;
    mimetype?: string;
    size?: number;
    url_private?: string;
  }[];
  metadata?: { event_type?: string; event_payload?: { id?: string; by?: string } };
}

interface Attachment {
  color?: string;
  pretext?: string;
  author_name?: string;
  title?: string;
  title_link?: string;
  text?: string;
  fields?: { title?: string; value?: string }[];
  footer?: string;
  fallback?: string;
  blocks?: Node[];
}

interface Node {
  type?: string;
  block_id?: string;
  text?: string | Node;
  url?: string;
  user_id?: string;
  name?: string;
  alt_text?: string;
  elements?: Node[];
  fields?: Node[];
  rows?: Node[][];
}

/** All that a reader would see in a message. Apps often leave `text` empty. */
export function wholeText(message: SlackMessage): string {
  const text = asTyped(message.text ?? "");
  // A person's blocks only repeat their text, tables aside. An app's text is a summary of its blocks.
  const blocks = (message.blocks ?? [])
    .filter(({ type }) => message.bot_id ?? (type !== "rich_text" || !text))
    .map(textOf)
    .join("\n");
  const files = (message.files ?? []).map(({ name }) => `[attached file: ${name}]`);
  return lines([
    blocks.includes(text.replace(/…$/, "")) ? "" : text,
    blocks,
    attachedText(message),
    ...files,
  ]);
}

export function attachedText({ attachments = [] }: SlackMessage): string {
  return lines(
    attachments.map(
      ({ pretext, author_name, title, title_link, text, fields = [], footer, fallback, blocks = [] }) => {
        const parts = [
          pretext,
          author_name,
          title,
          title_link,
          text,
          ...fields.map((field) => `${field.title}: ${field.value}`),
          footer,
        ];
        return (
          lines([...parts.map((part) => asTyped(part ?? "")), ...blocks.map(textOf)]) ||
          asTyped(fallback ?? "")
        );
      },
    ),
  );
}

function textOf(node: Node): string {
  const { type, text, elements = [], fields = [], rows = [] } = node;
  if (type === "actions" || type === "button") return "";
  if (type === "user") return `@${node.user_id}`;
  if (type === "emoji") return `:${node.name}:`;
  if (type === "link") return typeof text === "string" ? `${text} (${node.url})` : (node.url ?? "");
  if (typeof text === "string") return type === "mrkdwn" ? asTyped(text) : text;
  if (type?.startsWith("rich_text_") && type !== "rich_text_list") return elements.map(textOf).join("");
  return lines([
    ...[text ?? [], fields, elements].flat().map(textOf),
    ...rows.map((row) => row.map(textOf).join(" | ")),
    node.alt_text ?? "",
  ]);
}

function lines(parts: string[]): string {
  return parts.filter((part) => part.trim() !== "").join("\n");
}
