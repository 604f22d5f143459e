import { namedPeriodsIn, type Period } from "./periods.ts";

const COUNTS = "one two three four five six seven eight nine ten".split(" ");
const COUNT = `(?:\\d\\d?|${COUNTS.join("|")})`;
const WEEKDAYS = "sun mon tues wednes thurs fri satur".split(" ");
const FISCAL = "(?:(?:full|fiscal|reported)[- ])*";

const countIn = (words: string): number =>
  Number(/\d+/.exec(words)?.[0] ?? COUNTS.findIndex((count) => words.includes(count)) + 1) || 1;
const monthsIn = (words: string): number =>
  (/twelve/.test(words) ? 12 : countIn(words)) *
  (words.includes("month") ? 1 : words.includes("quarter") ? 3 : 12);

/** Words for a period that counts from another, or from the present. Where two begin alike, the longer comes first. */
const NAMES: [string, Period | ((words: string) => Period)][] = [
  [
    "(?:the )?(?:same|comparable|corresponding) (?:quarter|period|stretch|months)(?: of| in)? (?:last year|a year (?:ago|earlier)|the (?:prior|previous) year)|last year['’]s (?:quarter|period)|" +
      `(?:prior|previous|preceding)[- ]${FISCAL}year(?: quarter| period)?|year.(?:ago|earlier)(?: quarter| period)?|[pl]y(?=:? [$€£\\d-])|vorjahr\\p{L}*|a[ñn]o anterior|un a[ñn]o antes|anno precedente|ein jahr zuvor|année précédente|un an plus tôt|前年\\p{L}{0,2}`,
    { relative: "before", months: 12 },
  ],
  ["(?:prior|previous|preceding).quarter", { relative: "before", months: 3 }],
  [
    `(?:${COUNT}|twelve|a|the) ${FISCAL}(?:year|quarter|month)s? (?:earlier|ago|before(?: that)?|prior|back|previously)`,
    (words) => ({ relative: "before", months: monthsIn(words) }),
  ],
  [
    `(?:${COUNT}|twelve|a|the) (?:year|quarter|month)s? (?:later|after(?! tax)(?: that)?|on(?=,))|(?<=the )(?:following|next) ${FISCAL}(?:year|quarter)`,
    (words) => ({ relative: "before", months: -monthsIn(words) }),
  ],
  [
    "(?<=the )earlier year|yesterday|(?:prior|previous)(?= close|:? [$€£]?\\d+[.,%])|(?<=\\()previously(?= [$€£\\d])|(?:prior|previous) (?:day|session)|the day before|last time",
    { relative: "before", steps: 1 },
  ],
  ["(?:next|following) (?:day|session)|a day later", { relative: "before", steps: -1 }],
  [
    "y/?o?y|year.o(?:ver|n).year|(?<=(?:up|down|\\d%) )on the year",
    { relative: "before", months: 12, isBase: true },
  ],
  ["q/?o?q|quarter.o(?:ver|n).quarter|sequential(?:ly)?", { relative: "before", months: 3, isBase: true }],
  [
    `(?:(?:last|past) )?${COUNT}[- ](?:most recent |latest )?${FISCAL}(?:year|yr|quarter)s?(?! (?:running|straight|in a row))`,
    (words) => ({
      count: countIn(words),
      span: words.includes("quarter") ? "quarter" : "year",
      isBase: true,
    }),
  ],
  ["(?<=(?:in|over) )(?:twelve|12) months(?! (?:to|end))", { relative: "before", months: 12, isBase: true }],
  [
    "(?:the same|that|this|the(?: whole| full| entire)?) (?:stretch|span|window)(?! of)|(?<=(?:over|across) )(?:the same|that|this|the(?: whole| full| entire)?) (?:period|time)|(?<=(?:in|during) )the period|(?:those|these) (?:years|quarters)|since then|(?<=ha(?:s|ve) )since",
    { relative: "same", isBase: true },
  ],
  ["last (?:fiscal )?year.end", { relative: "latest", span: "year" }],
  [`last ${FISCAL}year|último a[ñn]o`, { relative: "last", months: 12, span: "year" }],
  ["last(?=[.,;)])(?<=this year.{0,60}\\d.{0,20})", { relative: "last", months: 12, span: "year" }],
  ["last quarter", { relative: "last", months: 3, span: "quarter" }],
  [
    `(?<!\\d\\d,? \\(?the )(?:latest|most recent|this|current) ${FISCAL}year`,
    { relative: "latest", span: "year" },
  ],
  [`(?:latest|newest|most recent|this|current) ${FISCAL}quarter`, { relative: "latest", span: "quarter" }],
  [
    "(?<!\\d\\d,? \\(?the )(?<!before the )latest|most recent(?:ly)?|now|(?<=(?:is|are) )still|today|this (?:session|morning)|currently|aktuell|current(?= (?:[$€£]|dividend|revenue|gross|operating|net|margin|(?:share |stock )?price|p/e|market))",
    { relative: "latest" },
  ],
  [
    `(?:that|(?:the )?same|the(?= (?:full|whole))) (?:whole )?${FISCAL}year(?! ?(?:FY|20))|(?:full|whole).year(?! ?(?:FY|20))|(?<=(?:for|during|of|through|started|began|ended|finished) )the year(?! (?:end|to ))`,
    { relative: "same", span: "year" },
  ],
  [
    "(?:that|the same) (?:quarter|day|date|period|(?:twelve|12|nine|six) months)(?! (?:of|in) )|at th(?:e|at) (?:time|point)|back then",
    { relative: "same" },
  ],
  ["(?:last|the|that|this|past) week", { relative: "week" }],
  [
    `(?:(?:${WEEKDAYS.join("|")})day|(?:mon|tue|wed|thu|fri)(?=:| \\|| \\W?\\d))(?!,? (?:the \\d|\\w+\\.? \\d\\d?\\b(?![.,]\\d|%)))`,
    (words) => ({ weekday: WEEKDAYS.findIndex((day) => words.startsWith(day.slice(0, 3))) }),
  ],
  ["the \\d\\d?(?:st|nd|rd|th)(?! quarter)", (words) => ({ day: countIn(words) })],
  [
    "(?<!due )later|earlier(?! year)|afterwards?|(?<=middle )(?:year|quarter)|(?:years|quarters) in between|previously|formerly|originally|at one point|mid-?(?:week|year)",
    { relative: "unknown" },
  ],
];
const PATTERN = new RegExp(
  `(?<![\\p{sc=Latin}\\d])(?:${NAMES.map(([names]) => `(${names})`).join("|")})(?![\\p{sc=Latin}\\d])`,
  "giu",
);

const relativePeriodsIn = (text: string): { start: number; end: number; period: Period }[] =>
  [...text.matchAll(PATTERN)].map((match) => {
    const [, period = {}] = NAMES[match.slice(1).findIndex(Boolean)] ?? [];
    const words = match[0].toLowerCase();
    return {
      start: match.index,
      end: match.index + words.length,
      period: typeof period === "function" ? period(words) : period,
    };
  });

/** Every period that a text names, outright or by counting from another. */
export const periodsIn = (text: string): ReturnType<typeof namedPeriodsIn> => [
  ...namedPeriodsIn(text),
  ...relativePeriodsIn(text),
];
