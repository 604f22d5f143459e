import { LRUCache } from "lru-cache";

/** Builds the patterns by which a text may name a company or a segment of the results. */

const LEGAL =
  /\(.*\)|\/\w+\/?$|\.com\b|^the |[,&]? \b(?:inc|corp|corporation|co|company|ltd|limited|plc|holdings?|group|s\.?a|n\.?v|ag|se)\b\.?/gi;
export const COMMON_WORDS =
  /^(?:the|a|an|it|its|that|this|there|here|what|who|let|they|we|you|he|she|which|both|each|one|today|yesterday|tomorrow|\w+day|year|quarter|company|group|management|street|wall|analysts?|moody|poor|sec|ceo|cfo|board|and|&|of|for|from|general|american|united|states|north|south|rest|more|data|home|first|bank|new|international|global|national|other|all|total|net|also|then|still|growth|business|firm|segments?|between|products?|sales|revenues?|income|operating|operations|portfolio)$/i;
const UNITED_STATES = /(?<!non.|outside (?:the )?)\b(?:united states|u\.?s\.?a?)$/i;
const ABROAD = /(?<!other )international$|^(?:non.u\.?s|outside the united states)/i;
/** Other names for a company or a segment, by what the results call it. */
const NICKNAMES: [RegExp, string][] = [
  [
    UNITED_STATES,
    "united states|u\\.s\\.?|(?<!(?:tell|give|let)s? )usa?|american(?<!(?:north|south|latin) american)|domestic(?:ally)?|at home|home market|estados unidos|ee\\.? ?uu|eua|[ée]tats.unis|stati uniti|vereinigten? staaten|[美米]国",
  ],
  [/^(?:greater )?china$/i, "chin[ae]|chinese|中国|大?中[华華][区圏]"],
  [/^taiwan$/i, "taiwanese"],
  [/^products$/i, "hardware|devices"],
  [/^e-?commerce$/i, "e.?commerce|online"],
  [/^europe$/i, "european|europa|欧[州洲]"],
  [/^japan$/i, "japanese|jap[oóã][no]|giappone|日本"],
  [/^americas$/i, "am[eé]ri[ckq]u?[ae]s?|米州|美洲"],
  [/asia.pacific$/i, "apac|[áa]si(?:en|e|a).pa[cz][ií]fi\\p{L}+|アジア太平洋|亚太"],
  [
    /^(?:(?:all )?other(?: int| countr|$)|rest of (?:the )?world)/i,
    "rest of (?:the )?world|elsewhere|everywhere else",
  ],
  [
    ABROAD,
    "international(?:ly)?|国际|海外|abroad|overseas|non.u\\.?s\\.?|outside (?:of )?the (?:u\\.?s\\.?|united states)",
  ],
  [/^services?(?: revenues?)?$/i, "servi[cçz][io]+s?|dienste|サービス|服务"],
  [/^other international$/i, "international(?:ly)?|abroad|overseas"],
  [/^other /i, "other(?= *[|:]| markets| countries| regions)"],
  [/^automotive(?: sales| revenues)?$/i, "autos?|cars?|vehicles?"],
  [/^coca.cola/i, "coke"],
  [/^alphabet/i, "google"],
  [/^meta platforms/i, "facebook"],
  [/^american express/i, "amex"],
];
const OUTSIDE =
  "outside(?: of)?|excluding|ex|non|other than|apart from|without|before|(?:strip|tak|back)\\w* out";
const COMPANY = "overall|company-?wide|consolidated|total(?= (?:net |company )?(?:revenue|sales|operating))";

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const nicknamesOf = (name: string): string[] =>
  NICKNAMES.flatMap(([of, each]) => (of.test(name) ? each : []));

function initialsOf(words: string[], least: number): string {
  const letters = words.flatMap((word) => (/^(?:of|and|&)$/i.test(word) ? [] : word.charAt(0).toUpperCase()));
  return letters.length >= least ? letters.join("") : "";
}

