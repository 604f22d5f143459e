import { Exact } from "../../core/decimal.ts";

/** A number that stands alone: no part of a word, an id, a date, a time or a version. A currency or a unit may touch it. */
const NUMBER = new RegExp(
  String.raw`(?:(?<![\p{L}\d]|[\p{L}\d][-._]|\d[/:,'’])|(?<=\b(?:usd|eur|gbp|chf|cad|aud|jpy|inr)))` +
    String.raw`(?<sign>[-−][$€£¥₹]?)?(?<digits>\d{1,3}(?:[ '’]\d{3}){1,6}(?:[.,]\d{1,2})?(?!\d)|\d{1,30}(?:[.,]\d{1,30}){0,200})` +
    String.raw`(?: ?(?<scale>k|thousand|million)\b|(?<millions>m)\b|(?:usd|eur|gbp|chf|ms|[shd]|[kmgt]i?b)\b)?(?![\p{L}\d]|_[\p{L}\d]|[-./:,]\d)`,
  "gu",
);
const SCALES: Record<string, number> = { k: 1e3, thousand: 1e3, million: 1e6 };

const WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const NUMBER_WORD = new RegExp(String.raw`\b(?:${WORDS.join("|")})\b`, "g");

/** Every number that a lower-case text can be read to hold, as plain decimals. */
export function numbersIn(text: string): Set<string> {
  const found = new Set<string>();
  for (const { groups = {}, index, 0: whole } of text.matchAll(NUMBER)) {
    const { sign, digits = "", scale = "", millions } = groups;
    const [before, after] = [text.slice(Math.max(0, index - 2), index), text.slice(index + whole.length)];
    const inList = /[[,]$/.test(before) || /^(?:\]|,\S)/.test(after.slice(0, 2));
    // Without a currency, 5m is more likely five minutes.
    const factor = millions && /[$€£¥₹] ?$/.test(before) ? 1e6 : (SCALES[scale] ?? 1);
    for (const reading of readingsOf(digits, inList)) {
      const size = factor === 1 && /^[1-9]\d*$/.test(reading) ? reading : scaled(reading, factor);
      found.add(size);
      if (sign) found.add(`-${size}`);
    }
  }
  for (const [word] of text.matchAll(NUMBER_WORD)) found.add(String(WORDS.indexOf(word)));
  return found;
}

export function scaled(number: string | number, factor = 1): string {
  return new Exact(number).times(factor).toFixed();
}

/** `1.280` has two readings, since countries differ. `12,345` has three in a row of a table. */
export function readingsOf(digits: string, inList = false): string[] {
  if (/^\d+$/.test(digits)) return [digits];
  const isGrouped = /^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/.test(digits);
  const continental = /^(?:[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?|\d+,\d{1,2})$/.test(digits);
  const isSpaced = /[ '’]/.test(digits);
  const isRow = !isSpaced && (inList || !(isGrouped || continental));
  return [
    ...(isSpaced ? [digits.replace(/[ '’]/g, "").replace(",", ".")] : []),
    ...(/^[\d ]+$/.test(digits) ? digits.split(" ").filter((part) => !part.startsWith("0")) : []),
    ...(isGrouped ? [digits.replaceAll(",", "")] : []),
    ...(continental ? [digits.replaceAll(".", "").replace(",", ".")] : []),
    ...(isRow ? digits.split(",") : [digits]).filter((part) => /^\d+(?:\.\d+)?$/.test(part)),
  ];
}
