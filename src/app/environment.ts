import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Environment } from "../core/environment.ts";

/**
 * The only place that reads the process's environment. It wins over a `.env` in `directory`, which wins
 * over one in the working directory. A variable that is empty counts as unset.
 */
export function readEnvironment(directory: string): Environment {
  const layers = [readDotEnv(process.cwd()), readDotEnv(directory), process.env];
  return Object.fromEntries(layers.flatMap((layer) => Object.entries(layer).filter(([, value]) => value)));
}

function readDotEnv(directory: string): Environment {
  try {
    const entries = Object.entries(
      parseEnv(plainLayout(new TextDecoder().decode(readFileSync(join(directory, ".env"))))) as Environment,
    );
    return Object.fromEntries(entries.map(([name, value = ""]) => [name.trim(), withoutCurledQuotes(value)]));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw error;
  }
}

/** Editors and chat apps curl the quotes around a value, after which no parser takes them for quotes. */
export function withoutCurledQuotes(value: string): string {
  return /^[“„‘](.*)[”“’]$/s.exec(value)?.[1] ?? value;
}

/** Undoes what saving or copying does to a file's layout: other line ends, and no-break spaces around its punctuation. */
export function plainLayout(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=^|[:,=-])[ \u00a0]+/gm, (spaces) => " ".repeat(spaces.length));
}
