/** A period as a sentence names it. */
export interface Period {
  year?: number | undefined;
  quarter?: number | undefined;
  month?: number | undefined;
  day?: number | undefined;
  calendar?: "fiscal" | "calendar" | undefined;
  span?: "year" | "quarter" | "ttm" | undefined;
  /** The first and last quarter of a part of a year, such as its first half. */
  quarters?: [number, number] | undefined;
  /** `last` is "last year", which is the latest or the one before it. */
  relative?: "latest" | "last" | "before" | undefined;
  /** How many months lie between a period `before` and the one that it is compared with. Negative if it is later. */
  months?: number | undefined;
}

/** A period as a result's row gives it. */
export interface When {
  fiscal: Period;
  calendar: Period;
  dates: Date[];
  span: Period["span"];
  /** Its end, in months since the year 0. */
  order: number | undefined;
}

const DAY_MS = 86_400_000;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?= \d| quarter)|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
const MONTH_START = new RegExp(`\\b(?:${MONTHS.join("|")})`);
const ORDINALS = ["first", "second", "third", "fourth"];
const FULL_YEAR = String.raw`(?:19|20)\d\d(?!\d|[.,]\d| ?%)`;
const YEAR = String.raw`(?:(?:[FC]Y|(?:fiscal|calendar|full)(?:[- ]year)?) ?['’]?(?:${FULL_YEAR}|\d\d\b)|${FULL_YEAR}(?: (?:fiscal|calendar) year)?|['’]\d\d\b)`;
const PART = String.raw`(?:(?:fiscal |calendar )?(?:F?Q[1-4]|[1-4]Q|[1-4]T(?=\d\d)|T[1-4](?= 20)|H[12]|[12]H|(?:first|second|third|fourth|final)[- ](?:fiscal |calendar )?(?:quarter|half)|(?:first|second|third|fourth)(?=[,.;]| to | and )(?<=quarter.{0,120} in the \w+)|(?:first )?(?:nine|six)[- ]months?(?! end)|9M(?= ?(?:FY|20))))`;
const DATE = String.raw`(?:\d{4}-\d\d-\d\d|(?:\d\d? )?${MONTH}(?: \d\d?(?:st|nd|rd|th)?\b(?![.,]\d|%))?(?:,? ${FULL_YEAR})?(?:[- ]quarter)?)`;
const ENDED = String.raw`(?:(?:fiscal )?(?:year|quarter|(?:three|twelve|12) months) (?:(?:that |which )?end(?:ed|ing)(?: on| in)?|to|through) )?`;
const TTM = String.raw`(?:[TL]TM|(?:trailing|last|past)[- ](?:twelve|12|four)[- ](?:months?|quarters))`;
const NAMED = new RegExp(
  String.raw`(?<![\p{L}\p{N}$€£]|\d[.,])(?:${TTM}(?: (?:to |through |ended )?(?:${PART} )?(?:${DATE}|${YEAR}))?|${ENDED}${DATE}|` +
    String.raw`${YEAR}(?:['’]s)?[ -]?${PART}(?! ?${YEAR})|${PART}(?:(?:,| of| in)?[ -]?${YEAR}|\d\d\b)?|${YEAR})(?![a-z\d])`,
  "giu",
);
const RELATIVE: [string, Period][] = [
  ["two years (?:earlier|ago|before|prior)", { relative: "before", months: 24 }],
  [
    "(?:(?:a|one|the) year|(?:12|twelve) months) (?:earlier|ago|before|prior)|year.(?:ago|earlier)(?: quarter| period)?|(?:prior|previous|preceding)(?: fiscal)?.year(?: quarter| period)?|(?:same|comparable) (?:quarter|period)(?: of| in)? (?:last year|a year (?:ago|earlier))|last year['’]s (?:quarter|period)|vorjahr\\p{L}*|año anterior",
    { relative: "before", months: 12 },
  ],
  [
    "(?:prior|previous|preceding).quarter|(?:a|one|the) quarter (?:earlier|ago|before)|three months (?:earlier|ago)",
    { relative: "before", months: 3 },
  ],
  [
    "(?:a|one) year later|the (?:following|next) (?:fiscal )?year|the year after",
    { relative: "before", months: -12 },
  ],
  ["two years later", { relative: "before", months: -24 }],
  [
    "(?:a|one) quarter later|the (?:following|next) quarter|the quarter after",
    { relative: "before", months: -3 },
  ],
  ["last (?:fiscal )?year", { relative: "last", months: 12 }],
  ["last quarter", { relative: "last", months: 3, span: "quarter" }],
  [
    "(?:latest|most recent|this|current)(?: reported)?(?: full| fiscal)* year",
    { relative: "latest", span: "year" },
  ],
  [
    "(?:latest|most recent|this|current)(?: reported| fiscal)? quarter",
    { relative: "latest", span: "quarter" },
  ],
  [
    "latest|most recent(?:ly)?|now|currently|current(?= (?:revenue|gross|operating|net|margin|price|p/e|market))",
    { relative: "latest" },
  ],
];
const RELATIVE_NAMES = new RegExp(`\\b(?:${RELATIVE.map(([names]) => `(${names})`).join("|")})\\b`, "giu");

