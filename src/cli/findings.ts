import { stripVTControlCharacters } from "node:util";
import type { Secrets } from "../core/secrets.ts";

/** `code` names the cause without quoting anyone, so that it can go into a report. */
export type Finding = [mark: "ok" | "warn" | "FAIL", subject: string, detail: string, code?: string];

export function lineOf([mark, subject, detail]: Finding, secrets: Secrets): string {
  const line = `${mark.padEnd(5)} ${subject}: ${detail.replaceAll("\n", "\n      ")}`;
  return secrets.maskSecretsAndTokens(stripVTControlCharacters(line));
}
