import { dirname, resolve } from "node:path";
import type { Document } from "yaml";
import type { Environment } from "../../core/environment.ts";
import { Secrets } from "../../core/secrets.ts";
import { flawsOf, type Reject } from "../../features/feature-config.ts";
import { useProxies } from "../../network/http-client.ts";
import { readEnvironment } from "../environment.ts";
import { ConfigFile } from "./config-file.ts";
import { builtinIn, Includes } from "./include.ts";
import { schema, type Settings } from "./schema.ts";
import { teamFlaws } from "./teams.ts";
import { learnSecret } from "./variables.ts";

/** The variables that the bot itself reads, and that hold credentials. */
const OWN_SECRETS = [
  "SLACK_BOT_TOKEN",
  "SLACK_APP_TOKEN",
  "SLACK_SIGNING_SECRET",
  "GOOGLE_API_KEY",
  "GEMINI_API_KEY",
  "ANTHROPIC_API_KEY",
  "OPENAI_API_KEY",
  "HTTPS_PROXY",
  "https_proxy",
  "HTTP_PROXY",
  "http_proxy",
  "FINANCIAL_DATASETS_API_KEY",
  "REDIS_URL",
];

export interface Config {
  settings: Settings;
  /** Where the file is. Relative paths in it start here. */
  directory: string;
  env: Environment;
  secrets: Secrets;
  reject: Reject;
}

/** These change the YAML before anything in it is checked. */
interface Edits {
  /** Cuts the main file down to one toolset. Only the services of included files are then read. */
  narrow?: (document: Document) => void;
  /** Is given the main file, and each included one. */
  amend?: (document: Document) => void;
}

export function loadConfig(
  file: string,
  env: Environment = readEnvironment(dirname(resolve(file))),
  { narrow, amend }: Edits = {},
): Config {
  const secrets = new Secrets();
  const main = new ConfigFile(file, secrets);
  const ops = builtinIn(main.document, "ops")?.key?.toString();
  narrow?.(main.document);
  amend?.(main.document);
  for (const name of OWN_SECRETS) learnSecret(secrets, name, env[name] ?? "");

  const includes = new Includes(main, { env, secrets, ops, amend, onlyServices: narrow !== undefined });
  const { reject, teams } = includes;
  const parsed = schema.safeParse(includes.data);
  reject(flawsOf(parsed.error));
  const settings: Settings = { ...(parsed.data as Settings), teams };
  reject(teamFlaws(settings));
  // Here, so that no command can send a request before its `.env` has been heeded.
  useProxies(env);
  return { settings, directory: dirname(resolve(file)), env, secrets, reject };
}
