import { stripVTControlCharacters } from "node:util";
import type { Secrets } from "../core/secrets.ts";

export type Finding = [mark: "ok" | "warn" | "FAIL", subject: string, detail: string];

export function lineOf([mark, subject, detail]: Finding, secrets: Secrets): string {
  const line = `${mark.padEnd(5)} ${subject}: ${detail.replaceAll("\n", "\n      ")}`;
  return secrets.maskSecretsAndTokens(stripVTControlCharacters(line));
}
