import type { Written } from "./scan.ts";

const RISE =
  "up|rose|rises?|risen|rising|grew|grows?|grown|growing|growth|gain(?:s|ed|ing)?|increas\\w+|climb\\w*|rall(?:y|ied|ies|ying)|rebound\\w*|recover\\w*|swell\\w*|balloon\\w*|jump\\w*|leap\\w*|surg\\w+|soar\\w*|spik\\w+|pop(?:ped|s)?|bounc\\w+|expan[ds]\\w*|widen\\w*|deepen\\w*|improv\\w+|strengthen\\w*|firmed|advanc\\w+|add(?:s|ed|ing)|accelerat\\w+|rais(?:e[sd]?|ing)|lift(?:s|ed)?|boost\\w*|hike[sd]?|uptick|upturn|tack(?:s|ed|ing)? on|vault\\w*|(?:sky)?rocket\\w*|mushroom\\w*|ramp(?:s|ed|ing)|extra|additional|incremental|" +
  "higher|more|above|north(?= of|$)|richer|stronger|larger|bigger|greater|ahead|better|wider|faster|exceed\\w*|beat\\w*|top(?:s|ped)|surpass\\w*|outpac\\w+|overs?hoot\\w*|overshot|" +
  "(?:ge|an)?stieg\\w*|wuchs\\w*|plus(?= von)|creci\\S+|cresc\\S+|subi\\S+|aument\\S+|augment\\S+|progress[éi]\\S*|hausse|alta|más|mais|mehr|höher|hoger|de plus|steeg|zuwachs|増|增[长加]|上[升涨昇]|▲|↑";
const FALL =
  "down|off|retreat\\w*|sagg\\w+|slump\\w*|fell|falls?|fallen|falling|drop\\w*|declin\\w+|decreas\\w+|shr[aiu]nk\\w*|slip\\w*|slid\\w*|dip(?:s|ped|ping)?|plung\\w+|plummet\\w*|collaps\\w+|contract(?:ed|ion|ing)|narrow\\w+|compress\\w+|ero(?:ded|sion)|eas(?:ed|ing)|soften\\w*|weaken\\w*|worsen\\w*|deteriorat\\w+|s[au]nk|tumbl\\w+|crater\\w+|tank(?:s|ed|ing)|div(?:ed|ing)|crash\\w*|dwindl\\w+|diminish\\w+|cool(?:s|ed|ing)|reced\\w+|moderated|slash\\w+|par(?:ed|ing)|shav\\w+|downturn|pullback|shed(?:s|ding)?|slow(?:ed|ing)|decelerat\\w+|cut(?:s|ting)?|trimm\\w+|reduc\\w+|lower(?:ed|ing)|g[ai]v(?:e|en|ing) (?:up|back)|pull(?:ed )?back|backwards?|" +
  "lower|less|below|south(?= of|$)|shy|weaker|thinner|under|smaller|behind|worse|fewer|slower|short|trail(?:s|ed|ing(?= it| by))|lag(?:s|ged)|" +
  "fiel\\w*|(?:ge)?s[au]nken|rückgang|minus(?= von)|cay\\S+|ca[ií]da|caiu|queda|baj[óa]|disminu\\S+|baiss\\S+|recul\\S*|calo|menos|weniger|niedriger|lager|de moins|daalde|減|下[降跌滑落]|减少|▼|↓";
const ROUGHLY =
  "about|around|roughly|approximately|approx\\.?|some|circa|close to|near|~|≈|rund|etwa|environ|unos|cerca de";
const AT_LEAST =
  "over|above|more than|at least|exceed\\w*|top(?:s|ped|ping)|surpass\\w*|north of|past|upwards of|>|≥";
const AT_MOST = "under|below|less than|nearly|almost|shy of|short of|at most|approaching|<|≤";

/** The words that may stand just before a figure without saying what it is. */
export const HEDGE = `(?:\\s*(?:just|only|a further|a mere|a modest|a full|another|an?|${ROUGHLY}|${AT_LEAST}|${AT_MOST})){0,4}`;

const word = (words: string, tail = "", flags = "iu"): RegExp =>
  new RegExp(`(?<!\\p{sc=Latin})(${words})(?!\\p{sc=Latin})${tail}`, flags);
