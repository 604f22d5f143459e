/** A period as a sentence names it. */
export interface Period {
  year?: number | undefined;
  quarter?: number | undefined;
  month?: number | undefined;
  day?: number | undefined;
  calendar?: "fiscal" | "calendar" | undefined;
  /** 0 is Sunday. */
  weekday?: number | undefined;
  /** Half a year or nine months end with their `quarter`. */
  span?: "year" | "quarter" | "ttm" | "half" | "nine" | undefined;
  /** `last` is "last year", which is the latest or the one before it, and `same` is "that year". */
  relative?: "latest" | "last" | "before" | "same" | "week" | "unknown" | undefined;
  /** How many months lie between a period `before` and the one that it is compared with. Negative if it is later. */
  months?: number | undefined;
  /** The same in values of a series, such as trading days. */
  steps?: number | undefined;
  /** The three of "over three years". */
  count?: number | undefined;
  /** It says only what a change is measured from, as "year over year" does. */
  isBase?: boolean | undefined;
}

/** A period as a result's row gives it. */
export interface When {
  fiscal: Period;
  calendar: Period;
  dates: Date[];
  span: Period["span"];
  /** Its end, in months since the year 0. */
  order: number | undefined;
  /** It was added up from quarters. */
  isTotal?: boolean;
  /** A text gives its length, which then counts whatever the line. */
  isStated?: boolean;
}

export const MONTHS_IN = { year: 12, ttm: 12, nine: 9, half: 6, quarter: 3 };

