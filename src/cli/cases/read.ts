import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { isSeq } from "yaml";
import { ConfigFile } from "../../app/config/config-file.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { Secrets } from "../../core/secrets.ts";
import { didYouMean } from "../../core/words.ts";
import type { Flaw } from "../../engine/rules/check-arguments.ts";
import { flawsOf } from "../../features/feature-config.ts";
import { besideConfig } from "../saved-tools.ts";
import { KINDS, type Case } from "./schema.ts";

const MOST_BYTES = 20_000_000;

/** A case, and where it is written. */
export interface Written<Given extends Case = Case> {
  given: Given;
  file: string;
  /** The line of one of its keys, or of the case itself. */
  lineOf: (path?: Flaw["path"]) => number;
}

/** The files that are named, or else each `*.test.yml` beside the config and under its `tests/`. */
export function findTestFiles(named: string[], config: string): string[] {
  const within = (folder: string, recursive: boolean): string[] =>
    (existsSync(folder) ? readdirSync(folder, { recursive, encoding: "utf8" }) : [])
      .filter((name) => /\.test\.ya?ml$/i.test(name) && !name.includes("node_modules"))
      .map((name) => join(folder, name))
      .sort();
  const expand = (path: string): string[] =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? within(path, true) : [normalize(path)];
  const lists =
    named.length > 0
      ? named.map(expand)
      : [[...within(dirname(config), false), ...within(join(dirname(config), "tests"), true)]];
  const empty = lists.findIndex(({ length }) => length === 0);
  if (empty < 0) return [...new Set(lists.flat())];
  throw new Problem(
    "no_tests",
    named[empty]
      ? `There is no *.test.yml in ${named[empty]}.`
      : `There are no tests. Write some in ${besideConfig(config, "test.yml")}, or name a file.`,
  );
}

/** Throws an error that gives the file and line of each flaw, if there are any. */
export function rejectFlaws<Place extends Pick<Written, "file" | "lineOf">>(
  cases: Place[],
  flawsIn: (written: Place) => Flaw[],
): void {
  const lines = cases.flatMap((written) =>
    flawsIn(written).map(({ path, message }) => {
      const keys = path.filter((step) => typeof step === "string").join(".");
      return `${written.file}:${written.lineOf(path)}: ${keys && `${keys}: `}${message}`;
    }),
  );
  if (lines.length > 0) throw new Problem("bad_test", lines.join("\n"));
}

export function readCases(file: string): Written[] {
  const { size } = statSync(file, { throwIfNoEntry: false }) ?? {};
  if (size === undefined) throw new Problem("no_tests", `There is no ${file}.`);
  const fail = (message: string): never => {
    throw new Problem("bad_test", `${file}:1: ${message}`);
  };
  if (size > MOST_BYTES) fail(`It is over ${MOST_BYTES / 1e6} MB. Split it.`);
  // It is read like a config, but `${NAME}` stays as it is: a saved thread may hold such text.
  const source = new ConfigFile(file, new Secrets());
  const { document } = source;
  const { contents } = document;
  if (!isSeq(contents) || contents.items.length === 0)
    return fail("Write a list of cases, each starting with a dash.");
  let values: unknown[] = [];
  try {
    // Many cases may share one anchor.
    values = document.toJS({ maxAliasCount: 100 * contents.items.length }) as unknown[];
  } catch (error) {
    fail(`${messageOf(error)}. Put quotes around a pattern that starts with *.`);
  }
  const parsed = contents.items.map((_node, index) => ({
    ...parseCase(values[index]),
    file,
    lineOf: (path: Flaw["path"] = []) => source.lineOf([index, ...path]),
  }));
  rejectFlaws(parsed, ({ flaws }) => flaws);
  return parsed as Written[];
}

function parseCase(value: unknown): { given?: Case; flaws: Flaw[] } {
  const keys = isObject(value) ? Object.keys(value) : [];
  const [kind, ...others] = Object.entries(KINDS).filter(([key]) => keys.includes(key));
  if (!kind || others.length > 0) {
    const hint = kind ? "" : didYouMean(keys[0] ?? "-", Object.keys(KINDS));
    return { flaws: [{ path: [], message: `Give the case exactly one of: call, say, alert.${hint}` }] };
  }
  const { data, error } = kind[1].safeParse(value);
  return { given: data, flaws: flawsOf(error) };
}