/** A name with or without its hyphens, its last "s" and the apostrophe before that. */
export const loosely = (name: string): string =>
  escape(name.trim())
    .replace(/,? (?:and|&) /g, ",? (?:and|&) ")
    .replace(/(?<=\w)[ -](?=\w)/g, "[ -]?")
    .replace(/(['’]?s|y)?$/i, (ending) => (ending === "y" ? "(?:y|ies)" : ending ? "(?:['’]?s)?" : "s?"));

// The same names are looked for in every text of a thread, and their patterns are slow to compile.
const compiled = new LRUCache<string, RegExp>({ max: 2000 });

/** Finds a name as whole words. Chinese and Japanese have no spaces, so only Latin letters end a word. */
export function whole(pattern: string, flags = "giu"): RegExp {
  const key = `${flags} ${pattern}`;
  const found =
    compiled.get(key) ?? new RegExp(`(?<![\\p{sc=Latin}\\d])(?:${pattern})(?![\\p{sc=Latin}\\d])`, flags);
  compiled.set(key, found);
  return found;
}

/** A ticker or initials count only in capitals, since many are words. A name counts by its first words too. */
export function companyPatterns(name: string, text: string, lower: string): RegExp[] {
  const exactly = (each: string, pattern = escape(each)): RegExp[] =>
    each.length > 0 && text.includes(each) ? [whole(pattern, "gu")] : [];
  if (/^[A-Z][A-Z.-]{0,5}$/.test(name)) return exactly(name);
  const short = name.replace(LEGAL, "").trim();
  const words = short.split(/\s+/);
  const [first = "", second = ""] = words.slice(0, 2).filter((word) => word[2] && !COMMON_WORDS.test(word));
  const surname = second.charAt(0) + second.slice(1).toLowerCase();
  // There may be thousands of subjects, so patterns are made only for those that the text may name.
  const present = [name, short, first].filter(
    (each) => each[1] && lower.includes(each.toLowerCase().slice(0, 4)),
  );
  return [
    ...[...present.map(loosely), ...nicknamesOf(name)].map((each) => whole(each)),
    ...exactly(initialsOf(words, 2)),
    ...exactly(words[1] === "&" ? initialsOf(words, 2).split("").join("&") : ""),
    // "Lilly" is Eli Lilly, but "Motors" in "Acme Motors" is not Ford's.
    ...exactly(surname, `(?<!\\p{Lu}\\p{L}* )${escape(surname)}(?! \\p{Lu}\\p{Ll})`),
  ];
}

/** The name of the rest of the company, as in "sales outside Europe". */
export const outside = (segment: string): string => `outside ${segment}`;
/** "Stores: Grocery" is a product within the segment "Stores". */
export const parentOf = (segment: string): string | undefined => /^(.+): /.exec(segment)?.[1];
const productOf = (segment: string): string => segment.replace(/^.+: |[®™]/g, "");
/** The two names in "Stores (Canada)" or "Stores: Fees". */
export function splitPart(segment: string): [owner: string, name: string] | undefined {
  const [, owner, name] = /^(.+) \((.+)\)$/.exec(segment) ?? /^(.+): (.+)/.exec(segment) ?? [];
  return owner && name ? [owner, name] : undefined;
}
const lastName = (segment: string): string => productOf(splitPart(segment)?.[1] ?? segment);
/** Whether two are the same product in different segments. */
export const areTwins = (a: string, b = ""): boolean => a !== b && lastName(a) === lastName(b);

/** A segment goes by any run of its words, as in "credits", unless that is the whole name of another. */
function shortNamesOf(name: string, all: string[]): string[] {
  const words = name.split(/[ ,]+/).slice(0, 8);
  const ends = [...words.keys()].filter((at) => !COMMON_WORDS.test(words[at] ?? ""));
  const runs = ends.flatMap((from) =>
    ends.flatMap((to) => (to < from ? [] : words.slice(from, to + 1).join(" "))),
  );
  const parents = all.filter((each) => name.startsWith(`${each} `));
  const plain = name.replace(/ (?:segment|revenues?|business)$/, "");
  const own = [name, plain, ...(all.includes(`${name} revenues`) ? [`${name} revenue`] : [])];
  // "Energy" is the whole of that business, and the leasing within it only where the sentence says so.
  const within = `(?=[^.|]{0,60} ${escape(words.at(-1) ?? "")})`;
  const shorts = [...runs, initialsOf(words, 3)].filter((run) => run && !all.includes(run));
  // "Membership income" is a kind of revenue, and no segment's profit.
  const kind = words.includes("income") ? "(?: income| fees?)?" : "";
  return [
    ...own.map(loosely),
    ...shorts.map(
      (run) =>
        loosely(run).replace(/ings\?$/, "(?:ing|es?)") + kind + (String(parents).includes(run) ? within : ""),
    ),
  ];
}

/** The patterns for each segment, for the rest of the company outside it, and for the whole company, which is "". */
export function segmentPatterns(segments: string[], lower: string): [id: string, pattern: string][] {
  const all = segments.map((name) => productOf(name).toLowerCase());
  const named = segments.flatMap((id): [string, string][] => {
    const name = productOf(id);
    const words = name.toLowerCase().split(" ");
    const isPresent = [...words, initialsOf(words, 1).toLowerCase()].some((word) =>
      lower.includes(word.slice(0, 4)),
    );
    // A nickname, like a short name, gives way to a segment that is called just that.
    const isFree = (each: string): boolean => !all.includes(each);
    const nicknames = nicknamesOf(name).map((each) => each.split("|").filter(isFree).join("|"));
    const own = [...(isPresent ? shortNamesOf(name.toLowerCase(), all) : []), ...nicknames];
    // What lies outside a product is other products of its segment, and not the rest of the company.
    const isHome = UNITED_STATES.test(name) || name === "Americas";
    const hasRest = !parentOf(id) && !(isHome && segments.some((each) => ABROAD.test(each)));
    const rest = !hasRest ? [] : own.map((each) => `(?:${OUTSIDE})[ -](?:the )?(?:${each})`);
    if (isHome && hasRest) rest.push("international(?:ly)?|abroad|overseas");
    if (/^corporate/i.test(name)) rest.push("(?:operating|reportable) segments");
    return [...own.map((each) => [id, each]), ...rest.map((each) => [outside(id), each])] as [
      string,
      string,
    ][];
  });
  return segments.length > 0 ? [...named, ["", `${COMPANY}|^total`]] : [];
}