const DAY_MS = 86_400_000;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?= \d| quarter)|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`;
const MONTH_START = new RegExp(`\\b(?:${MONTHS.join("|")})`);
const ORDINALS = [
  "first|premier|prim(?:er|eiro|o)|erste[ns]?|一",
  "second|back|deuxième|segundo|secondo|zweite[ns]?|二",
  "third|troisième|terce(?:r|iro)|terzo|dritte[ns]?|三",
  "fourth|final|quatrième|[cq]uarto|vierte[ns]?|四(?!半)",
];
const FULL_YEAR = String.raw`(?:19|20)\d\d(?!\d|[.,]\d| ?%)`;
const YEAR = String.raw`(?:(?:[FC]Y|(?:fiscal|calendar|full)(?:[- ]year)?) ?['’]?(?:${FULL_YEAR}|\d\d\b)|${FULL_YEAR}(?: (?:fiscal|calendar) year)?|['’]\d\d\b)`;
const PART = String.raw`(?:(?:fiscal |calendar )?(?:F?Q[1-4]|[1-4]Q|[1-4]T(?=\d\d)|T[1-4](?= 20)|H[12]|[12]H|(?:${ORDINALS.join("|")})[- ](?:fiscal |calendar )?(?:quarters?|half|trimestre(?: fiscal)?|quartal)|(?:first|second|third)(?= (?:and|to) (?:the )?(?:second|third|fourth) quarters?)|第[1-4一二三四](?:四半期|财?季度)|(?:first|second|third|fourth)(?=[,.;]| to | and |$)(?<=(?:quarter|Q\d).{0,120} in the \w+)|(?:first )?(?:nine|six)[- ]months?(?! end)|9M(?= ?(?:FY|20))))`;
const DATE = String.raw`(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/${FULL_YEAR}|(?:\d\d? |${MONTH}[–-])?${MONTH}(?: \d\d?(?:st|nd|rd|th)?\b(?![.,]\d|%))?(?:,? ${FULL_YEAR})?(?:[- ]quarter)?|(?:märz|juni|september|dezember)-?quartal(?: ${FULL_YEAR})?)`;
/** Retailers count their periods in weeks. */
const WEEKS = {
  three: "1[2-4]|twelve|thirteen",
  six: "2[4-8]|twenty-six",
  nine: "3[69]|40|thirty-nine",
  twelve: "5[23]|fifty-t(?:wo|hree)",
};
const weeks = (count: string): string => `(?:${count})(?: weeks|-week (?:fiscal )?(?:quarter|period|year)s?)`;
const ENDED = String.raw`(?:(?:fiscal )?(?:years?|quarters?|(?:three|six|nine|twelve|12) months|${weeks(Object.values(WEEKS).join("|"))}) (?:(?:that |which )?end(?:ed|ing)(?: on| in)?|to|through) )?`;
const TTM = String.raw`(?:[TL]TM|trailing basis|(?:trailing|last|past)[- ](?:twelve|12|four)[- ](?:months?|quarters?)(?: basis)?)`;
const NAMED = new RegExp(
  String.raw`(?<![\p{sc=Latin}\p{N}$€£]|\d[.,])(?:${TTM}(?: (?:\(?(?:to|through|end(?:ed|ing)|as of) )?(?:${PART} )?(?:${DATE}|${YEAR}))?|${ENDED}${DATE}|` +
    String.raw`${YEAR}(?:['’]s|[财財]?年度?)?[ -]?${PART}(?! ?${YEAR})|${PART}(?:(?:,| of| in| d[eo]l?(?: l.exercice| ejercicio| ano)?| des geschäftsjahre?s)?[ -]?${YEAR}|\d\d\b|(?<=Q\d) [12]\d(?![.,]\d| ?[%\w]))?|${YEAR})(?![a-z\d])`,
  "giu",
);
const IN_WEEKS = Object.entries(WEEKS).map(([months, count]) => ({
  months,
  pattern: new RegExp(weeks(count), "i"),
}));

/** US filings write the month first. A number over 12 can only be the day. */
const asIso = (_: string, a: string, b: string, year: string): string =>
  [year, ...(Number(a) > 12 ? [b, a] : [a, b])].map((part) => part.padStart(2, "0")).join("-");

function read(name: string): Period {
  // "February–April" is known by its end.
  const text = IN_WEEKS.reduce(
    (words, { months, pattern }) => words.replace(pattern, `${months} months`),
    name,
  )
    .toLowerCase()
    .replace(new RegExp(`^${MONTH}[–-](?=${MONTH})`), "")
    .replace(/(\d\d?)\/(\d\d?)\/(\d{4})/, asIso)
    .replace("märz", "mar")
    .replace("dez", "dec");
  const [, isoYear, isoMonth, isoDay] = /(\d{4})-(\d\d)-(\d\d)/.exec(text) ?? [];
  const month = Number(isoMonth ?? MONTHS.indexOf(MONTH_START.exec(text)?.[0] ?? "") + 1) || undefined;
  const short = month ? undefined : /(?:[yqh'’]|\dt|q\d|fiscal|year) ?(\d\d)$/.exec(text)?.[1];
  const year =
    Number(isoYear ?? /(?:19|20)\d\d(?!\d)/.exec(text)?.[0] ?? (short && `20${short}`)) || undefined;
  const ordinal = ORDINALS.findIndex((each) => text.match(each)) + 1;
  const digit = (pattern: RegExp): number => Number(pattern.exec(text)?.slice(1).join("") ?? 0);
  const spelt = /first.*six|^six/.test(text) ? 1 : text.includes("half") && ordinal;
  const half = spelt || digit(/\b([1-4])h|h([1-4])/);
  const isNine = /nine|9m/.test(text);
  const quarter =
    half * 2 || (isNine ? 3 : digit(/\b([1-4])(?:q|t\d)|(?:q|\bt|第)([1-4])/) || ordinal || undefined);
  const spans = {
    ...{ ttm: /[tl]tm|trailing|last|past/.test(text), half, nine: isNine },
    ...{ quarter: quarter ?? /quart|three/.test(text), year: !month || /year|twelve/.test(text) },
  };
  return {
    year,
    quarter,
    month,
    day: month && (Number(isoDay ?? /\b\d\d?(?!\d| months)/.exec(text)?.[0]) || undefined),
    calendar: /fy|fq|fiscal/.test(text) ? "fiscal" : /cy|calendar/.test(text) ? "calendar" : undefined,
    span: (Object.keys(spans) as (keyof typeof spans)[]).find((span) => spans[span]),
  };
}

type Named = { start: number; end: number; period: Period };

export function namedPeriodsIn(text: string): Named[] {
  const found: Named[] = [];
  for (const { index: start, 0: name } of text.matchAll(NAMED)) {
    const [last, end, period] = [found.at(-1), start + name.length, read(name)];
    // In "June 30, 2025 and 2024", the day is that of both years.
    const sharesDay = last?.period.day && /^,? (?:and )?\d{4}$/.test(text.slice(last.end, end));
    found.push({ start, end, period: sharesDay ? { ...last.period, year: period.year } : period });
  }
  return found;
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

/** A period that a document names, which must have a year. */
export function whenNamed({ year = 0, quarter, month, day = 28, span }: Period): When {
  if (!month)
    return {
      ...whenOf([`FY${year}`]),
      fiscal: { year, quarter },
      span,
      order: year * 12 + (quarter ?? 4) * 3,
      isStated: true,
    };
  const when = whenOf([new Date(Date.UTC(year, month - 1, day)).toISOString()], "", span && "annual");
  // The first six or nine months end that long before the end of their fiscal year.
  const fiscal = quarter ? { quarter, year: Math.floor(((when.order ?? 0) + 12 - quarter * 3) / 12) } : {};
  return { ...when, fiscal, span, isStated: true };
}

function fitsDate({ year, month, day }: Period, { dates, span }: When): boolean {
  const fits = (date: Date): boolean =>
    date.getUTCMonth() + 1 === month &&
    (!year || date.getUTCFullYear() === year) &&
    (!day || span !== undefined || date.getUTCDate() === day);
  const isNear = (date: Date): boolean => !!span && fits(new Date(date.getTime() - 7 * DAY_MS));
  return dates.length === 0 || dates.some((date) => fits(date) || isNear(date));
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
  if ((isFlow || when.isTotal || when.isStated) && !sameLength) return false;
  if (period.weekday !== undefined) return !when.span && when.dates[0]?.getUTCDay() === period.weekday;
  if (period.day && !period.month) return when.dates[0]?.getUTCDate() === period.day;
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
  const { quarter } = period;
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

/** The trading day before. */
export function dayBefore({ dates: [date] }: When): When {
  const days = date?.getUTCDay() === 1 ? 3 : 1;
  return whenOf(date ? [new Date(date.getTime() - days * DAY_MS).toISOString()] : []);
}
