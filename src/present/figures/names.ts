import { groupBy } from "../../core/maps.ts";
import {
  COMMON_WORDS,
  companyPatterns,
  loosely,
  parentOf,
  segmentPatterns,
  splitPart,
  whole,
} from "./aliases.ts";
import type { Evidence } from "./evidence.ts";
import { GLOSSARY, isKnownLine } from "./glossary.ts";
import type { Period } from "./periods.ts";
import { periodsIn } from "./relative-periods.ts";

export type Dimension = "subject" | "segment" | "line" | "period";

/** Words that name a subject, a segment, a line or a period. */
export interface Mention {
  dimension: Dimension;
  start: number;
  end: number;
  /** What they may stand for. The segment "" is the whole company. */
  ids: string[];
  /** The rows that give a segment's share within others: "Phones (Europe)" for Europe. */
  parts?: string[];
  period?: Period;
  /** It only hints at a line, as "earned" does, and gives way to a noun. */
  isHint?: boolean | undefined;
  /** It is taken for a company, though the results know no such name. */
  isGuess?: boolean;
}

type Entry = [RegExp, Omit<Mention, "start" | "end">];

const REPORTS =
  "reported|posted|earned|generated|booked|had|spent|holds|has an?|carries|trades|sold|owes|earns";
const SAYS =
  "sa(?:ys|id)|state[sd]|writes|wrote|warn(?:s|ed)|note[sd]|describe[sd]|disclose[sd]|calls|puts it";
/** A capitalised word that owns, reports or says something is taken for a company, unless it names a part of a filing. */
const STRANGER = new RegExp(
  String.raw`(?<![\p{L}\p{N}])(?!(?:MD&A|Factors|Analysis|Proceedings|Notes?|Report|Release|Filing|Section)\b)` +
    String.raw`(?:\p{Lu}[\p{L}&]+(?=['’]s\b|(?<!tion|ment|ing|ity|age) (?:also )?(?:${REPORTS}|${SAYS})\b)|(?<=[Aa]ccording to )\p{Lu}[\p{L}&]+)`,
  "gu",
);
/** "EBITDA loss" and "research costs" name one line. */
const ENDING = /^ (?:loss|profit|cost|expense|growth|cagr)(?:e?s)?$/i;

