const RISE =
  "up|rose|rises?|risen|rising|grew|grows?|grown|growing|gain(?:s|ed)?|increas\\w+|climb\\w*|rall(?:ied|ies)|rebound\\w*|recover(?:ed|y)|swell\\w*|jump\\w*|surg\\w+|soar\\w*|expan[ds]\\w*|widen\\w*|improv\\w+|advanc\\w+|added|accelerat\\w+|stieg\\w*|wuchs|creci\\S+|subi\\S+|aument\\S+|hausse";
const FALL =
  "down|(?:is|are|was|were) off|retreat\\w*|sagg\\w+|slump\\w*|fell|falls?|fallen|falling|drop\\w*|declin\\w+|decreas\\w+|shr[aiu]nk\\w*|slip\\w*|slid|dip\\w*|plung\\w+|contract(?:ed|ion|ing)|narrow\\w+|compress\\w+|ero(?:ded|sion)|eased|sank|tumbl\\w+|shed|slow(?:ed|ing)|cut|reduc\\w+|fiel|cay\\S+|baisse";
const MORE = "higher|more|above|larger|bigger|greater|ahead of|better|wider";
const LESS = "lower|less|below|smaller|behind|worse|narrower|fewer|short of";
const ROUGHLY = "about|around|roughly|approximately|approx\\.?|some|circa|close to|near|~|≈";
const AT_LEAST =
  "over|above|more than|at least|exceed\\w*|top(?:s|ped|ping)|surpass\\w*|north of|past|upwards of|>|≥";
const AT_MOST = "under|below|less than|nearly|almost|shy of|short of|at most|approaching|<|≤";

const endsWith = (words: string, tail = ""): RegExp =>
  new RegExp(`(?<!\\p{L})(?:${words})${tail}\\s*$`, "iu");
const HEDGE = `(?:\\s*(?:just|only|a further|another|a|an|${ROUGHLY}|${AT_LEAST}|${AT_MOST}))*`;
const HEDGES = { atLeast: endsWith(AT_LEAST), atMost: endsWith(AT_MOST), roughly: endsWith(ROUGHLY) };
const MOVED = `(${RISE}|▲|↑)|(${FALL}|▼|↓)`;
const MOVED_BY = endsWith(MOVED, `(?:\\s+(?:\\w+ly|again))?(?:\\s+(?:by|of|um|un|de))?${HEDGE}\\s*\\(?`);
const CHANGE_AFTER = new RegExp(
  `^\\s*(?:(?:year.o(?:ver|n).year|yoy|annual|sequential)\\s+)?(?:(${MORE}|increase|rise|jump|gain|improvement|expansion)|(${LESS}|decrease|decline|drop|fall|dip|contraction|reduction))\\b`,
  "i",
);
const MOVES = new RegExp(`\\b(?:${MOVED})\\b`, "gi");
const COMPARES = new RegExp(
  `\\b(?:(${MORE}|exceed\\w*|beat\\w*|top(?:s|ped)|outpac\\w+)|(${LESS}|trail(?:s|ed)|lag(?:s|ged)))\\b`,
  "gi",
);
const POLARITY =
  /\b(?:(profits?|gains?|earned|generated|positive|inflows?|surplus)|(?<!(?:income|profit|earnings|gain|by|from)s? ?[(/])(los[st]\w*|negative|minus|deficit|outflows?|used|burn\w*|consumed|underwater|in the red|net cash(?! (?:from|provided|flow))|benefit|\w*verlust|pérdida|perte))\b/gi;
const SPENT = new RegExp(
  `\\b(?:${FALL}|${LESS}|us(?:es?|ing)|spen\\w+|paid|repaid|returned|under\\w*|off|weak\\w*)\\b`,
  "i",
);

/** These words begin what something is compared with, as in "up from $5B in 2023". */
export const COMPARED_WITH =
  /\b(?:from|versus|vs|against|compared (?:with|to)|than|unlike|after|(?<!ha(?:s|ve) )since|ahead of|behind|trail(?:s|ed|ing)|lag(?:s|ged)|beat(?:s|ing)?|outpac\w+|relative to|(?<=(?:crease|improvement|decline|drop) )on|(?<=% )on(?= (?:the (?:prior|previous|preceding)|last|a year) )|gegenüber|frente a|contre|(?:above|below|over|exceed\w*)(?! ?(?:the )?(?:[$€£]|\d+(?:\.\d+)?%|\d+\.\d)))\b|(?<=\()was\b/gi;

/** The figure is said to be someone's estimate or wish, and not the company's result. */
export const isAttributed = (text: string): boolean =>
  /\b(?:you|your|our|consensus|street|estimat\w+|expect\w+|forecast\w*|target|model\w*|assum\w+|limit|cap|minimum|threshold|screen|covenant|hurdle|if|would|not)\b/i.test(
    text,
  );

/** These words take up a stretch of time that was named before. */
export const STRETCH =
  /\b(?:since|(?:over|across|during|in) (?:the same|that|this|those|these|the) (?:\w+ )?(?:stretch|span|period|time|window|years|quarters))\b/i;

/** The sentence returns to the present, from whatever period went before. */
export const isPresent = (text: string): boolean =>
  /\b(?:ha(?:s|ve) since|since then|(?:is|are) still)\b/i.test(text);

/** The words after a figure that are still about it. */
export const ownPartOf = (tail: string): string => tail.split(/[,;]|\b(?:and|but|while|whereas)\b/)[0] ?? "";

export type Hedge = keyof typeof HEDGES;

export const hedgeIn = (lead: string): Hedge | undefined =>
  (Object.keys(HEDGES) as Hedge[]).find((hedge) => HEDGES[hedge].test(lead));

const signOf = (match?: RegExpMatchArray | null): number => (match ? (match[1] ? 1 : -1) : 0);

/** "Made up 9% of revenue" is a share, and no rise. */
export const isPartOf = (tail: string): boolean => /^\s*of (?!which)/.test(tail);

/** 1 for "rose by 5%" or "5% higher", -1 for "fell 5%", and 0 for "fell to 5%" or anything else. */
export const changeIn = (lead: string, tail: string): number =>
  (isPartOf(tail) && /\bup\b[^,]*$/.test(lead) ? 0 : signOf(MOVED_BY.exec(lead))) ||
  signOf(CHANGE_AFTER.exec(tail));

/** The way of the last verb of movement. */
export const movementIn = (text: string): number => signOf([...text.matchAll(MOVES)].at(-1));

/** 1 if the last comparison says "higher", and -1 if "lower". */
export const comparisonIn = (text: string): number => signOf([...text.matchAll(COMPARES)].at(-1));

/** -1 if the last word that says so makes a figure a loss, and 1 if a profit. */
export const polarityIn = (text: string): number => signOf([...text.matchAll(POLARITY)].at(-1));

export const suggestsFall = (text: string): boolean => SPENT.test(text);
