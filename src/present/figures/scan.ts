import { foreignScales, mayBeForeign, SCALES, usesDecimalComma } from "./scales.ts";

/** A number as someone wrote it. */
export interface Written {
  text: string;
  start: number;
  end: number;
  /** `plain` has no sign of what it measures, `count` only a scale or a multiple. */
  kind: "money" | "percent" | "count" | "plain";
  /** Its size, scale included and sign left out. A percentage is in percent. */
  size: number;
  /** What its digits alone say: 94.9 in "$94.9B". */
  printed: number;
  sign: -1 | 0 | 1;
  /** What its last digit is worth: 0.1 billion in "$94.9B". */
  step: number;
  /** The same, if its trailing zeros are only padding: 100 billion in "$400B". */
  coarseStep: number;
  /** Whether it names its scale. If not, a heading such as "in millions" may. */
  scaled: boolean;
  /** The ISO codes that its currency sign may stand for. */
  currencies?: readonly string[] | undefined;
  /** False for a whole number with nothing to mark it as an amount, such as "3" or "2025". */
  isFigure: boolean;
  /** Percentage points or basis points, which only a difference has. */
  isPoints: boolean;
  /** Its text is in another language, whose words may say more than is understood here. */
  isForeign: boolean;
}

export const YEAR = /^(?:19|20)\d\d$/;

const CODES = Intl.supportedValuesOf("currency");
/** The signs and words for money, and the currencies that each may stand for. */
const SIGNS = new Map(
  Object.entries({
    "$ dollar cent ¢ dólare ドル": "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP",
    ...{ "us$ us-dollar 美元": "USD", "c$ ca$": "CAD", a$: "AUD", hk$: "HKD", nt$: "TWD", r$: "BRL" },
    ...{ "€ euro": "EUR", "£ pound": "GBP", "¥": "JPY CNY", "yen 円": "JPY", "yuan rmb": "CNY" },
    ...{ "₹ rupee": "INR", "₩": "KRW" },
  }).flatMap(([signs, codes]) => signs.split(" ").map((sign) => [sign, codes.split(" ")])),
);

/** The currencies that a sign or a word such as "$" may stand for. */
export const currenciesOf = (sign: string): readonly string[] | undefined => SIGNS.get(sign);

const SPACE = String.raw`[ \u00a0\u202f]?`;
const CODE = `(?:${CODES.join("|")}|RMB)`;
const SCALE_WORDS = "[Tt]housand|[MmBb]illion|[Tt]rillion|[Mm]il|[MmBb]l?n|[Tt]r?n|MM|BN";
const POINT_DIGITS = String.raw`(?:\d{1,3}(?:[,'’\u00a0\u202f]\d{3})+(?!\d)|\d{1,2}(?:,\d\d)+,\d{3}|\d+)(?:\.\d+)?|\.\d+`;
const COMMA_DIGITS = String.raw`(?:\d{1,3}(?:[. \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:,\d+)?`;

