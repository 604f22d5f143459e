import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { parseExact } from "../../core/exact-json.ts";
import type { FileContent } from "../../core/files.ts";
import { isObject, tryParseJson, type Json } from "../../core/json.ts";
import type { ToolReply } from "../../core/tools.ts";
import { plainError } from "./error-text.ts";

const FILES = { count: 10, bytes: 12 * 1024 * 1024 };

/**
 * Turns a result into text, data and files. The text is all that a model reads, so it holds the data too, and says
 * where each file or link stood. A `bundled` server's text is already its data in a shorter form.
 */
export function replyOf(tool: string, result: CallToolResult, bundled = false): ToolReply {
  const attachments: FileContent[] = [];
  function attach(base64: string, type = "application/octet-stream", uri = ""): string {
    const mimeType = /^[\w.+-]+\/[\w.+-]+/.exec(type.trim().toLowerCase())?.[0] ?? "application/octet-stream";
    const data = Buffer.from(base64, "base64");
    const name = fileName(uri, `${tool}-${attachments.length + 1}`, mimeType);
    const bytes = attachments.reduce((sum, file) => sum + file.data.length, data.length);
    if (attachments.length === FILES.count || bytes > FILES.bytes)
      return `[file ${name} was left out: a result may bring 10 files and 12 MB at most]`;
    attachments.push({ name, mimeType, data });
    return `[file ${name}, ${mimeType}]`;
  }
  function describe(block: ContentBlock): string {
    if (block.type === "text") return block.text;
    if (block.type === "resource_link")
      return `[resource ${block.name}: ${block.uri}]${block.description ? ` ${block.description}` : ""}`;
    if (block.type !== "resource") return attach(block.data, block.mimeType);
    const { resource } = block;
    return "text" in resource ? resource.text : attach(resource.blob, resource.mimeType, resource.uri);
  }

  const data = result.structuredContent as Json | undefined;
  const lines = result.content.map(describe).filter((line) => line !== "");
  if (data !== undefined && !bundled && !isRepeatedIn(result.content, data)) {
    const hasWords = result.content.some((block) => block.type === "text" && block.text !== "");
    lines.splice(hasWords ? lines.length : 0, 0, JSON.stringify(data));
  }
  const text = lines.join("\n");
  if (!result.isError) return { status: "done", text, data, attachments };
  const status = result._meta?.["countersign/outcome"] === "unknown" ? "unknown" : "failed";
  return { status, text: plainError(text), attachments };
}

export function failed(text: string): ToolReply {
  return { status: "failed", text };
}

/** Servers often give the same thing in both forms, and wrap it in one field if it is not an object. */
function isRepeatedIn(content: ContentBlock[], data: Json): boolean {
  const texts = content.flatMap((block) => (block.type === "text" && block.text ? [block.text] : []));
  const values = texts.map((text) => {
    const value = tryParseJson(text, parseExact);
    return value === undefined ? text : value;
  });
  const forms = [...texts, ...values, ...[values, content].filter(({ length }) => length > 0)];
  const [only, ...others] = isObject(data) ? Object.entries(data) : [];
  const isWrapper = others.length === 0 && ["result", "content"].includes(only?.[0] ?? "");
  return forms.some(
    (form) => isDeepStrictEqual(form, data) || (isWrapper && isDeepStrictEqual(form, only?.[1])),
  );
}

const EXTENSIONS: Record<string, string> = { plain: "txt", mpeg: "mp3", "octet-stream": "bin" };

function fileName(uri: string, fallback: string, mimeType: string): string {
  const path = uri.slice(0, 2000).replace(/[?#].*/s, "");
  const last = path.slice(path.lastIndexOf("/") + 1);
  const subtype = mimeType.replace(/^.*\/(?:x-)?|\+.*$/g, "");
  const name = /\.\w{1,8}$/.test(last) ? last : `${fallback}.${EXTENSIONS[subtype] ?? subtype}`;
  return name.replace(/[^\w.-]/g, "_").slice(-100);
}
