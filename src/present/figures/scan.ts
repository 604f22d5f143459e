/** A number as someone wrote it. */
export interface Written {
  text: string;
  start: number;
  end: number;
  /** `plain` has no sign of what it measures, `count` only a scale or a multiple. */
  kind: "money" | "percent" | "count" | "plain";
  /** Its size, scale included and sign left out. A percentage is in percent. */
  size: number;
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
}

const SCALES: Record<string, number> = {
  k: 1e3,
  thousand: 1e3,
  m: 1e6,
  mm: 1e6,
  mn: 1e6,
  mln: 1e6,
  mil: 1e6,
  million: 1e6,
  b: 1e9,
  bn: 1e9,
  bln: 1e9,
  billion: 1e9,
  t: 1e12,
  tn: 1e12,
  trn: 1e12,
  trillion: 1e12,
};
const CODES = Intl.supportedValuesOf("currency");
const DOLLARS = ["USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP"];
const SIGNS: Record<string, string[]> = {
  $: DOLLARS,
  dollar: DOLLARS,
  cent: DOLLARS,
  "¢": DOLLARS,
  us$: ["USD"],
  c$: ["CAD"],
  ca$: ["CAD"],
  a$: ["AUD"],
  hk$: ["HKD"],
  nt$: ["TWD"],
  r$: ["BRL"],
  "€": ["EUR"],
  euro: ["EUR"],
  "£": ["GBP"],
  pound: ["GBP"],
  "¥": ["JPY", "CNY"],
  yen: ["JPY"],
  yuan: ["CNY"],
  rmb: ["CNY"],
  "₹": ["INR"],
  rupee: ["INR"],
  "₩": ["KRW"],
};

const SPACE = String.raw`[ \u00a0\u202f]?`;
const CODE = `(?:${CODES.join("|")}|RMB)`;
const SCALE_WORDS = "[Tt]housand|[MmBb]illion|[Tt]rillion|[Mm]il|[MmBb]l?n|[Tt]r?n|MM|BN";
const NUMBER = new RegExp(
  String.raw`(?<![\p{L}\p{N}.]|\d[,:/])` +
    String.raw`(?<before>(?<![%)])[-−–+])?` +
    String.raw`(?:(?<prefix>(?:US|CA?|A|HK|NT|R)?\$|[€£¥₹₩]|${CODE}(?: ?\$)?)${SPACE})?` +
    String.raw`(?<after>[-−+]|(?<=\$)\()?` +
    String.raw`(?<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?!\d|[.:]\d)` +
    String.raw`(?:(?<=\([\d.,]+)\)(?=${SPACE}(?:%|${SCALE_WORDS})))?` +
    String.raw`(?:(?:[-\u00a0\u202f ]?(?<word>${SCALE_WORDS})s?|${SPACE}(?<letter>[KMBT])(?![-&])|(?<small>mm|[kmbt]))(?!\p{L}))?` +
    String.raw`(?:${SPACE}(?<unit>%|％|¢|×|(?:[Pp]er ?cent(?:age points?)?|pct|pp|ppts?|bps?|basis points?|x|times|` +
    String.raw`dollars?|cents?|euros?|pounds?|yen|yuan|rupees?|${CODE})(?![\p{L}\p{N}]))|(?<euro>${SPACE}€(?!${SPACE}\d)))?`,
  "gu",
);
const RANGE = /^\s?(?:[-–—]|to|and)?\s?$/;