function numberPattern(isForeign: boolean, hasComma: boolean): RegExp {
  const foreign = isForeign ? [...foreignScales().keys()].sort((a, b) => b.length - a.length) : [];
  const words = foreign.map((word) => word.replace(/^./u, (first) => `[${first}${first.toUpperCase()}]`));
  const inForeign = isForeign
    ? String.raw`${SPACE}(?<foreign>${words.join("|")})(?:\.(?= ?[$€A-Z]))?(?!\p{sc=Latin})(?: d[e'’](?= ?[de]))?|`
    : "";
  return new RegExp(
    String.raw`(?<![\p{sc=Latin}\p{N}.]|\d[,:/])` +
      String.raw`(?<before>(?<![%)])[-−–+])?` +
      String.raw`(?:(?<prefix>(?:US|CA?|A|HK|NT|R)?\$|[€£¥₹₩]|${CODE}(?: ?\$)?)${SPACE})?` +
      String.raw`(?<after>[-−+]|(?<=[$€£] ?)\()?` +
      String.raw`(?<digits>${hasComma ? COMMA_DIGITS : POINT_DIGITS})(?!\d|[.:]\d)` +
      String.raw`(?:(?<=\([\d.,]+)(?<closed>\))(?=${SPACE}(?:%|${SCALE_WORDS}|[KMBT]\b)))?` +
      String.raw`(?:${inForeign}(?:[-\u00a0\u202f ]?(?<word>${SCALE_WORDS})s?|${SPACE}(?<letter>[KMBT])(?![&\d]|-(?!a-|plus))|(?<small>mm|[kmbt]))(?!\p{sc=Latin}))?` +
      String.raw`(?:[-\u00a0\u202f ]?(?<unit>%|％|¢|×|ドル|美元|円|(?:[Pp]er ?cent(?:age[- ]points?)?|Prozent(?:punkte)?|por ciento|Basispunkten?|p[ou]ntos (?:b[áa]sicos|base)|points de base|punti base|pct|pp|ppts?|pts?|points?|bps?|basis[- ]points?|x|times|` +
      String.raw`(?:US-)?[Dd]ollars?|dólares|cents?|[Ee]uros?|pounds?|yen|yuan|rupees?|${CODE})(?![\p{L}\p{N}]))|(?<euro>${SPACE}[€$](?!${SPACE}\d)))?`,
    "gu",
  );
}
const patterns = new Map<string, RegExp>();
/** Near these words, "20 times" is a multiple and not a count. */
const MULTIPLE_OF = /cover|earnings|sales|revenue|ebitda|book|profit|income|size|larger|bigger|times as/i;
const RANGE = /^\s?(?:[-–—]|to|and)?\s?$/;

function read(match: RegExpExecArray, whole: string, isForeign: boolean, hasComma: boolean): Written {
  const { before, prefix, after, digits = "", closed } = match.groups ?? {};
  const { foreign, word, letter, small, euro } = match.groups ?? {};
  const unit = (match.groups?.unit ?? euro)?.trim().toLowerCase() ?? "";
  const end = match.index + match[0].length;
  const mark = (prefix?.replace(/(?<=^[A-Z]{3}) ?\$/, "") ?? unit).toLowerCase();
  const code = mark.toUpperCase();
  const currencies = currenciesOf(mark.replace(/s$/, "")) ?? (CODES.includes(code) ? [code] : undefined);
  const isPoints = /point|p[ou]nk?t|^(?:pp|pt|bp)/.test(unit);
  const isPercent = isPoints || /^(%|％|per ?cent|pct$|prozent|por )/.test(unit);
  const scale = foreign
    ? foreignScales().get(foreign.toLowerCase())
    : SCALES[(word ?? letter ?? small ?? "").toLowerCase()];
  const hundredths = /^(?:bps?$|cents?$|¢)|b[áa]s[ei]/.test(unit);
  const factor = hundredths ? 0.01 : (scale ?? 1);
  const [integer = "", fraction = ""] = digits
    .split(hasComma ? "," : ".")
    .map((part) => part.replace(/\D/g, ""));
  const padding = fraction ? 0 : (/(?<=[1-9])0+$/.exec(integer)?.[0].length ?? 0);
  const step = factor / 10 ** fraction.length;
  const printed = Number(`${integer || 0}.${fraction || 0}`);

  const kind = isPercent ? "percent" : currencies ? "money" : scale || unit ? "count" : "plain";
  // These name something else: "5m" of time, "401k", "3 times", "10-K", "1.5GB", "2.5 hours".
  const other =
    (kind === "count" &&
      (small ?? unit).length > 0 &&
      !word &&
      !letter &&
      !fraction &&
      !/^[x×]$/.test(unit) &&
      !(unit === "times" && MULTIPLE_OF.test(whole.slice(Math.max(0, end - 80), end + 30)))) ||
    (kind === "plain" &&
      /^(\p{L}| ?(?:second|minute|hour|day|week|month|quarter|year)s?\b)/u.test(whole.slice(end, end + 10)));
  const sign = closed ?? after ?? before;
  return {
    text: match[0],
    start: match.index,
    end,
    kind,
    size: printed * factor,
    printed,
    // An en dash before a number is as often punctuation as a minus sign.
    sign: sign === undefined || sign === "–" ? 0 : sign === "+" ? 1 : -1,
    step,
    coarseStep: step * 10 ** padding,
    scaled: scale !== undefined || hundredths,
    currencies,
    isPoints,
    isForeign,
    isFigure: !other && (kind !== "plain" || /[.,]/.test(digits) || integer.length > 4),
  };
}