function read(name: string): Period {
  const text = name.toLowerCase();
  const [, isoYear, isoMonth, isoDay] = /(\d{4})-(\d\d)-(\d\d)/.exec(text) ?? [];
  const month = Number(isoMonth ?? MONTHS.indexOf(MONTH_START.exec(text)?.[0] ?? "") + 1) || undefined;
  const short = month ? undefined : /(?:[yqh'’]|\dt|q\d|fiscal|year) ?(\d\d)$/.exec(text)?.[1];
  const year =
    Number(isoYear ?? /(?:19|20)\d\d(?!\d)/.exec(text)?.[0] ?? (short && `20${short}`)) || undefined;
  const ordinal = text.includes("final") ? 4 : ORDINALS.findIndex((each) => text.includes(each)) + 1;
  const digit = (pattern: RegExp): number => Number(pattern.exec(text)?.slice(1).join("") ?? 0);
  const half = /first.*six|^six/.test(text)
    ? 1
    : text.includes("half")
      ? ordinal
      : digit(/\b([1-4])h|h([1-4])/);
  const quarters: Period["quarters"] = half
    ? [half * 2 - 1, half * 2]
    : /nine|9m/.test(text)
      ? [1, 3]
      : undefined;
  const quarter = quarters ? undefined : digit(/\b([1-4])(?:q|t\d)|(?:q|\bt)([1-4])/) || ordinal || undefined;
  const isTtm = /[tl]tm|trailing|last|past/.test(text);
  const isQuarter = quarter ?? /quarter|three/.test(text);
  return {
    year,
    quarter,
    quarters,
    month,
    day: month && (Number(isoDay ?? /\b\d\d?(?!\d| months)/.exec(text)?.[0]) || undefined),
    calendar: /fy|fq|fiscal/.test(text) ? "fiscal" : /cy|calendar/.test(text) ? "calendar" : undefined,
    span: isTtm
      ? "ttm"
      : isQuarter
        ? "quarter"
        : (month && !/year|twelve/.test(text)) || quarters
          ? undefined
          : "year",
  };
}

export function periodsIn(text: string): { start: number; end: number; period: Period }[] {
  const at = ({ index, 0: name }: RegExpExecArray, period: Period) => ({
    start: index,
    end: index + name.length,
    period,
  });
  return [
    ...[...text.matchAll(NAMED)].map((match) => at(match, read(match[0]))),
    ...[...text.matchAll(RELATIVE_NAMES)].map((match) =>
      at(match, RELATIVE[match.slice(1).findIndex(Boolean)]?.[1] ?? {}),
    ),
  ];
}

/** From the fields that say when, and those that name the calendar period and the kind of period, if a row has them. */
export function whenOf(names: string[], calendarName = "", kind = ""): When {
  const isDate = (name: string): boolean =>
    /^\d{4}-\d\d-\d\d/.test(name) && !Number.isNaN(Date.parse(name.slice(0, 10)));
  const dates = names.filter(isDate).map((name) => new Date(name.slice(0, 10)));
  const label = names.filter((name) => !isDate(name)).join(" ");
  const fiscal = label ? read(label.replace(/(\d{4})-(FY|Q\d)/, "$2 $1")) : {};
  // A year of 52 or 53 weeks may end in the first days of the next month.
  const end = dates[0] && new Date(dates[0].getTime() - 7 * DAY_MS);
  const given = ({ annual: "year", quarterly: "quarter", ttm: "ttm" } as const)[kind];
  const span = given ?? (fiscal.year || fiscal.quarter ? fiscal.span : undefined);
  const day = span ? end : dates[0];
  const ofEnd = day ? { year: day.getUTCFullYear(), quarter: Math.floor(day.getUTCMonth() / 3) + 1 } : {};
  return {
    fiscal,
    calendar: calendarName ? read(calendarName) : ofEnd,
    dates,
    span,
    order: end
      ? end.getUTCFullYear() * 12 + end.getUTCMonth() + (span ? 0 : end.getUTCDate() / 32)
      : fiscal.year && fiscal.year * 12 + (fiscal.quarter ?? 4) * 3,
  };
}

function fitsDate({ year, month, day }: Period, { dates, span }: When): boolean {
  const near = (date: Date): Date[] => (span ? [date, new Date(date.getTime() - 7 * DAY_MS)] : [date]);
  const fits = (date: Date): boolean =>
    date.getUTCMonth() + 1 === month &&
    (!year || date.getUTCFullYear() === year) &&
    (!day || span !== undefined || date.getUTCDate() === day);
  return dates.length === 0 || dates.flatMap(near).some(fits);
}

/** Whether a period that is named outright is a row's. Only for a flow must their lengths agree too. */
export function fitsWhen(period: Period, when: When, isFlow: boolean): boolean {
  const isWholeYear = when.span === "ttm" && (when.fiscal.quarter ?? 4) === 4;
  const sameLength =
    !period.span ||
    !when.span ||
    period.span === when.span ||
    (period.span === "year" && isWholeYear) ||
    (period.span === "ttm" && when.span === "year");
  if (isFlow && (!sameLength || period.quarters)) return false;
  if (period.month) return fitsDate(period, when);
  const fiscal = when.fiscal.year || when.fiscal.quarter ? when.fiscal : undefined;
  // "Q3 2025" may be either, but "Q3" alone is the company's own.
  // A bare year is the company's own too, unless that ends by March and so lies mostly in the year before.
  const isOwnYear = when.span === "year" && Math.floor(when.order ?? 0) % 12 > 2;
  const either =
    period.year && !period.calendar && !isOwnYear
      ? [fiscal, when.calendar.year ? when.calendar : undefined]
      : [fiscal];
  const named = period.calendar === "calendar" || !fiscal ? [when.calendar] : either;
  const quarter = period.quarter ?? period.quarters?.[1];
  return named.some(
    (own) =>
      own &&
      (!period.year || !own.year || period.year === own.year) &&
      (!quarter || quarter === (own.quarter ?? (own.year ? 4 : quarter))),
  );
}

export const monthsBetween = (earlier: When, later: When): number =>
  Math.round((later.order ?? NaN) - (earlier.order ?? NaN));

/** A period that ends on `end` and lasts some months, named by counting back from a row's own. */
export function shifted(row: When, end: string, months: number): When {
  const when = whenOf([end], "", months === 3 ? "quarterly" : "annual");
  const { year, quarter = 4 } = row.fiscal;
  if (!year) return when;
  const quarters = year * 4 + quarter - 1 - Math.round(monthsBetween(when, row) / 3);
  const fiscal = { year: Math.floor(quarters / 4), quarter: (quarters % 4) + 1 };
  const isYear = months !== 3 && fiscal.quarter === 4;
  return {
    ...when,
    fiscal: isYear ? { year: fiscal.year } : fiscal,
    calendar: isYear ? { year: fiscal.year } : when.calendar,
    span: months === 3 ? "quarter" : isYear ? "year" : "ttm",
  };
}

const COUNTS = ["two", "three", "four", "five", "six", "seven", "eight"];
const LENGTH = new RegExp(
  `\\b(\\d\\d?|${COUNTS.join("|")})[- ](?:fiscal )?(year|quarter)s?\\b(?! (?:ago|earlier))`,
);

/** How many periods "three-year" or "4 quarters" counts, or 0, and how many months each has. */
export function lengthIn(text: string): [count: number, months: number] {
  const [, count, unit] = LENGTH.exec(text.toLowerCase()) ?? [];
  return [count === undefined ? 0 : Number(count) || COUNTS.indexOf(count) + 2, unit === "year" ? 12 : 3];
}
