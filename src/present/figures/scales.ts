const ENGLISH: [number, string[]][] = [
  [1e3, ["k", "thousand"]],
  [1e6, ["m", "mm", "mn", "mln", "mil", "million"]],
  [1e9, ["b", "bn", "bln", "billion"]],
  [1e12, ["t", "tn", "trn", "trillion"]],
];
export const SCALES: Record<string, number> = Object.fromEntries(
  ENGLISH.flatMap(([scale, words]) => words.map((word) => [word, scale])),
);

const LOCALES = "de fr es pt pt-PT it nl pl sv da nb fi cs tr ru uk id ja zh zh-TW ko hi en-IN".split(" ");

let foreign: Map<string, number> | undefined;

/** Other languages' scale words, in lower case and without a full stop. They are made on first use, which takes a while. */
export function foreignScales(): Map<string, number> {
  if (foreign) return foreign;
  foreign = new Map([
    ["lakh", 1e5],
    ["crore", 1e7],
  ]);
  for (const locale of LOCALES)
    for (const compactDisplay of ["long", "short"] as const) {
      const format = new Intl.NumberFormat(locale, {
        notation: "compact",
        compactDisplay,
        useGrouping: false,
      });
      for (const value of [3, 4, 5, 6, 7, 8, 9, 12].flatMap((power) =>
        [1, 1.5, 2, 5].map((times) => times * 10 ** power),
      )) {
        const parts = format.formatToParts(value);
        const text = (...types: string[]): string[] =>
          parts.filter(({ type }) => types.includes(type)).map((part) => part.value);
        const word = text("compact").join(" ").toLowerCase().replace(/\s/g, " ").replace(/\.$/, "");
        const scale = 10 ** Math.round(Math.log10(value / Number(text("integer", "fraction").join("."))));
        // A Latin letter or two would be found in too much else.
        if (word && Number.isFinite(scale) && !/^[a-z]{1,2}$/.test(word) && !foreign.has(word))
          foreign.set(word, scale);
      }
    }
  return foreign.set("md", 1e9).set("mds", 1e9).set("bi", 1e9);
}

const DECIMAL_COMMA =
  /(?<![\d,.])\d{1,3}(?:[. \u00a0\u202f]\d{3})*,\d{1,2}(?![\d,]|\.\d)|\d\.\d{3}\.\d{3}(?!\.?\d)/;
const DECIMAL_POINT = /(?<![\d.,])\d+(?:,\d{3})*\.\d{1,2}(?!\d|\.\d)|\d,\d{3},\d{3}/;
const COMMA_LANGUAGE =
  /\b(?:und|der|von|betrug|lag|los|las|del|fue|fueron|les|des|une|ont|dont|était|foi|het|della|millones|Millionen|Mio|milhões|milioni|miljoen)\b/;

/** Whether a text writes 1.234,5 for 1,234.5. */
export const usesDecimalComma = (text: string): boolean =>
  !DECIMAL_POINT.test(text) && (DECIMAL_COMMA.test(text) || COMMA_LANGUAGE.test(text));

/** Whether a text may be in another language than English. */
export const mayBeForeign = (text: string): boolean =>
  usesDecimalComma(text) ||
  COMMA_LANGUAGE.test(text) ||
  /\d\s?(?:[^\P{L}\p{sc=Latin}]|lakh|crore|mil[jl]?[ijao]|mrd|mld|mdd)(?!on\b|ons\b)/iu.test(text);
