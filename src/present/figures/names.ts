import type { Evidence } from "./evidence.ts";
import { GLOSSARY, isKnownLine } from "./glossary.ts";
import { type Period, periodsIn } from "./periods.ts";

export type Dimension = "subject" | "segment" | "line" | "period";

/** Words that name a subject, a segment, a line or a period. */
export interface Mention {
  dimension: Dimension;
  start: number;
  end: number;
  /** What they may stand for. The segment "" is the whole company. */
  ids: string[];
  period?: Period;
}

type Entry = { dimension: Dimension; pattern: RegExp; ids: string[] };

const LEGAL =
  /\(.*\)|\/\w+\/?$|\.com\b|^the |[,&]? \b(?:inc|corp|corporation|co|company|ltd|limited|plc|holdings?|group|s\.?a|n\.?v|ag|se)\b\.?/gi;
const COMMON_WORDS =
  /^(?:the|a|an|it|its|that|this|there|here|what|who|let|they|we|you|he|she|which|both|each|one|today|yesterday|tomorrow|\w+day|year|quarter|company|group|management|street|wall|analysts?|moody|poor|sec|ceo|cfo|board|and|of|for|general|american|united|first|bank|new|international|global|national|other|all|total|net|also|then|still|growth|business|firm|segment|operations|portfolio)$/i;
