import { isText, type FileContent } from "../../core/files.ts";
import { MEDIA_TYPES } from "../../core/model.ts";
import { workbookText } from "./workbook.ts";

type Named = Pick<FileContent, "name" | "mimeType">;

/** Windows labels a CSV as an Excel file, and text that is not UTF-8 is often labelled as binary. */
const TEXT_NAMES = /\.(?:csv|tsv|txt|log|md|jsonl?|ya?ml|toml|ini|xml|sql)$/i;

const NOT_UNICODE =
  'it is not UTF-8 text. Save it as UTF-8 (in Excel, choose "CSV UTF-8" or send the .xlsx), and attach it again';

/** How a file can be shown to a model, if it can. */
export function formatOf({ name, mimeType }: Named): "media" | "workbook" | "text" | undefined {
  if (MEDIA_TYPES.includes(mimeType)) return "media";
  if (/\.xls[xm]$/i.test(name) || mimeType.endsWith("spreadsheetml.sheet")) return "workbook";
  return isText(mimeType) || TEXT_NAMES.test(name) ? "text" : undefined;
}

/** A file as a model can read it: an image or PDF as it is, and anything else as UTF-8 text. Errors say what to do. */
export async function toReadable(file: FileContent): Promise<FileContent> {
  const format = formatOf(file);
  if (format === "media") return file;
  if (format === "workbook") {
    const data = Buffer.from(await workbookText(file.data));
    return { name: `${file.name}.txt`, mimeType: "text/plain", data };
  }
  const mimeType = isText(file.mimeType) ? file.mimeType : "text/plain";
  return { name: file.name, mimeType, data: Buffer.from((await decode(file.data)).replace(/\r\n?/g, "\n")) };
}

async function decode(data: Buffer): Promise<string> {
  const { getBOMEncoding, TextDecoder } = await import("@exodus/bytes/encoding-lite.js");
  try {
    const text = new TextDecoder(getBOMEncoding(data) ?? "utf-8", { fatal: true }).decode(data);
    // UTF-16 with no mark is valid UTF-8, with a NUL beside each letter.
    if (!text.includes("\0")) return text;
  } catch {
    // It has bad bytes.
  }
  throw new Error(NOT_UNICODE);
}
