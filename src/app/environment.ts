import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import type { Environment } from "../core/environment.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { savedText, withoutCurledQuotes } from "../core/saved-text.ts";

/**
 * The only place that reads the process's environment. It wins over a `.env` in `directory`, which wins
 * over one in the working directory. A variable that is empty counts as unset.
 */
export function readEnvironment(directory: string): Environment {
  const layers = [readDotEnv(".env"), readDotEnv(join(directory, ".env")), process.env];
  return Object.fromEntries(layers.flatMap((layer) => Object.entries(layer).filter(([, value]) => value)));
}

/** A file that does not exist sets nothing. */
export function readDotEnv(file: string): Environment {
  try {
    const entries = Object.entries(parseEnv(savedText(readFileSync(file))) as Environment);
    return Object.fromEntries(entries.map(([name, value = ""]) => [name.trim(), withoutCurledQuotes(value)]));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return {};
    throw new Problem("bad_config", `Cannot read ${file} as UTF-8 text: ${messageOf(error)}`);
  }
}
