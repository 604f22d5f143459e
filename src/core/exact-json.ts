import type { Json } from "./json.ts";

/** A double keeps any 15 digits. */
const LONG_NUMERAL = /\d[\d.]{15}/;

/** A whole number that is too long for a double, as text. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Whether a numeral keeps its digits as a double. Long integers all count as changed, so that ids have one type. */
export function fitsDouble(numeral: string): boolean {
  if (!LONG_NUMERAL.test(numeral)) return true;
  return !isLongInteger(numeral) && digitsOf(numeral) === digitsOf(String(Number(numeral)));
}

function digitsOf(numeral: string): string | undefined {
  return /[1-9](?:\d*[1-9])?/.exec(numeral.replace(/e.*|\./gi, ""))?.[0];
}

/** JSON text in which each number that a double would change has become a string. */
export function quoteLongNumbers(json: string): string {
  if (!LONG_NUMERAL.test(json)) return json;
  let inString = false;
  // A pattern for a whole string would overflow the stack on a long one.
  return json.replace(/\\.|"|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi, (token) => {
    if (token === '"') inString = !inString;
    return inString || fitsDouble(token) ? token : `"${token}"`;
  });
}

/** Like `JSON.parse`, but a number that a double would change is kept as text. */
export function parseExact(json: string): Json {
  return JSON.parse(quoteLongNumbers(json)) as Json;
}
