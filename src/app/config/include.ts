import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { isMap, type Document, type Pair } from "yaml";
import { z } from "zod";
import type { Environment } from "../../core/environment.ts";
import { isObject } from "../../core/json.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Path } from "../../core/yaml-file.ts";
import { flawsOf, type Reject } from "../../features/feature-config.ts";
import { ConfigFile, fail } from "./config-file.ts";
import { include, type Team } from "./schema.ts";

const byName = z.record(z.string(), z.unknown(), "Write each name with its settings.").nullish();

/** The entries are checked with the whole config, once they are part of it. */
const keys = {
  agents: byName,
  rules: z.array(z.unknown(), "Write a list of rules, each starting with a dash.").nullish(),
  services: byName,
  schedules: byName,
  totals: byName,
};
const teamFile = z.strictObject(keys, {
  error: `An included file can have only: ${Object.keys(keys).join(", ")}. The rest belongs in the main file.`,
});

interface Options {
  env: Environment;
  secrets: Secrets;
  /** The toolset that takes the included services. */
  ops?: string;
  /** For a command that needs only one toolset. */
  onlyServices: boolean;
  amend?: (document: Document) => void;
}

/** The first toolset that is some bundled server, with its name as the key. */
export function builtinIn(document: Document, server: string): Pair | undefined {
  const toolsets = document.get("toolsets");
  return (isMap(toolsets) ? toolsets.items : []).find(
    ({ value }) => isMap(value) && String(value.get("builtin")).trim().toLowerCase() === server,
  );
}

/** The main file's values with those of the files that it includes. It knows which file each came from. */
export class Includes {
  readonly data: unknown;
  readonly teams: Team[] = [];
  readonly #main: ConfigFile;
  readonly #options: Options;
  /** Each included entry: where it is in the whole, and in its own file. */
  readonly #entries: { at: Path; file: ConfigFile; path: Path }[] = [];

  constructor(main: ConfigFile, options: Options) {
    this.#main = main;
    this.#options = options;
    this.data = main.read(options.env);
    const { data: patterns = [], error } = include.safeParse(isObject(this.data) ? this.data.include : []);
    this.reject(flawsOf(error, ["include"]));
    const names = patterns.flatMap((pattern, index) => {
      const found = filesMatching(pattern, dirname(main.name)).filter(
        (name) => resolve(name) !== resolve(main.name),
      );
      // A misspelt pattern would otherwise drop a team's rules without a word.
      if (found.length === 0)
        this.reject([{ path: ["include", index], message: `No file matches ${pattern}.` }]);
      return found;
    });
    for (const name of new Set(names)) this.#add(new ConfigFile(name, options.secrets));
  }

  readonly reject: Reject = (flaws) =>
    fail(
      this.#options.secrets,
      flaws.map(({ path, message, also }) => {
        const [here, there] = [this.#locate(path), also && this.#locate(also)];
        const other = there && there.file !== here.file ? ` See ${there.file.placeOf(there.path)}.` : "";
        return here.file.describe({ path: here.path, message: message + other });
      }),
    );

  #locate(path: Path): { file: ConfigFile; path: Path } {
    const entry = this.#entries.find(({ at }) => at.every((step, index) => step === path[index]));
    return entry
      ? { file: entry.file, path: [...entry.path, ...path.slice(entry.at.length)] }
      : { file: this.#main, path };
  }

  #add(file: ConfigFile): void {
    const { env, ops = "", onlyServices, amend } = this.#options;
    amend?.(file.document);
    if (onlyServices) {
      const services =
        this.#main.document.hasIn(["toolsets", ops]) &&
        isMap(file.document.contents) &&
        file.document.get("services", true);
      if (!services) return;
      file.document.contents = file.document.createNode({ services });
    }
    const { data = {}, error } = teamFile.safeParse(file.read(env, { included: true }));
    file.reject(flawsOf(error));
    if (data.services && !ops)
      file.reject([
        { path: ["services"], message: "The main file has no toolset with `builtin: ops` to take these." },
      ]);

    const merge = (key: Exclude<keyof typeof keys, "rules">, at: Path = [key]): string[] =>
      Object.entries(data[key] ?? {}).map(([name, value]) => {
        const all = this.#containerAt(at, {});
        if (Object.hasOwn(all, name)) {
          const other = this.#locate([...at, name]);
          const message = `This name is taken, at ${other.file.placeOf(other.path)}. Rename or remove one of them.`;
          file.reject([{ path: [key, name], message }]);
        }
        Object.defineProperty(all, name, { value, enumerable: true });
        this.#entries.push({ at: [...at, name], file, path: [key, name] });
        return name;
      });
    this.teams.push({
      file: relative(dirname(this.#main.name), file.name),
      agents: merge("agents"),
      schedules: merge("schedules"),
      totals: merge("totals"),
      services: { toolset: ops, names: merge("services", ["toolsets", ops, "settings", "services"]) },
      rules: (data.rules ?? []).map((rule, nth) => {
        const index = this.#containerAt<unknown[]>(["rules"], []).push(rule) - 1;
        this.#entries.push({ at: ["rules", index], file, path: ["rules", nth] });
        return index;
      }),
    });
  }

  /** Makes what the main file leaves out. Each step is copied, since YAML's aliases share their values. */
  #containerAt<Container extends object>(path: Path, empty: Container): Container {
    let parent = this.data as Record<string, unknown>;
    for (const [index, step] of path.entries()) {
      const blank = index === path.length - 1 ? empty : {};
      const child = parent[step] ?? blank;
      const message = `Write ${Array.isArray(blank) ? "a list" : "keys and values"} here.`;
      if (typeof child !== "object" || Array.isArray(child) !== Array.isArray(blank))
        this.reject([{ path: path.slice(0, index + 1), message }]);
      parent = parent[step] = Object.assign(blank as Record<string, unknown>, child);
    }
    return parent as Container;
  }
}

/** In the order of their names. */
function filesMatching(pattern: string, directory: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const start = isAbsolute(base) ? base : join(directory, base);
  if (!existsSync(start)) return [];
  if (!glob) return [start];
  const matches = picomatch(glob);
  return readdirSync(start, { encoding: "utf8", recursive: /\/|\*\*/.test(glob) })
    .filter((name) => matches(name))
    .map((name) => join(start, name))
    .filter((name) => !statSync(name, { throwIfNoEntry: false })?.isDirectory())
    .sort();
}
