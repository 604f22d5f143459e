import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Secret } from "../adapters/mcp/spec.ts";
import { messageOf, Problem } from "../core/errors.ts";
import type { Config } from "./config/load.ts";
import type { SecretConfig } from "./config/toolset-auth.ts";
import { learnSecret } from "./config/variables.ts";

const CACHE_MS = 1000;

/** A file is opened by its name each time, since secret managers rotate one by swapping a link. */
export function secretOf({ directory, secrets }: Config, given: SecretConfig): Secret {
  if (typeof given === "string") return async () => given;
  const path = resolve(directory, given.file);
  let cached = { value: "", until: 0 };
  return async (fresh = false) => {
    if (!fresh && cached.until > Date.now()) return cached.value;
    const content = await readFile(path, "utf8").catch((error: unknown) => {
      throw new Problem("no_secret", `Cannot read a secret from its file: ${messageOf(error)}`);
    });
    const value = content.trim();
    if (value === "") throw new Problem("no_secret", `${path} should hold a secret, but is empty.`);
    learnSecret(secrets, "secret", value);
    cached = { value, until: Date.now() + CACHE_MS };
    return value;
  };
}

export function secretsOf(config: Config, given: Record<string, SecretConfig> = {}): Record<string, Secret> {
  return Object.fromEntries(Object.entries(given).map(([name, each]) => [name, secretOf(config, each)]));
}
