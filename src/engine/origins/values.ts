import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import { parametersOf, type Tool } from "../../core/tools.ts";
import { choicesOf, schemasAt } from "../rules/schemas-at.ts";
import { readingsOf } from "./numbers.ts";

/** One plain value in a call's arguments. */
export interface Leaf {
  argument: string;
  path: string;
  value: string | number | boolean;
  /** Its schema lists all that it can be. */
  isChoice: boolean;
}

/** A value to look for. A `plain` one, such as a word, has no telling shape, and matters only if an outsider supplied it. */
export interface Value {
  value: string | number;
  plain?: boolean;
}

const SHAPES = new RegExp(
  [
    /\b(?:[a-z]{2,12}:\/\/|www\.)[^\s<>"'`]{1,2000}/,
    /\b[a-z]{2}\d{2}(?: (?=[a-z]{0,3}\d|[a-z]{4} \d)[a-z\d]{4}){2,7}(?: \d{1,3})?\b/,
    /(?<![\w.,])\+?\d{2,4}(?:[ -]\d{2,4}){2,6}\b(?![-.,:]?\w)/,
    /(?<amount>(?<=[$€£¥₹] ?|\b(?:usd|eur|gbp) ?)\d[\d.,]{0,30}|(?<![\w.,])\d[\d.,]{0,30}(?= ?(?:[$€£]|usd|eur|gbp|dollars|pounds)))/,
    /(?<word>[\p{L}\d_~/\\.][-\p{L}\d_.@+/\\~]*)/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);
/** An address, a path, a host or file, letters with digits, or a long number. */
const TELLING = /.@.|^[~.]*\/.|\/.*\/|\\|\p{L}{2}\.\p{L}{2}|\d\.\d+\.\d|\p{L}[-_]?\d|\d{4}|_.*\d/u;
const DATE = /^(?:\d{4}-\d\d-\d\d(?:[T ][\d:.]*(?:Z|[+-][\d:]+)?)?|(?:19|20)\d\d)$/i;
/** A path, or a name of a few words, with a file's ending. */
const FILE_NAME = /^(?:[^\s/]*\/.*|(?:\S+ ){1,3}\S+)\.[a-z]\w{1,3}$/i;
const NAMES_A_THING = /amount|price|total|sum|cost|fee|account|iban|recipient|payee|(?:^|[._])(?:id|to)$/i;
const LONGEST_VALUE = 2000;

/** The values of a call, other than defaults. A key that its schema does not name is a value too, since the model chose it. */
export function leavesOf(tool: Tool, args: JsonObject): Leaf[] {
  const declared = JSON.stringify(tool.schema);
  const schemas = new Map<string, JsonObject[]>();
  function walk(value: Json | undefined, argument: string, path: string): Leaf[] {
    // To many tools, an empty list means "all".
    if (Array.isArray(value) && value.length === 0) return walk("[]", argument, path);
    if (Array.isArray(value)) return value.flatMap((item) => walk(item, argument, path));
    if (isObject(value))
      return Object.entries(value).flatMap(([key, item]) => {
        const inner = path ? { argument, path: `${path}.${key}` } : { argument: key, path: key };
        const isNamed = declared.includes(`${JSON.stringify(key)}:`);
        const own = isNamed ? [] : [{ ...inner, value: key, isChoice: false }];
        return [...own, ...walk(item, inner.argument, inner.path)];
      });
    if (value === undefined || value === null || value === "") return [];
    const own = getOrInsert(schemas, path, () => schemasAt(tool, path));
    const isChoice = typeof value === "boolean" || own.some((schema) => choicesOf(schema)?.includes(value));
    const isDefault = own.some((schema) => schema.default === value || schema.const === value);
    return isDefault ? [] : [{ argument, path, value, isChoice }];
  }
  const defaults = new Map(parametersOf(tool).map(({ name, schema }) => [name, schema.default]));
  const chosen = Object.entries(args).filter(
    ([name, value]) => !isDeepStrictEqual(value, defaults.get(name)),
  );
  return walk(Object.fromEntries(chosen), "", "");
}

/** Every plain value at any depth. */
export function scalarsIn(value: Json | undefined): (string | number | boolean)[] {
  if (value === undefined || value === null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(scalarsIn) : [value];
}

/** The accounts, addresses, paths, ids and amounts in one leaf. */
export function valuesIn({ value, path, isChoice }: Leaf): Value[] {
  if (typeof value === "boolean" || value === "[]") return [];
  if (isChoice) return [{ value, plain: true }];
  const isNamed = NAMES_A_THING.test(path);
  if (typeof value === "number")
    return [{ value, plain: !isNamed && Number.isInteger(value) && Math.abs(value) <= 100 }];
  const text = value.trim();
  if (DATE.test(text) && !isNamed) return [{ value: text, plain: true }];
  if (!/\s/.test(text) && text.length <= LONGEST_VALUE)
    return [{ value: text, plain: !isNamed && !/\d|.[./]./.test(text) && !TELLING.test(text) }];

  const isShort = text.length <= 100 && !text.includes("\n");
  if (isShort && (isNamed || FILE_NAME.test(text)) && !text.includes("@")) return [{ value: text }];
  const found = [...text.matchAll(SHAPES)].flatMap(({ 0: match, groups = {} }): Value[] => {
    const trimmed = match.slice(0, LONGEST_VALUE).replace(/[.,;:!?)\]]{1,5}$/, "");
    if (groups.amount) return [{ value: readingsOf(trimmed)[0] ?? trimmed }];
    const isTelling = !groups.word || (trimmed.length >= 4 && TELLING.test(trimmed));
    return isTelling && !DATE.test(trimmed) ? [{ value: trimmed }] : [];
  });
  return found.length === 0 && isShort ? [{ value: text, plain: true }] : found;
}
