const SMALL_WORDS = new Set([
  "a",
  "an",
  "and",
  "of",
  "on",
  "to",
  "in",
  "the",
  "with",
  "for",
  "from",
  "total",
]);
const LEGAL_WORDS = new Set([
  "inc",
  "corp",
  "corporation",
  "co",
  "company",
  "com",
  "ltd",
  "plc",
  "holding",
  "group",
]);

const RISE =
  "up|rose|rises?|risen|rising|grew|grows?|grown|growing|gain(?:s|ed)?|increas\\w+|climb\\w*|jump\\w*|surg\\w+|soar\\w*";
const FALL =
  "down|fell|falls?|fallen|falling|drop\\w*|declin\\w+|decreas\\w+|shr[aiu]nk\\w*|slip\\w*|slid|dip\\w*|plung\\w+|lost";
const ROUGHLY = "about|around|roughly|approximately|approx\\.?|some|circa|close to|near|~|≈";
const AT_LEAST =
  "over|above|more than|at least|exceed\\w*|top(?:s|ped|ping)|surpass\\w*|north of|past|upwards of|>|≥";
const AT_MOST = "under|below|less than|nearly|almost|shy of|short of|at most|approaching|<|≤";

const endsWith = (words: string, tail = ""): RegExp =>
  new RegExp(`(?<!\\p{L})(?:${words})${tail}\\s*$`, "iu");
const BY = `(?:\\s+by)?(?:\\s+(?:just|${ROUGHLY}|${AT_LEAST}|${AT_MOST}))*`;
const HEDGES = { atLeast: endsWith(AT_LEAST), atMost: endsWith(AT_MOST), roughly: endsWith(ROUGHLY) };
const [ROSE_BY, FELL_BY] = [endsWith(RISE, BY), endsWith(FALL, BY)];
const MOVEMENT = new RegExp(`\\b(?:${RISE}|${FALL}|higher|lower|yoy|year.o(?:ver|n).year)\\b`, "i");
const BELOW_ZERO = new RegExp(
  `\\b(?:${FALL}|los\\w+|negative|minus|deficit|outflows?|us(?:ed|es?|ing)|spen\\w+|burn\\w*|consum\\w+|paid|repaid|` +
    `returned|lower|less|below|under\\w*|off|red|contract\\w*|reduc\\w+|eas\\w+|sank|tumbl\\w+|shed|benefit|worse|weak\\w*)\\b`,
  "i",
);
const LOOKS_BACK =
  /\b(?:from|versus|vs|against|compared|earlier|before|prior|previous\w*|last|ago|than|after|since)\b/i;

export type Hedge = keyof typeof HEDGES;

export const hedgeIn = (lead: string): Hedge | undefined =>
  (Object.keys(HEDGES) as Hedge[]).find((hedge) => HEDGES[hedge].test(lead));

/** 1 after "rose by", -1 after "fell", and 0 after "fell to" or anything else. */
export const directionIn = (lead: string): number => Number(ROSE_BY.test(lead)) - Number(FELL_BY.test(lead));

export const allowsNegative = (text: string): boolean => BELOW_ZERO.test(text);

/** A text's words, in lower case and singular, without those that name nothing. */
export function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replace(/['’]s\b/g, "")
      .match(/[\p{L}\p{N}]+(?:[&/]\p{L}\b)?/gu) ?? []
  )
    .filter((word) => !SMALL_WORDS.has(word))
    .map((word) => (word.length > 3 ? word.replace(/(?<!s)s$/, "") : word));
}

/** The same, where any verb of movement also says "growth" and "change". */
export const vocabularyOf = (text: string): Set<string> =>
  new Set([...wordsOf(text), ...(MOVEMENT.test(text) ? ["growth", "change"] : [])]);

/** The words by which people call a subject: "Apple" for "Apple Inc.", "Heinz" for "Kraft Heinz Co". */
export const nicknamesOf = (name: string): string[] =>
  wordsOf(name.replace(/\(.*\)/, ""))
    .filter((word) => word.length > 1 && !LEGAL_WORDS.has(word))
    .slice(0, 2);

export function yearsIn(text: string): number[] {
  return [...text.matchAll(/(?<![\d$.,])((?:19|20)\d\d)(?![\d%]|[.,]\d)|\bFY ?['’]?(\d\d)\b/gi)].map(
    ([, full, short]) => Number(full ?? `20${short}`),
  );
}

export function quartersIn(text: string): number[] {
  const ordinals = ["first", "second", "third", "fourth"];
  return [...text.matchAll(/\bQ([1-4])(?!\d)|\b(first|second|third|fourth)[- ](?:fiscal )?quarter/gi)].map(
    ([, digit, word = ""]) => Number(digit ?? ordinals.indexOf(word.toLowerCase()) + 1),
  );
}

/** Whether a sentence compares with a time that it may not name. */
export const looksBack = (text: string): boolean => LOOKS_BACK.test(text);
