import type { Evidence } from "./evidence.ts";
import { type Group, groupsOf, type Masked, shapeOf } from "./groups.ts";
import { contains, type Span, within } from "./layout.ts";
import type { Written } from "./scan.ts";
import { AND, HEDGE, isMultiple, MOVED_AFTER, suggestsChange } from "./wording.ts";

/** A part of a sentence with at most one figure. */
export interface Phrase extends Span {
  /** The word or mark that begins it. */
  opener: string;
  figure: Written | undefined;
  groups: Group[];
  /** The phrases of one clause make one statement: "sales rose 5%", "to $4B", "from $3.8B". */
  clause: number;
  /** What a comparison or an aside names holds only inside it. */
  role: "main" | "comparison" | "aside";
  /** Its words before and after the figure. */
  lead: string;
  tail: string;
  /** Its words with a sign for each name and figure: see `Masked`. */
  shape: string;
  /** The phrases whose figures are listed with its own, itself included. */
  list: Phrase[];
  /** Its figure is an end of a range, as in "between 4% and 6%" or "$4–6B". */
  isRange?: boolean;
  /** What its figure turned out to be, which helps to read the figures after it. */
  matched?: Evidence;
  /** What it was said to be, whether or not it is. No other figure can be that too. */
  claimed?: Set<string>;
}

const COMPARISON = [
  String.raw`(?<!(?:starting|apart|aside|c[ao]m(?:e|es|ing)) )from(?! +(?:(?:the |its )?§|¶|(?:the )?¤_* *(?:to|through|until) +(?:the )?¤))`,
  String.raw`versus|vs\b\.?|against|compar(?:ed|es?|ing)(?: \w+ly)? (?:with|to)|(?<=comparing [^,#]{1,60})with|unlike|after|following(?= +(?:an? )?#)|instead of|as opposed to|relative to|(?<=\()was|(?<=(?:flat|level|unchanged|up|down|improvement|in line) )(?:on|with)(?= +(?:the )?#)`,
  String.raw`(?:than|ahead of|(?:short|shy|north|south) of|eclips\w+|dwarf\w*|behind|above|below|under|exceed\w*|overshot|top(?:s|ped|ping)|surpass\w*|trail(?:s|ed)|lag(?:s|ged|ging)|beat(?:s|ing)?|out-?(?:pac|gr[eo]w|earn|strip)\w*)(?! +(?:an? )?[#\d]| +(?:by|at|with|half|twice|a third|a quarter|doubl\w+|tripl\w+|offset)\b| *[,.;])`,
  "(?<=(?:menos|más|mais|plus|moins) )(?:do )?que|(?<=(?:mehr|weniger|höher|niedriger) )als",
  "(?:von|de|da|van)(?= #_*[^#,]{0,30} (?:auf|a|à|para|naar) #)|gegenüber|nach|frente al?|contre|contra|ante|rispetto a[il]?|desde",
].join("|");
const CAUSE =
  "(?:driven|led|helped|lifted|hurt|boosted|offset) by|thanks to|despite|due to|because of|including";
const CONJUNCTION = String.raw`while|whereas|but|yet|so|(?:al)?though|because|when|where|which|with|before(?= +\w+ing)|(?<!#_* of [^#,]{1,40})as(?= +(?:the |its )?[@§¶][^#,]{0,80}#)|während|mientras|pero|aber|mais que|tandis|mentre`;
/** A word or two in brackets, as in "$5B (Q3)", stay in their phrase. */
const REMARK = "[^()#, ]{1,60}(?: [^()#, ]{1,60})?";
const CUT = new RegExp(
  String.raw`(?<![\p{L}_-])(?:(?<comparison>${COMPARISON})|(?<cause>${CAUSE})|(?<clause>${CONJUNCTION})|${AND}|or|(?<=#[^#]{0,40})(?:from|between|across)(?= +[@§¶]_* \(#)|(?:to|by|auf|naar|à)(?=${HEDGE} *\(?#))(?![\p{L}-])` +
    String.raw`|(?<stop>[;—·•；]| [–-] )|[,:、，→]|->|\((?!${REMARK}\))|(?<!\(${REMARK})\)`,
  "giu",
);
const SEPARATOR = new RegExp(`^(?:[,:、，]|${AND}|)$`);
const LISTING = new RegExp(`^(?:,|${AND}|to|→|->|vs\\.?|versus|against|)$`);
const BEFORE_RANGE = new RegExp(
  `\\b(?:between|rang\\w+(?: from| of)?|varied from|band (?:of|is)|spans?|spann\\w+|r[au]n(?:s|ning)? from|swings?[a-z ,]{0,15} from)${HEDGE} *$`,
  "i",
);
/** Before a figure, these words say nothing new, and those of `GOES_ON` begin no new statement. */
const BARE = new RegExp(`^(?:\\s*(?:then|at|finally|now|[/–-]))*${HEDGE}\\s*$`, "i");
const GOES_ON = new RegExp(`^(?:\\s*(?:up|down|for|at))*${HEDGE}\\s*$`, "i");

