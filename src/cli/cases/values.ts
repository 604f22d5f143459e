import { decimalOf } from "../../core/decimal.ts";
import { isObject, type Json } from "../../core/json.ts";

/** Whether a value has all that a case wrote of it. An object may have more keys, and 20 is the same as "20.00". */
export function holdsPart(value: Json | undefined, part: Json | undefined): boolean {
  if (Array.isArray(part))
    return (
      Array.isArray(value) &&
      value.length === part.length &&
      part.every((item, index) => holdsPart(value[index], item))
    );
  if (isObject(part))
    return isObject(value) && Object.entries(part).every(([key, inner]) => holdsPart(value[key], inner));
  if (typeof part === "number" || typeof value === "number")
    return decimalOf(value)?.eq(decimalOf(part) ?? Number.NaN) ?? false;
  return (value ?? null) === part;
}

/** Whether a text holds some words, whatever their case, spacing and kind of quotes. */
export function holdsWords(text: string, words: string): boolean {
  const plain = (given: string): string =>
    given.toLowerCase().replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').trim();
  return plain(text).includes(plain(words));
}