/** In "$90–95 billion" and "44 to 46%", the first number borrows the units of the second. */
function borrowUnits(first: Written, second: Written, between: string): Written {
  const joined = RANGE.test(between) && (between.trim() !== "" || /^[-–]/.test(second.text));
  const isYear =
    first.kind === "plain" &&
    (YEAR.test(first.text) || (!first.isFigure && /to|and/.test(between) && second.kind === "money"));
  if (!joined || first.scaled || isYear || first.kind === "percent") return first;
  const times = (scale: number): Written => ({
    ...first,
    ...{ size: first.size * scale, step: first.step * scale, coarseStep: first.coarseStep * scale },
    isFigure: true,
  });
  if (second.kind === "percent" && first.kind === "plain")
    return { ...times(second.scaled ? 0.01 : 1), kind: "percent", isPoints: second.isPoints };
  if (second.kind === "percent") return first;
  if (!second.scaled || (first.kind === "plain" && second.kind === "money" && /^\D/.test(second.text)))
    return first;
  const scale = 1000 ** Math.floor(Math.log10(second.size) / 3);
  const ratio = (first.size * scale) / second.size;
  if (!(ratio > 0.1 && ratio < 3)) return first;
  return { ...times(scale), kind: first.kind === "plain" ? second.kind : first.kind, scaled: true };
}

const blank = (text: string): string => " ".repeat(text.length);

/** Blanks out links, dates, ids and section numbers, and keeps everything else in its place. */
function withoutNonFigures(text: string): string {
  return text
    .replace(/https?:\/\/[^\s)>|]+|<[@#!][^>|]*|\b\d+(?:-\d+){2,}(?:T[\d:.]+Z?)?/g, blank)
    .replace(
      /\b(?:items?|sections?|notes?|exhibits?|versions?|rules?|cik|id)\s#?\d+(?:\.\d+)*(?![\d,.]*\s?[%BM])|^#+ [\d.]+ |#\d+/gim,
      blank,
    );
}

/** Every number in a text, with what its writing says about its size and precision. */
export function scan(text: string): Written[] {
  const clean = withoutNonFigures(text);
  const [isForeign, hasComma] = [mayBeForeign(clean), usesDecimalComma(clean)];
  const pattern = patterns.get(`${isForeign} ${hasComma}`) ?? numberPattern(isForeign, hasComma);
  patterns.set(`${isForeign} ${hasComma}`, pattern);
  const found = [...clean.matchAll(pattern)].map((match) => read(match, clean, isForeign, hasComma));
  return found.map((written, index) => {
    const next = found[index + 1];
    return next ? borrowUnits(written, next, clean.slice(written.end, next.start)) : written;
  });
}

/** The scales that a text announces for bare numbers, as in "in millions" or "Revenue ($B)". */
export function announcedScales(text: string): number[] {
  const headings =
    /\b(thousand|million|billion|trillion)s\b|(?:\$|\b(?:USD|EUR|GBP|in)\b|[€£(])\s?(k|mm?|mn|bn?|million|billion|mio|mrd)(?![\p{L}\p{N}&])/giu;
  const scales = [...text.matchAll(headings)].map(
    (match) =>
      SCALES[(match[1] ?? match[2] ?? "").toLowerCase()] ??
      foreignScales().get(match[2]?.toLowerCase() ?? "") ??
      1,
  );
  return [...new Set(scales)];
}

const SPELT =
  "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|half a)";
const UNREADABLE = new RegExp(
  String.raw`\b${SPELT}(?:[- ](?:${SPELT}|and|point)){0,8} (?:(?:thousand|[mb]illion|trillion)(?: dollars)?|per ?cent(?:age points?)?|dollars)\b|[^\P{Nd}0-9]+(?:[.,٫٬][^\P{Nd}0-9]+)*`,
  "giu",
);

/** Amounts that are spelt out, or written in other digits. */
export const unreadableIn = (text: string): Pick<Written, "text" | "start" | "end">[] =>
  [...text.matchAll(UNREADABLE)].map(({ index, 0: words }) => ({
    text: words,
    start: index,
    end: index + words.length,
  }));