/** Whether a figure is one of two that are set against each other, as in "$9B to $2B". */
export const isScore = ({ list: [first, second, third], isRange }: Phrase): boolean =>
  !third && !isRange && first?.opener !== "from" && /^(?:to|v|against)/.test(second?.opener ?? "");

type Cut = Span & { opener: string; kind?: string | undefined };

function cutsOf(mask: string, span: Span, figures: Written[], groups: Group[]): Cut[] {
  const cuts = [...mask.slice(span.start, span.end).matchAll(CUT)]
    .map(({ index, 0: word, groups: kinds = {} }): Cut => {
      const [start, kind] = [span.start + index, Object.keys(kinds).find((name) => kinds[name])];
      const opener = /^(?:von|de|da|van)$/.test(word) ? "from" : word.trim().toLowerCase();
      return { start, end: start + word.length, opener, kind };
    })
    .filter((cut) => !groups.some(({ start, end }) => start <= cut.start && cut.start < end));
  // Where nothing parts two figures, the first keeps the words that are attached to it.
  for (const [index, figure] of figures.slice(0, -1).entries()) {
    const gap = { start: figure.end, end: figures[index + 1]?.start ?? span.end };
    const [after = ""] = MOVED_AFTER.exec(mask.slice(gap.start, gap.end).replace(/^ less /, "")) ?? [];
    const end = within(gap, groups).findLast(({ isAttached }) => isAttached)?.end ?? gap.start + after.length;
    if (!cuts.some((cut) => contains(gap, cut))) cuts.push({ start: end, end, opener: "" });
  }
  return [{ start: span.start, end: span.start, opener: "" }, ...cuts.sort((a, b) => a.start - b.start)];
}

/** Joins each figure that stands alone after another of its kind to that one's list. */
function linkLists(phrases: Phrase[], mask: string): void {
  for (const [index, phrase] of phrases.entries()) {
    const last = phrases.slice(0, index).findLast(({ role }) => role !== "aside" || phrase.role === "aside");
    const [a, b] = [last?.figure, phrase.figure];
    const isAlike = a && b && (a.kind === "percent") === (b.kind === "percent") && a.isPoints === b.isPoints;
    const isBare = BARE.test(phrase.shape.split("#")[0]?.trim().slice(phrase.opener.length) ?? "");
    if (!last || !isAlike || !isBare || !LISTING.test(phrase.opener) || /[^\s/–-]/.test(last.tail)) continue;
    const isRange =
      /^[\s–-]*$/.test(last.tail + phrase.lead) ||
      /^ (?:range|band)/.test(phrase.tail) ||
      BEFORE_RANGE.test(mask.slice(Math.max(0, a.start - 40), a.start));
    if (isRange) for (const each of [last, phrase]) Object.assign(each, { isRange, role: "main" });
    last.list.push(phrase);
    phrase.list = last.list;
  }
}

