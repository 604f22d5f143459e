import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, visit } from "yaml";
import { plainLayout, withoutCurledQuotes } from "../../app/environment.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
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
  const lines = new LineCounter();
  const document = parseDocument(readText(file), { lineCounter: lines, prettyErrors: false, merge: true });
  const fail = (offset: number, message: string): never => {
    throw new Problem("bad_test", `${file}:${lines.linePos(offset).line}: ${message}`);
  };
  const quote =
    'Indent with spaces, and put quotes around a value that starts with @, # or *, or holds ": ".';
  for (const { pos, message } of document.errors) fail(pos[0], `${message}. ${quote}`);
  const { contents } = document;
  if (!isSeq(contents) || contents.items.length === 0)
    return fail(0, "Write a list of cases, each starting with a dash.");
  visit(contents, {
    Scalar(_role, node) {
      if (node.type === Scalar.PLAIN && typeof node.value === "string")
        node.value = withoutCurledQuotes(node.value);
    },
  });
  let values: unknown[] = [];
  try {
    // Many cases may share one anchor.
    values = document.toJS({ maxAliasCount: 100 * contents.items.length }) as unknown[];
  } catch (error) {
    fail(0, `${messageOf(error)}. ${quote}`);
  }
  const parsed = contents.items.map((node, index) => ({
    ...parseCase(values[index]),
    file,
    lineOf: (path: Flaw["path"] = []) => lines.linePos(offsetIn(node, path)).line,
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

function readText(file: string): string {
  try {
    if (statSync(file).size > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES / 1e6} MB, so split it`);
    return plainLayout(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new Problem(
      "no_tests",
      missing ? `There is no ${file}.` : `Cannot read ${file} as UTF-8 text: ${messageOf(error)}`,
    );
  }
}

function offsetIn(node: unknown, [step, ...rest]: Flaw["path"], offset = 0): number {
  const here = offset || (isNode(node) ? (node.range?.[0] ?? 0) : 0);
  if (isSeq(node) && typeof step === "number" && node.items[step]) return offsetIn(node.items[step], rest);
  const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && isNode(pair.key) ? offsetIn(pair.value, rest, pair.key.range?.[0]) : here;
}
