import { readFileSync } from "node:fs";
import { isPair, isScalar, visit } from "yaml";
import type { Environment } from "../../core/environment.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { savedText } from "../../core/saved-text.ts";
import { Secrets } from "../../core/secrets.ts";
import { YamlFile, type Path } from "../../core/yaml-file.ts";
import type { Flaw } from "../../engine/index.ts";
import { learnSecret, substitute } from "./variables.ts";

/** One YAML file of the config. */
export class ConfigFile extends YamlFile {
  readonly #secrets: Secrets;

  constructor(name: string, secrets: Secrets) {
    super(name, readConfig(name));
    this.#secrets = secrets;
    const [error] = this.document.errors;
    if (error)
      fail(secrets, [
        `${this.placeAt(error.pos[0])}: ${error.message}. ${YAML_FIXES[error.code] ?? QUOTE_FIX}`,
      ]);
  }

  describe({ path, message }: Flaw): string {
    return `${this.placeOf(path)}: ${path.length > 0 ? `${pathName(path)}: ` : ""}${message}`;
  }

  reject(flaws: Flaw[]): void {
    fail(
      this.#secrets,
      flaws.map((flaw) => this.describe(flaw)),
    );
  }

  /**
   * The file's values. Variables are substituted after parsing, so that what one holds can never change the structure.
   * An included file can neither read a secret nor declare one, whose mask would hide words on other teams' cards.
   */
  read(env: Environment, { included = false } = {}): unknown {
    const problems: string[] = [];
    const secrets = included ? new Secrets() : this.#secrets;
    visit(this.document, {
      Scalar: (role, node, ancestors) => {
        if (typeof node.value !== "string" || role === "key") return;
        const keys = ancestors.flatMap((each) =>
          isPair(each) && isScalar(each.key) ? [String(each.key.value)] : [],
        );
        const refuse = (message: string): number =>
          problems.push(`${this.placeAt(node.range?.[0] ?? 0)}: ${message}`);
        const { text, unset } = substitute(node.value, env, (name, value) => {
          learnSecret(secrets, keys.includes("headers") ? "secret" : name, value);
          if (
            included &&
            [secrets, this.#secrets].some((known) => known.maskConfiguredSecrets(value) !== value)
          )
            refuse(`${name} holds a secret, which only the main file can use.`);
        });
        node.value = text;
        // A rule's conditions are named after a tool's arguments, and hold no credentials.
        if (!included && keys[0] !== "rules") learnSecret(secrets, keys.at(-1) ?? "", text);
        for (const name of unset)
          refuse(`${name} is not set. Set it in the environment or in .env, or write \${${name}:-default}.`);
      },
    });
    fail(this.#secrets, problems);
    try {
      return this.document.toJS() ?? {};
    } catch (error) {
      return fail(this.#secrets, [`${this.placeAt(0)}: ${messageOf(error)}. ${QUOTE_FIX}`]);
    }
  }
}

/** Throws one error for all of some messages, if there are any. */
export function fail(secrets: Secrets, messages: string[]): void {
  if (messages.length > 0)
    throw new Problem("bad_config", secrets.maskSecretsAndTokens([...new Set(messages)].join("\n")));
}

const QUOTE_FIX =
  'Check the indentation, and put quotes around a value that starts with @, #, * or ${, as in "@sre".';
const YAML_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Remove or rename one of them.",
};

export function readConfig(file: string): string {
  try {
    return savedText(readFileSync(file));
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

function pathName(path: Path): string {
  return path
    .map((step, index) => (typeof step === "number" ? `[${step + 1}]` : `${index > 0 ? "." : ""}${step}`))
    .join("");
}
