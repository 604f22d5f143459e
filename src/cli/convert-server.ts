import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { learnSecret } from "../app/config/variables.ts";
import { savedText } from "../core/saved-text.ts";
import { Secrets } from "../core/secrets.ts";
import type { DotEnv } from "./dot-env.ts";
import type { ForeignServer } from "./read-mcp-file.ts";

const REFERENCE = /\$\{([^}]+)\}/g;
const PLAIN_HEADERS = /^(?:accept|content-type|user-agent)$/i;

/** Keys are long runs of letters and digits, which names and paths seldom are. */
const KEY_LIKE =
  /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/i;

export interface Importing {
  /** The toolset's name. */
  name: string;
  /** What `${workspaceFolder}` stands for. */
  workspace: string;
  dotEnv: DotEnv;
}

/**
 * An editor's server as a toolset's keys. No name tells for sure what is secret, so the value of every variable
 * and header goes to .env, and with them each argument or URL that looks as if it holds a credential.
 */
export function convertServer(server: ForeignServer, { name, workspace, dotEnv }: Importing): object {
  const moved = (key: string, value: string): string =>
    `\${${dotEnv.add(variableName(`${name}_${key}`), value)}}`;
  const places = new Map([
    ["workspaceFolder", workspace],
    ["workspaceFolderBasename", basename(workspace)],
    ["userHome", homedir()],
    ["pathSeparator", sep],
    ["/", sep],
  ]);
  const placed = (value: string): string =>
    value.replace(REFERENCE, (whole, key: string) => places.get(key) ?? whole);
  const env: Record<string, string> = {};

  function reference(inner: string): string {
    const [, kind, key = ""] = /^(?:(env|input):)?(.*)$/s.exec(inner) ?? [];
    // Some servers fill in their own variables, as `mcp-remote` does in its `--header`.
    if (!kind && Object.hasOwn(env, key)) return env[key] ?? "";
    const variable = kind === "input" ? variableName(key) : key;
    if (/^\w+$/.test(variable)) dotEnv.reserve(variable);
    return `\${${variable}}`;
  }

  /** Text beside a variable, such as "Bearer", moves to .env only if it looks like a secret itself. */
  function convert(key: string, value: string, secret: boolean): string {
    const pieces = placed(value).split(REFERENCE);
    const hides = (piece: string): boolean =>
      piece !== "" && (pieces.length === 1 ? secret : looksSecret("", piece));
    return pieces
      .map((piece, index) => (index % 2 ? reference(piece) : hides(piece) ? moved(key, piece) : piece))
      .join("");
  }

  const { command, args, cwd, envFile, url, headers } = server;
  if (url !== undefined) {
    const converted = Object.entries(headers ?? {}).map(([key, value]) => [
      key,
      convert(key, value, !PLAIN_HEADERS.test(key)),
    ]);
    return {
      url: convert("URL_SECRET", url, looksSecret("", url)),
      headers: headers && Object.fromEntries(converted),
    };
  }
  const fromFile = envFile ? parseEnv(savedText(readFileSync(resolve(workspace, placed(envFile))))) : {};
  for (const [key, value] of Object.entries({ ...fromFile, ...server.env }))
    if (typeof value === "string") env[key] = convert(key, value, true);

  // Cursor allows a whole command line here.
  const [program = "", ...words] =
    args || /[/\\]/.test(command?.split(" ")[0] ?? "")
      ? [command, ...(args ?? [])]
      : (command ?? "").trim().split(/\s+/);
  return {
    command: convert("COMMAND", program, false),
    args:
      words.length > 0
        ? words.map((word = "", index) => convert("SECRET", word, looksSecret(words[index - 1] ?? "", word)))
        : undefined,
    cwd: cwd && convert("CWD", cwd, false),
    env: Object.keys(env).length > 0 ? env : undefined,
  };
}

/** `before` is the argument before it, which may be an option such as `--token`. */
function looksSecret(before: string, value: string): boolean {
  const secrets = new Secrets();
  if (before.startsWith("-") && !value.startsWith("-")) learnSecret(secrets, before, value);
  for (const [, key = "", given = ""] of value.matchAll(
    /([\w-]{1,100})\\?"?[=:](?!\/\/)(?=\s*([^&]{1,200}))/g,
  ))
    learnSecret(secrets, key, given.trim().replace(/^(?:bearer|basic)$/i, ""));
  return secrets.maskSecretsAndTokens(value) !== value || KEY_LIKE.test(value);
}

function variableName(text: string): string {
  return text.toUpperCase().replace(/[^A-Z\d]+/g, "_");
}