function read(match: RegExpExecArray, whole: string): Written {
  const { before, prefix, after, digits = "", word, letter, small, euro } = match.groups ?? {};
  const unit = (match.groups?.unit ?? euro)?.trim().toLowerCase() ?? "";
  const end = match.index + match[0].length;
  const mark = (prefix?.replace(/(?<=^[A-Z]{3}) ?\$/, "") ?? unit).toLowerCase();
  const code = mark.toUpperCase();
  const currencies = SIGNS[mark.replace(/s$/, "")] ?? (CODES.includes(code) ? [code] : undefined);
  const isPercent = /^(%|％|per ?cent|pct$|ppt?s?$|bps?$|basis)/.test(unit);
  const scale = SCALES[(word ?? letter ?? small ?? "").toLowerCase()];
  const hundredths = /^(bps?$|basis|cents?$|¢)/.test(unit);
  const factor = hundredths ? 0.01 : (scale ?? 1);
  const [integer = "", fraction = ""] = digits.replaceAll(",", "").split(".");
  const padding = fraction ? 0 : (/(?<=[1-9])0+$/.exec(integer)?.[0].length ?? 0);
  const step = factor / 10 ** fraction.length;

  const kind = isPercent ? "percent" : currencies ? "money" : scale || unit ? "count" : "plain";
  // These name something else: "5m" of time, "401k", "3 times", "10-K", "1.5GB", "2.5 hours".
  const other =
    (kind === "count" &&
      (small ?? unit).length > 0 &&
      !word &&
      !letter &&
      !fraction &&
      !/^[x×]$/.test(unit)) ||
    (kind === "plain" &&
      /^(\p{L}| ?(?:second|minute|hour|day|week|month|quarter|year)s?\b)/u.test(whole.slice(end, end + 10)));
  const sign = after ?? before;
  return {
    text: match[0],
    start: match.index,
    end,
    kind,
    size: Number(`${integer || 0}.${fraction || 0}`) * factor,
    // An en dash before a number is as often punctuation as a minus sign.
    sign: sign === undefined || sign === "–" ? 0 : sign === "+" ? 1 : -1,
    step,
    coarseStep: step * 10 ** padding,
    scaled: scale !== undefined || hundredths,
    currencies,
    isFigure: !other && (kind !== "plain" || /[.,]/.test(digits) || integer.length > 4),
  };
}

/** In "$90–95 billion" and "44 to 46%", the first number borrows the units of the second. */
function borrowUnits(first: Written, second: Written, between: string): Written {
  const joined = RANGE.test(between) && (between.trim() !== "" || /^[-–]/.test(second.text));
  const isYear = first.kind === "plain" && /^(19|20)\d\d$/.test(first.text);
  if (!joined || first.scaled || isYear || first.kind === "percent") return first;
  if (second.kind === "percent")
    return first.kind === "plain" ? { ...first, kind: "percent", isFigure: true } : first;
  if (!second.scaled || (first.kind === "plain" && second.kind === "money" && /^\D/.test(second.text)))
    return first;
  const scale = 1000 ** Math.floor(Math.log10(second.size) / 3);
  const ratio = (first.size * scale) / second.size;
  if (!(ratio > 0.1 && ratio < 3)) return first;
  return {
    ...first,
    kind: first.kind === "plain" ? second.kind : first.kind,
    size: first.size * scale,
    step: first.step * scale,
    coarseStep: first.coarseStep * scale,
    scaled: true,
    isFigure: true,
  };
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
  const found = [...clean.matchAll(NUMBER)].map((match) => read(match, clean));
  return found.map((written, index) => {
    const next = found[index + 1];
    if (!next) return written;
    const between = clean.slice(written.end, next.start);
    return borrowUnits(written, next, between);
  });
}

/** The scales that a text announces for bare numbers, as in "in millions" or "Revenue ($B)". */
export function announcedScales(text: string): number[] {
  const headings =
    /\b(thousand|million|billion|trillion)s\b|(?:\$|\b(?:USD|EUR|GBP)\b|[€£(])\s?(k|mm?|mn|bn?|million|billion)(?![\p{L}\p{N}&])/giu;
  const scales = [...text.matchAll(headings)].map(
    (match) => SCALES[(match[1] ?? match[2] ?? "").toLowerCase()] ?? 1,
  );
  return [...new Set(scales)];
}
