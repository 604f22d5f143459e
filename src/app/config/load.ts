import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import {
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  Scalar,
  visit,
  type Document,
} from "yaml";
import { messageOf, Problem } from "../../core/errors.ts";
import { Secrets } from "../../core/secrets.ts";
import type { Flaw } from "../../engine/index.ts";
import { flawsOf, type Reject } from "../../features/feature-config.ts";
import { plainLayout, readEnvironment, withoutCurledQuotes } from "../environment.ts";
import type { Environment } from "../../core/environment.ts";
import { useProxies } from "../../network/http-client.ts";
import { schema, type Settings } from "./schema.ts";
import { learnSecret, substitute } from "./variables.ts";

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

/** `narrow` can cut the file down to the part that a command needs, before anything in it is checked. */
export function loadConfig(
  file: string,
  env: Environment = readEnvironment(dirname(resolve(file))),
  narrow?: (document: Document) => void,
): Config {
  const lines = new LineCounter();
  const document = parseDocument(readConfig(file), { lineCounter: lines, prettyErrors: false, merge: true });
  const secrets = new Secrets();
  const fail = (problems: { offset: number; message: string }[]): void => {
    if (problems.length === 0) return;
    const messages = problems.map(
      ({ offset, message }) => `${file}:${lines.linePos(offset).line}: ${message}`,
    );
    throw new Problem("bad_config", secrets.maskSecretsAndTokens([...new Set(messages)].join("\n")));
  };
  const reject = (flaws: Flaw[]): void =>
    fail(
      flaws.map(({ path, message }) => ({
        offset: offsetOf(document, path),
        message: path.length > 0 ? `${pathName(path)}: ${message}` : message,
      })),
    );

  fail(
    document.errors.slice(0, 1).map(({ pos: [offset], message, code }) => ({
      offset,
      message: `${message}. ${YAML_FIXES[code] ?? QUOTE_FIX}`,
    })),
  );
  narrow?.(document);
  for (const name of OWN_SECRETS) learnSecret(secrets, name, env[name] ?? "");
  fail(fillIn(document, env, secrets));

  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (error) {
    fail([{ offset: 0, message: `${messageOf(error)}. ${QUOTE_FIX}` }]);
  }
  const parsed = schema.safeParse(data);
  reject(flawsOf(parsed.error));
  // Here, so that no command can send a request before its `.env` has been heeded.
  useProxies(env);
  return { settings: parsed.data as Settings, directory: dirname(resolve(file)), env, secrets, reject };
}

const QUOTE_FIX =
  'Check the indentation, and put quotes around a value that starts with @, #, * or ${, as in "@sre".';
const YAML_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Remove or rename one of them.",
};

function readConfig(file: string): string {
  try {
    return plainLayout(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new Problem(
      "no_config",
      missing
        ? `There is no ${file}. Run \`countersign init\`, or pass --config.`
        : `Cannot read ${file} as UTF-8 text: ${messageOf(error)}`,
    );
  }
}

/** Substitutes variables in the parsed values, so that what a variable holds can never change the file's structure. */
function fillIn(
  document: Document,
  env: Environment,
  secrets: Secrets,
): { offset: number; message: string }[] {
  const problems: { offset: number; message: string }[] = [];
  visit(document, {
    Scalar(role, node, ancestors) {
      if (typeof node.value !== "string") return;
      const written = node.type === Scalar.PLAIN ? withoutCurledQuotes(node.value) : node.value;
      if (role === "key") return void (node.value = written);
      const keys = ancestors.flatMap((each) =>
        isPair(each) && isScalar(each.key) ? [String(each.key.value)] : [],
      );
      const inHeaders = keys.includes("headers");
      const { text, unset } = substitute(written, env, (name, value) =>
        learnSecret(secrets, inHeaders ? "secret" : name, value),
      );
      node.value = text;
      // A rule's conditions are named after a tool's arguments, and hold no credentials.
      if (keys[0] !== "rules") learnSecret(secrets, keys.at(-1) ?? "", text);
      const offset = node.range?.[0] ?? 0;
      problems.push(
        ...unset.map((name) => ({
          offset,
          message: `${name} is not set. Set it in the environment or in .env, or write \${${name}:-default}.`,
        })),
      );
    },
  });
  return problems;
}

/** Where a path leads in the file, or as far as it goes. */
function offsetOf(document: Document, path: Flaw["path"]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

function pathName(path: Flaw["path"]): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step + 1}]` : `${index > 0 ? "." : ""}${step}`))
    .join("");
}