/** A capitalised word that owns or reports something is taken for a company. */
const STRANGER =
  /(?<![\p{L}\p{N}])\p{Lu}[\p{L}&]+(?=['’]s\b| (?:reported|posted|earned|generated|booked|had|spent|holds)\b)/gu;
const SEGMENT_NAMES: [RegExp, string][] = [
  [/^(?:the )?(?:united states|u\.?s\.?a?)$/i, "united states|u\\.s\\.?|domestic(?:ally)?"],
  [/^(?:greater )?china$/i, "china|chinese"],
  [/^europe$/i, "european"],
  [/^japan$/i, "japanese"],
];

const escape = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const loosely = (name: string): string =>
  escape(name.trim())
    .replace(/,? (?:and|&) /g, ",? (?:and|&) ")
    .replace(/(?<=\w)[ -](?=\w)/g, "[ -]?")
    .replace(/s?$/, "s?");
// Chinese and Japanese have no spaces, so only Latin letters end a word.
const whole = (pattern: string, flags = "giu"): RegExp =>
  new RegExp(`(?<![\\p{sc=Latin}\\d])(?:${pattern})(?![\\p{sc=Latin}\\d])`, flags);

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
  /^[A-Z]{3,5}$/.test(ticker) &&
  new RegExp(`^${ticker.replace(/(.)\1/g, "$1").split("").join(".*")}`, "i").test(word);

/** Finds where a text names what the results are about. */
export class Names {
  readonly #entries: Entry[];
  /** Every name of each subject, by its first. */
  readonly #subjects = new Map<string, Set<string>>();

  constructor(evidence: Evidence[], companies: string[][]) {
    const segments = new Set<string>();
    const [lines, known] = [new Map<string, string[]>(), new Map<string, string[]>()];
    for (const names of [...companies, ...new Set(evidence.map(({ subjects }) => subjects))])
      if (names[0])
        this.#subjects.set(names[0], new Set([...(this.#subjects.get(names[0]) ?? []), ...names]));
    for (const { segment, line, lineNames } of evidence) {
      if (segment) segments.add(segment);
      if (line && !isKnownLine(line)) lines.set(line, lineNames);
      else if (line && lineNames.length > (known.get(line)?.length ?? 1)) known.set(line, lineNames);
    }
    // The glossary names its own lines, but an alias such as "shares" must not go to the volume alone.
    const taken = new Set([...lines.values()].flat());
    for (const [line, names] of known)
      lines.set(
        line,
        names.filter((name) => taken.has(name)),
      );
    glossary ??= GLOSSARY.flatMap(([pattern, ids]) =>
      alternatives(pattern).map((name): Entry => ({ dimension: "line", pattern: whole(name), ids })),
    );
    const entry = (dimension: Dimension, id: string, names: string[]): Entry[] =>
      names.filter((name) => name.length > 3).map((name) => ({ dimension, pattern: whole(name), ids: [id] }));
    const segmentNames = (name: string): string[] => [
      loosely(name),
      loosely(name.replace(/,.*| (?:segment|revenues?|products|business)$/i, "")),
      `${escape(name.split(" ")[0] ?? "")}(?= (?:business|segment|unit|division|arm|revenues?|sales))`,
      // A label is often cut to its first word.
      ...(/^\S+(?= )/.exec(name) ?? []).flatMap((word) =>
        COMMON_WORDS.test(word) ? [] : `${escape(word)}(?= *[|:])`,
      ),
      ...SEGMENT_NAMES.flatMap(([form, other]) => (form.test(name) ? [other] : [])),
    ];
    this.#entries = [
      ...[...segments].flatMap((name) => entry("segment", name, segmentNames(name))),
      ...(segments.size > 0
        ? entry("segment", "", [
            "overall|company-?wide|consolidated|total(?= (?:net |company )?(?:revenue|sales|operating))|^total",
          ])
        : []),
      ...glossary,
      ...[...lines].flatMap(([line, names]) => entry("line", line, names.filter(Boolean).map(loosely))),
    ];
  }

  in(text: string): Mention[] {
    const found = [...this.#subjectEntries(text), ...this.#entries].flatMap(({ dimension, pattern, ids }) =>
      [...text.matchAll(pattern)].map(({ index, 0: name }): Mention => ({
        dimension,
        ids,
        start: index,
        end: index + name.length,
      })),
    );
    const periods = periodsIn(text).map((each): Mention => ({ ...each, dimension: "period", ids: [] }));
    const longestFirst = [...found, ...periods, ...this.#strangersIn(text)].sort(
      (a, b) => a.start - b.start || b.end - a.end,
    );
    const kept: Mention[] = [];
    for (const mention of longestFirst) {
      const last = kept.at(-1);
      if (!last || mention.start >= last.end) kept.push({ ...mention });
      else if (
        last.dimension === mention.dimension &&
        last.start === mention.start &&
        last.end === mention.end
      )
        last.ids = [...new Set([...last.ids, ...mention.ids])];
    }
    return kept;
  }

  /** A ticker counts only in capitals, since many are words. A name counts by its first words too. */
  #subjectEntries(text: string): Entry[] {
    const lower = text.toLowerCase();
    return [...this.#subjects].flatMap(([id, names]) =>
      [...names].flatMap((name) => {
        const short = name.replace(LEGAL, "").trim();
        const words = short.split(/\s+/);
        const isTicker = /^[A-Z][A-Z.-]{0,5}$/.test(name);
        const nicknames = words.slice(0, 2).filter((word) => word.length > 2 && !COMMON_WORDS.test(word));
        const entry = (pattern: RegExp): Entry => ({ dimension: "subject", pattern, ids: [id] });
        const present = (each: string): boolean => each.length > 1 && lower.includes(each.toLowerCase());
        if (isTicker) return text.includes(name) ? [entry(whole(escape(name), "gu"))] : [];
        return [
          ...[name, short, nicknames[0] ?? ""].filter(present).map((each) => entry(whole(escape(each)))),
          ...nicknames
            .slice(1)
            .filter(present)
            .map((each) => entry(whole(`(?<!\\p{Lu}\\p{L}* )${escape(each)}(?=['’]s)`, "gu"))),
        ];
      }),
    );
  }

  /** Names that the results do not give: one that a ticker abbreviates, or else another company's. */
  #strangersIn(text: string): Mention[] {
    const subjects = [...this.#subjects];
    const allNamed = subjects.length > 0 && subjects.every(([, names]) => names.size > 1);
    const owners = new Set([...text.matchAll(STRANGER)].map(([word]) => word));
    return [...text.matchAll(/(?<![\p{L}\p{N}])\p{Lu}[\p{L}&]+/gu)].flatMap(
      ({ index, 0: word }): Mention[] => {
        if (COMMON_WORDS.test(word) || (allNamed && !owners.has(word))) return [];
        const known = subjects.filter(([id]) => abbreviates(id, word)).map(([id]) => id);
        const ids = known.length > 0 ? known : allNamed ? [word] : [];
        return ids.length > 0 ? [{ dimension: "subject", ids, start: index, end: index + word.length }] : [];
      },
    );
  }
}