function isCompared({ kind, opener }: Cut, words: string, figure?: Written, last?: Phrase): boolean {
  // "Five times Plum's $4B".
  if (!opener && last?.figure && isMultiple(last.figure) && /['’]s $/.test(last.tail + words)) return true;
  // "Ahead of its trend at 9%" gives the subject's own figure.
  if (kind === "comparison") return !figure || !/^[^@§¤¶]* at *$|\b(?:is|are|was|were|came)\b/.test(words);
  // "Against $4B and Plum's $3B" compares it with two.
  const isBare = BARE.test(words.replace(/[@§]['’]s|¤(?:['’]s)?/, ""));
  return (
    last?.role === "comparison" && !!figure && last.figure?.kind === figure.kind && opener === "and" && isBare
  );
}

function beginsClause({ kind, opener }: Cut, words: string, hasFigure: boolean): boolean {
  if (kind) return kind === "cause" ? hasFigure : kind !== "comparison";
  return SEPARATOR.test(opener) && (hasFigure ? !GOES_ON.test(words) : opener !== ",");
}

/** Splits a sentence into phrases, so that each figure stands with the names that are its own. */
export function phrasesOf({ text, mask, ...all }: Masked, span: Span): Phrase[] {
  const figures = within(span, all.figures);
  const groups = groupsOf(mask, span, figures, within(span, all.mentions));
  const cuts = cutsOf(mask, span, figures, groups);
  const phrases: Phrase[] = [];
  // A whole sentence in brackets is read as any other.
  const isAside = ({ start }: Cut): boolean =>
    start === span.start && /[.!?]\)\s*$/.test(text.slice(start, span.end + 2));
  let [clause, isInBrackets] = [0, false];
  let empty: Cut | undefined;
  for (const [index, own] of cuts.entries()) {
    const end = cuts[index + 1]?.start ?? span.end;
    if (own.opener === "(" || own.opener === ")") isInBrackets = own.opener === "(" && !isAside(own);
    // Of two cuts side by side, as in "; and", the one that says more counts.
    const cut = empty?.kind && !own.kind ? empty : own;
    empty = /[\p{L}#@§¶¤]/u.test(mask.slice(own.end, end)) ? undefined : cut;
    if (empty) continue;

    const [figure] = within({ start: own.end, end }, figures);
    const words = shapeOf(mask, own.end, figure?.start ?? end);
    const last = phrases.at(-1);
    // A figure that stands alone, as in "Sales: $5B" or "rose to $5B", is one phrase with the words before it.
    const isAlone = figure && BARE.test(words) && (!cut.kind || /^(?:with|[—–-])$/.test(cut.opener));
    // In "Pear beats Plum: $5B", the words before the colon are no label.
    const isTimeOnly =
      (last?.groups[0] && last.groups.every(({ dimension }) => dimension === "period")) || isInBrackets;
    const isLabelled =
      (cut.opener === ":" && isTimeOnly) || (isInBrackets && !/^v/.test(cuts[index + 1]?.opener ?? ""));
    const head =
      isAlone && !last?.figure && (last?.role === "main" || isLabelled) ? phrases.pop() : undefined;
    const isComparison = isCompared(cut, words, figure, last);
    if (!head && !isInBrackets && (!isComparison || cut.opener) && beginsClause(cut, words, !!figure))
      clause++;
    const role = isInBrackets || (cut.kind === "cause" && !figure) ? "aside" : "main";
    const { start, opener } = head ?? cut;
    const phrase: Phrase = {
      ...{ start, end, opener, figure, clause, list: [], shape: shapeOf(mask, start, end) },
      groups: within({ start, end }, groups),
      role: head?.role ?? (isComparison ? "comparison" : role),
      lead: text.slice(start, figure?.start ?? end),
      tail: figure ? text.slice(figure.end, end) : "",
    };
    phrase.list.push(phrase);
    phrases.push(phrase);
  }
  linkLists(phrases, mask);
  // The period in "up from 2023" is a base, but not that in "highlights from 2023" or "faster than sales in 2023".
  const isChange = figures.length > 0 || suggestsChange(text.slice(span.start, span.end));
  for (const [at, { role, figure, opener, shape, groups: own }] of phrases.entries()) {
    const isBase = opener === "from" ? isChange : !/[@§¶] (?:in|for|during) ¤/.test(shape);
    if (role === "comparison" && !figure && isBase && phrases[at + 1]?.opener !== "when")
      for (const group of own) if (group.dimension === "period") group.dimension = "base";
  }
  return phrases;
}
