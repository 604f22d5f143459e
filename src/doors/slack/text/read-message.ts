import type { Attached } from "../../../core/request.ts";
import { clip } from "../../../core/words.ts";
import {
  MessageContent,
  type Attachment,
  type Node,
  type SlackFile,
  type SlackMessage,
} from "./slack-message.ts";
import { asTyped } from "./wire.ts";

export type { SlackMessage };

/** A longer email also comes as a file, which the model can read to its end. */
const EMAIL_CHARACTERS = 6000;

/** A message, with what its author wrote kept apart from what came with it. */
export interface Reading {
  typed: string;
  /** Forwarded messages, emails, tables and previews. */
  quoted: string;
  files: Attached[];
}

/** Reads a message, wherever it stands: as a request, higher up a thread, or as another app's post. */
export function readMessage(message: SlackMessage): Reading {
  const { text = "", blocks, attachments, files } = MessageContent.parse(message);
  const all = [
    ...files.map((file) => ({ file, from: undefined })),
    ...attachments.flatMap(({ files: inner, author_name: author }) =>
      inner.map((file) => ({ file, from: `a forwarded message${author ? ` by ${author}` : ""}` })),
    ),
  ];
  const typed = asTyped(text);
  return {
    typed,
    quoted: lines([
      textBeside(typed, blocks, message.bot_id !== undefined),
      ...attachments.map(attachmentText),
      ...all.map(({ file }) => clip(emailText(file), EMAIL_CHARACTERS)),
    ]),
    files: all.flatMap(({ file, from }) =>
      filesIn(file)
        .filter(({ text: email }) => email === undefined || email.length > EMAIL_CHARACTERS)
        .map((each) => ({ ...each, from: each.from ?? from })),
    ),
  };
}

/** All that a reader would see in a message. An app's text is often empty, or a summary of its blocks. */
export function wholeText(message: SlackMessage): string {
  const { typed, quoted, files } = readMessage(message);
  const isSummary = message.bot_id !== undefined && quoted.includes(typed.replace(/…$/, ""));
  return lines([isSummary ? "" : typed, quoted, ...files.map(({ name }) => `[attached file: ${name}]`)]);
}

/** What one of Slack's files holds: itself or, if it is an email, its text and its attachments. */
export function filesIn(file: SlackFile): Attached[] {
  const { id, title, name = title ?? "file", mimetype: mimeType = "", size: bytes = 0 } = file;
  if (file.file_access === "check_file_info") return [{ name, mimeType, bytes, url: "", lookUp: id }];
  const text = emailText(file);
  const from = text || file.mode === "email" ? "an email" : undefined;
  // `url_private` sends a PDF to a viewer.
  const url = file.url_private_download ?? file.url_private ?? "";
  return [
    text
      ? { name, mimeType: "text/plain", bytes: Buffer.byteLength(text), url: "", text, from }
      : { name, mimeType, bytes, url, from },
    ...file.attachments.map((part) => ({
      name: part.filename ?? "file",
      mimeType: part.mimetype ?? "",
      bytes: part.size ?? 0,
      url: part.url ?? "",
      from,
    })),
  ];
}

function emailText({ subject, plain_text: body, from, to, cc, mode }: SlackFile): string {
  if (!body || (mode !== "email" && from.length === 0)) return "";
  const people = Object.entries({ From: from, To: to, Cc: cc })
    .filter(([, list]) => list.length > 0)
    .map(([header, list]) => {
      const names = list.map(({ name = "", address = "" }) => `${name} <${address}>`.trim());
      return `${header}: ${names.join(", ")}`;
    });
  return lines([...people, `Subject: ${subject ?? ""}`, body.replaceAll("\r\n", "\n")]);
}

/** A person's rich text only repeats their text. An app's may say more. */
function textBeside(typed: string, blocks: Node[], byApp: boolean): string {
  const repeats = (block: Node): boolean =>
    block.type === "rich_text" && typed !== "" && (!byApp || textOf(block) === typed);
  return lines(blocks.filter((block) => !repeats(block)).map(textOf));
}

function attachmentText(attachment: Attachment): string {
  const { pretext, author_name, title, title_link, text = "", fields, footer, fallback = "" } = attachment;
  const named = fields.map((field) => [field.title, field.value].filter(Boolean).join(": "));
  const parts = [pretext, author_name, title, title_link, text, ...named, footer];
  const forwarded = attachment.message_blocks.flatMap(({ message }) => message.blocks);
  return (
    lines([
      ...parts.map((part) => asTyped(part ?? "")),
      ...attachment.blocks.map(textOf),
      textBeside(text, forwarded, false),
    ]) || asTyped(fallback)
  );
}

function textOf(node: Node): string {
  const { type, text, elements, fields, rows } = node;
  if (type === "actions" || type === "button") return "";
  if (type === "user" || type === "usergroup" || type === "broadcast")
    return `@${node.user_id ?? node.usergroup_id ?? node.range}`;
  if (type === "channel") return `#${node.channel_id}`;
  if (type === "emoji") return `:${node.name}:`;
  if (type === "link") return typeof text === "string" ? `${text} (${node.url})` : (node.url ?? "");
  if (typeof text === "string") return type === "mrkdwn" ? asTyped(text) : text;
  if (type === "raw_number") return node.value ?? "";
  if (type?.startsWith("rich_text_") && type !== "rich_text_list") return elements.map(textOf).join("");
  return lines([
    ...[text ?? [], fields, elements].flat().map(textOf),
    ...rows.map((row) => row.map(cellText).join(" | ")),
    node.alt_text ?? node.fallback ?? "",
  ]);
}

/** Nothing in a cell may look like the start of another cell or row. */
function cellText(cell: Node | undefined): string {
  return cell ? textOf(cell).replaceAll("|", "\\|").replaceAll("\n", " ") : "";
}

function lines(parts: string[]): string {
  return parts.filter((part) => part.trim() !== "").join("\n");
}
