import { Problem } from "./errors.ts";
import { fitsDouble, isLongInteger, parseExact } from "./exact-json.ts";
import { tryParseJson, type Json, type JsonObject } from "./json.ts";
import { branchesOf, typeOf, typesOf } from "./schema.ts";
import { clip, listed } from "./words.ts";

export const NUMERAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

const BOOLEANS = new Map([
  ...["true", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "no", "off"].map((word) => [word, false] as const),
]);

/**
 * Gives text that a person typed the type that its schema asks for.
 * Where the schema admits text as well as other types, a `quoted` value stays text.
 */
export function typedValue(root: JsonObject, schema: Json | undefined, text: string, quoted = false): Json {
  const types = typesOf(root, schema);
  const admits = (type: string): boolean => types.size === 0 || types.has(type);
  const word = text
    .trim()
    .toLowerCase()
    .replace(/^\u2212/, "-");
  if (quoted && admits("string")) return choiceFor(root, schema, text);

  if ((admits("number") || admits("integer")) && NUMERAL.test(word)) {
    const large = Math.abs(Number(word)) > Number.MAX_SAFE_INTEGER;
    const exact = !large && fitsDouble(word);
    if (exact && (!admits("string") || String(Number(word)) === word)) return Number(word);
    // It is kept as text, and reaches the server as a number.
    if (types.has("integer") && isLongInteger(word)) return word;
    if (!admits("string"))
      throw new Problem(
        "inexact_number",
        `${text} is too ${large ? "large" : "long"} to send exactly as a number`,
      );
  }
  const truth = BOOLEANS.get(word);
  if (truth !== undefined && admits("boolean") && (!admits("string") || word === String(truth))) return truth;

  const json = /^(?:[[{]|null$)/.test(word) ? parseJson(text) : undefined;
  if (json !== undefined && admits(typeOf(json))) return json;
  // People leave the quotes out of `[AAPL, NVDA]`.
  const bracketed = types.has("array") ? /^\[([^"'“‘[\]{}]*)\]$/.exec(text.trim())?.[1] : undefined;
  if (admits("string") && bracketed === undefined) return choiceFor(root, schema, text);
  if (bracketed !== undefined || (types.has("array") && !/^[[{]/.test(word))) {
    const items = branchesOf(root, schema).find((branch) => branch.items)?.items;
    const list = (bracketed ?? text).trim().replace(/,$/, "");
    return list === "" ? [] : list.split(",").map((item) => typedValue(root, items, item.trim()));
  }
  const wanted = [...types].map((type) => (type === "object" || type === "array" ? `a JSON ${type}` : type));
  throw new Problem("wrong_type", `expected ${listed(wanted, "or")}, but got “${clip(text, 60)}”`);
}

/** Phones capitalise words, so a choice from a fixed list is found in any case. */
function choiceFor(root: JsonObject, schema: Json | undefined, text: string): Json {
  const choices = branchesOf(root, schema).flatMap((branch) => branch.enum ?? []);
  if (choices.includes(text)) return text;
  return (
    choices.find((choice) => typeof choice === "string" && choice.toLowerCase() === text.toLowerCase()) ??
    text
  );
}

/** Curled quotes are straightened only if the text is not JSON as it stands. */
function parseJson(text: string): Json | undefined {
  const json = tryParseJson(text, parseExact);
  return json === undefined ? tryParseJson(text.replace(/[“”„]/g, '"'), parseExact) : json;
}