const HEDGES = {
  atLeast: word(AT_LEAST, "\\s*$"),
  atMost: word(AT_MOST, "\\s*$"),
  roughly: word(ROUGHLY, "\\s*$"),
};
const TRAILING_HEDGE = new RegExp(`(?<!\\p{L})${HEDGE}\\s*\\(?$`, "iu");
const RISES = new RegExp(`^(?:${RISE})$`, "iu");
const MOVES = word(`${FALL}|${RISE}`, "", "giu");
const MOVED_BY = word(
  `(?!(?:less|more|más|mais|mehr|menos|above|below|under|over|\\w+er)\\s*$)(?:${FALL}|${RISE})`,
  `(?:\\s+(?:\\w+ly|again))?(?:\\s+(?:by|of|um|un|de|del|von))?\\s*$`,
);
export const MOVED_AFTER = new RegExp(
  `^\\s*(?:(?:year.o(?:ver|n).year|yoy|annual|sequential|revenue|sales)\\s+)?(higher|more|above|north|south|shy|larger|bigger|greater|ahead|better|wider|richer|stronger|weaker|thinner|uptick|surge|climb|advance|increase|rise|jump|gain|improvement|expansion|más|mais|mehr|höher|hoger|de plus|menos|weniger|niedriger|lager|de moins|lower|less(?! *[$€£\\d])|below|under|smaller|behind|worse|narrower|fewer|short(?!.term)|decrease|decline|drop|fall|dip|slide|contraction|reduction|cut|増|減)(?![a-z])`,
  "i",
);
/** These hold a word of movement, and say nothing of any. */
const IDIOM =
  /\b(?:ma[dk]\w+|add\w*|ate|eats?|r[aiu]ng\w*|t[ao]\w+|rack\w+|end\w+|sum\w*|tie[sd]?|tying|set|swallow\w*|soak\w*|chew\w*|us\w+|burn\w*) up\b|\b(?:thr[eo]w\w*|put|tak\w+|wr[oi]t\w+) (?:off|down)\b|\b(?:paid|pay\w*) off\b|\bshort.term|(?:more|less) than|(?<=(?:fell|shrank|declined|dropped) )faster/gi;
const POLARITY =
  /\b(?:(profits?|gains?|earned|generated|brought in|provided|raised(?! \w+ by)|positive|inflows?|surplus)|(?<!(?:income|profit|earnings|gain|by|from)s? ?[(/])(los[esti]\w*|negative|minus(?=\s*$)|deficit|shortfall|outflows?|us(?:ed|ing)|burn\w*|consum\w+|absorb\w+|(?:went|going) out|drain\w*|drag|underwater|in the red|net cash(?! (?:from|provided|flow))|benefit|\w*verlust\w*|\w*fehlbetrag|pérdidas?|pertes?|prejuízo|perdita))\b|(損失|赤字|亏损)/gi;

export const AND = "and|en(?= @_* [a-z]+ #)|und|et|y|e|plus";
export const GAP = /\b(?:gap|difference|spread|lead|advantage|edge)\b/i;
export const MEAN = /\b(?:averag\w+|mean|typical\w*)\b/i;
export const SUM =
  /\b(?:combin\w+|together|(?<!of the |of the company )total(?! (?:debt|assets|liabilities|equity|borrowings|operating))\w*|sum\w*|add(?:s|ed|ing)? up|cumulative\w*|between them|plus|across|both|aggregate|collective\w*|all (?:three|four|told|in)|ytd|year.to.date|so far)\b/i;

/** The figure is said to be someone's estimate or wish, and not the company's result. */
export const isAttributed = (text: string): boolean =>
  /\b(?:you|your|our|colleague|consensus|street|estimat\w+|expect\w+|forecast\w*|target|model\w*|assum\w+|limit|cap|minimum|threshold|screen|covenant|hurdle|if|would|not)\b/i.test(
    text,
  );

/** "Restated from $5B to $4B" gives two values of one period. */
export const isRestated = (text: string): boolean =>
  /\b(?:restat|recast|revised|reclassif|original|(?:first|previously) (?:filed|reported))/i.test(text);

export const isWhatIf = (text: string): boolean => /^\W*(?:had|if)\b|\bwould (?:have|need)\b/i.test(text);

export const isMultiple = ({ text }: Written): boolean => /x|×|times/.test(text);

export type Hedge = keyof typeof HEDGES;

export const hedgeIn = (lead: string): Hedge | undefined =>
  (Object.keys(HEDGES) as Hedge[]).find((hedge) => HEDGES[hedge].test(lead));

const plain = (text: string): string => text.replace(IDIOM, "");

/** The word that makes a figure a change: "rose" in "rose by 5%", "lower" in "5% lower", and none in "rose to 5%". */
export const changeIn = (lead: string, tail: string): string =>
  MOVED_AFTER.exec(tail)?.[1] ??
  (/^\s*of (?!which)/.test(tail) && /\bup\b/.test(lead)
    ? ""
    : (MOVED_BY.exec(plain(lead.replace(TRAILING_HEDGE, "")))?.[1] ?? ""));

/** The last word of movement or comparison. */
export const movementIn = (text: string): string =>
  [...plain(text.replace(TRAILING_HEDGE, "")).matchAll(MOVES)].at(-1)?.[1] ?? "";

/** 1 for a word such as "rose", and -1 for one such as "fell". */
export const signOf = (way: string): number => (way ? (RISES.test(way) ? 1 : -1) : 0);

export const suggestsChange = (text: string): boolean =>
  movementIn(text) !== "" ||
  /\b(?:chang|mov(?:e|ing)|swing|swung|shift|gap|differen|spread|lead|step|delta|lost|los(?:es|ing))/i.test(
    text,
  );

export const suggestsFall = (text: string): boolean =>
  [...text.matchAll(MOVES)].some(([way]) => signOf(way) < 0) ||
  /\b(?:us(?:es?|ed|ing)|spen\w+|paid|repaid|returned|los[sti]\w*|negative|weak\w*)\b/i.test(text);

/** -1 for each word that makes a figure a loss, and 1 for each that makes it a profit. */
export const polaritiesIn = (text: string): number[] =>
  [...text.matchAll(POLARITY)].map((match) => (match[1] ? 1 : -1));