const CAUSE =
  /\bon (?:higher|lower|(?:strong|weak|soft)\w*|(?:growth|gains|strength) (?:in|at|of)) [a-z' ]{0,30}$/i;
const NO_FIGURE = /^[^\d.;\n]*(?:[.;\n]|$)/;

/** In "sales rose to $5B on strong Phones demand", the last name has no figure. */
const isCause = ({ dimension, start, end }: Mention, text: string): boolean =>
  (dimension === "segment" || dimension === "line") &&
  CAUSE.test(text.slice(Math.max(0, start - 60), start)) &&
  NO_FIGURE.test(text.slice(end, end + 200));

// An alternation takes its first fit, so each name is matched alone and the longest is kept.
const alternatives = (pattern: string): string[] => {
  const parts = [""];
  let depth = 0;
  for (const character of pattern) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === "|" && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
};
let glossary: Entry[] | undefined;

/** Whether a ticker abbreviates a word, as MSFT does "Microsoft". */
const abbreviates = (ticker: string, word: string): boolean =>
  ticker[0] === word[0] &&
  /^[A-Z]{3,5}$/.test(ticker) &&
  new RegExp(`^${ticker.replace(/(.)\1/g, "$1").split("").join(".*")}`, "i").test(word);

/** Of names that overlap, keeps the first and longest. */
function withoutOverlaps(mentions: Mention[], text: string): Mention[] {
  const kept: Mention[] = [];
  for (const each of mentions.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = kept.at(-1);
    const isAlike = last?.dimension === each.dimension;
    if (isAlike && !last.isHint && ENDING.test(text.slice(last.end, each.end))) last.end = each.end;
    else if (!last || each.start >= last.end) kept.push(each);
    else if (isAlike && last.start === each.start && last.end === each.end)
      last.ids = [...new Set([...last.ids, ...each.ids])];
  }
  return kept;
}

/** Finds where a text names what the results are about. */
export class Names {
  readonly #lines: Entry[];
  readonly #segments: string[];
  /** The parts of each segment that has any. They go by the names of the two that they lie within. */
  readonly #parts: Map<string | undefined, string[]>;
  readonly #texts: string[];
  /** Every name of each subject, by its first. */
  readonly #subjects = new Map<string, Set<string>>();

  constructor(evidence: Evidence[], companies: string[][]) {
    for (const [id, ...names] of [...companies, ...new Set(evidence.map(({ subjects }) => subjects))])
      if (id) this.#subjects.set(id, new Set([id, ...(this.#subjects.get(id) ?? []), ...names]));
    this.#texts = [
      ...new Set(evidence.flatMap(({ prose, match }) => (prose && match.from === "tool" ? prose.text : []))),
    ];
    const all = new Set(evidence.flatMap(({ segment }) => segment ?? []));
    const overlapping = new Set(evidence.flatMap(({ segment, axis }) => (segment && !axis ? segment : [])));
    const parts = [...overlapping].filter((each) => all.has(splitPart(each)?.[1] ?? ""));
    this.#parts = groupBy(parts, (each) => splitPart(each)?.[1]);
    const segments = [...all].filter((each) => !parts.includes(each));
    this.#segments = [...new Set([...segments, ...segments.flatMap((each) => parentOf(each) ?? [])])];
    glossary ??= GLOSSARY.flatMap(({ pattern, ids, isHint }) =>
      alternatives(pattern.replace(/(?<=[a-z)]) (?=[a-z(])/g, "[ -]")).map((name): Entry => [
        whole(name),
        { dimension: "line", ids, isHint },
      ]),
    );
    const lines = new Map<string, string[]>();
    for (const { line, lineNames } of evidence)
      if (line && lineNames.length >= (lines.get(line)?.length ?? 0)) lines.set(line, lineNames);
    // The glossary names its own lines, but an alias such as "shares" must not go to the volume alone.
    const own = new Set([...lines].flatMap(([line, names]) => (isKnownLine(line) ? [] : names)));
    // "High", "low" and "open" more often say something else, and a "gain" may be any line's.
    const entries = [...lines].flatMap(([line, names]) =>
      names
        .filter((name) => own.has(name) && name.length > 1 && !/^(?:high|low|open)$/.test(line))
        .map((name): Entry => [
          whole(loosely(name)),
          { dimension: "line", ids: [line], isHint: /^(?:gain|cost|value)$/i.test(name) },
        ]),
    );
    this.#lines = [...glossary, ...entries];
  }

  in(text: string): Mention[] {
    const lower = text.toLowerCase();
    const subjects = [...this.#subjects].flatMap(([id, names]) =>
      [...names]
        .flatMap((name) => companyPatterns(name, text, lower))
        .map((pattern): Entry => [pattern, { dimension: "subject", ids: [id] }]),
    );
    const segments = segmentPatterns(this.#segments, lower).map(([id, pattern]): Entry => [
      whole(pattern),
      { dimension: "segment", ids: [id] },
    ]);
    const found = [...subjects, ...segments, ...this.#lines].flatMap(([pattern, mention]) =>
      [...text.matchAll(pattern)].map(({ index, 0: name }) => ({
        ...mention,
        start: index,
        end: index + name.length,
      })),
    );
    const periods = periodsIn(text).map((each): Mention => ({ ...each, dimension: "period", ids: [] }));
    return withoutOverlaps([...found, ...periods, ...this.#strangersIn(text)], text).flatMap((mention) => {
      if (isCause(mention, text)) return [];
      const parts = mention.ids.flatMap((id) => this.#parts.get(id) ?? []);
      return mention.dimension === "segment" && parts.length > 0 ? { ...mention, parts } : mention;
    });
  }

  /** Names that the results do not give: one that a ticker abbreviates, or else another company's. */
  #strangersIn(text: string): Mention[] {
    const subjects = [...this.#subjects];
    const allNamed = subjects.length > 0 && subjects.every(([, names]) => names.size > 1);
    // A word of the results' own text, such as a country's name, is no stranger.
    const owners = new Set(
      [...text.matchAll(STRANGER)].flatMap(([word]) =>
        this.#texts.some((each) => each.includes(word)) ? [] : word,
      ),
    );
    const tickers = new Map<string, string[]>();
    return [...text.matchAll(/(?<![\p{L}\p{N}])\p{Lu}[\p{L}&]+/gu)].flatMap(({ index: start, 0: word }) => {
      if (COMMON_WORDS.test(word) || (allNamed && !owners.has(word))) return [];
      const known =
        tickers.get(word) ??
        subjects.flatMap(([id, names]) =>
          abbreviates(id, word) ||
          [...names].some((name) => word[3] && (name.startsWith(word) || name.split(" ", 2)[1] === word))
            ? id
            : [],
        );
      tickers.set(word, known);
      const [isGuess, end] = [known.length === 0, start + word.length];
      return isGuess && !allNamed
        ? []
        : { dimension: "subject", ids: isGuess ? [word] : known, isGuess, start, end };
    });
  }
}
