import { lastFrom, type Span } from "./layout.ts";
import type { Dimension, Mention } from "./names.ts";
import type { Written } from "./scan.ts";
import { AND, HEDGE, isMultiple } from "./wording.ts";

/** One name, or a list such as "Pear and Plum". */
export interface Group extends Span {
  /** A `base` is the period that a change is measured from, and a `whole` is what a share is of. */
  dimension: Dimension | "base" | "whole";
  members: Mention[];
  /** It follows a figure and belongs to it, as in "$5B in sales". */
  isAttached: boolean;
}

const SIGNS = { subject: "@", segment: "§", line: "¶", period: "¤", figure: "#" };

/** In `mask` each name and figure of a text is a sign, padded with `_` so that everything keeps its place. */
export type Masked = { text: string; mask: string; figures: Written[]; mentions: Mention[] };

export function masked(text: string, figures: Written[], names: Mention[]): Masked {
  const mentions = names.filter(({ start, end }) => (lastFrom(figures, end - 1)?.end ?? 0) <= start);
  const letters = text.replace(/[@§¶¤#]/g, " ").split("");
  for (const each of [...mentions, ...figures]) {
    letters.fill("_", each.start, each.end);
    letters[each.start] = SIGNS["dimension" in each ? each.dimension : "figure"];
  }
  return { text, mask: letters.join(""), figures, mentions };
}

/** A stretch of a masked text without the padding, as in "@'s ¤ ¶ was #". */
export const shapeOf = (mask: string, start: number, end: number): string =>
  mask.slice(start, end).replaceAll("_", "");

const OWNER = "(?:[@¤](?:['’]s)?|the|its|their|th[eo]se|that|all|an?|every|each|total|annual|trailing)";
const PREPOSITION = "in|into|for|at|of|from|during|as|by|over|on|to|since|im|en|de|em|nel|bei|für|pour|para";
const FILLER = `${OWNER}|quarterly|full|end of|year.end|same|additional|extra|new|company['’]s`;
/** What may stand between a figure and a name that belongs to it. */
const LINK = new RegExp(
  String.raw`^(?:['’]s)?[\s)]*(?:(?:(?!${AND}|but|or|than|while|top)[a-z]+ ){0,2}?(?:${PREPOSITION})\s+|\(\s*)?(?:(?:${FILLER})\s+)*$`,
  "i",
);
const LEADS_FIGURE = new RegExp(`^(?:['’]s)? *(?:of|was|were|is|:|\\()?${HEDGE} *#`);
const JOIN = new RegExp(
  `^(?:['’]s)?\\s*(?:(,)|,?\\s*(?:${AND}|&|or)|\\+| / )\\s*(?:(?:in|for|the|its)\\s+)?$`,
  "i",
);
const RANGE = /(?:¤\s*(?:to|through|until|[→–-]|->)|between (?:the )?¤ and)\s*(?:the (?:end of )?)?$/i;
const BASE = /\b(?:since|between|seit|depuis)(?: the)?(?: (?:end|start) of)? +$/i;
/** "Up 5% on 2023" names a base, and "up 5% on Monday" does not. */
const BASE_UNLESS_DAY = /#\)? (?:\w+ |(?:of|in) ¶ )?(?:on|over)(?: the)? $/i;
const IN_BRACKETS = /^(?: [a-z]+){0,3} in (?:brackets|paren)/i;
const SHARE_OF = new RegExp(
  `(?:(?:%|\\b(?:percent(?:age)?|share|proportion|portion|dollar)) of|dollar paid in|^\\W*(?:relative to|scaled by)) (?:${OWNER} )*$`,
  "i",
);
const OF = new RegExp(
  `^ *(?:of|de (?:l[ao]s?|sus?)|del|des|du|vom) (?:${OWNER} |company['’]s |[a-z]+ (?<! (?:as|in|on|into|and) )){0,3}$`,
  "i",
);
const TIMES = new RegExp(`^ *(?:(?:${OWNER}|(?:that|size|value) of|as \\w+ as) )*$`, "i");

/** A name with the shapes of the words around it. `link` runs from the figure before it, if there is one. */
type Setting = Record<"before" | "after" | "link", string> & {
  mention: Mention;
  figure: Written | undefined;
};

function attaches({ mention, before, after, link }: Setting): boolean {
  const own = link.split(/[@§¶¤]/).at(-1) ?? "";
  // In "$5B on sales of $9B", "$5B from 2023's $4B" and "$5B (FY2023: $4B)", the name is the next figure's.
  if (!LINK.test(own) || (/\b(?:on|from|to)\b|^\s*\(?\s*$/.test(own) && LEADS_FIGURE.test(after)))
    return false;
  if (mention.dimension !== "line") return true;
  // "Profit rose 5% on higher sales" is about the profit, but "spent $5B on research" is about the research.
  const isCause = /\b(?:on|from|for|to)\b/.test(own) && /¶[^#,;]*#[^#]*$/.test(before);
  return !isCause && !/\b(?:at|by|over|during|since|out of) (?:(?:the|its|¤) )*$/.test(link);
}

function dimensionOf({ mention, before, after, figure, link }: Setting): Group["dimension"] {
  const { period, dimension, ids } = mention;
  if (period) {
    const isDay = (period.day ?? period.weekday) !== undefined;
    return period.isBase ||
      (figure && isMultiple(figure) && /^ (?:its|the|their|that of) $/.test(link)) ||
      IN_BRACKETS.test(after) ||
      BASE.test(before) ||
      (!isDay && BASE_UNLESS_DAY.test(before) && !/\bto # over $/.test(before))
      ? "base"
      : "period";
  }
  // In "twice Plum's $5B" the name is the next figure's.
  if (dimension !== "line" && /^['’]s #/.test(after)) return dimension;
  const isShare = figure?.kind === "percent" && !figure.isPoints && OF.test(link);
  const isRatioName = /^ ?\/|^.to.¶/.test(after) || ids.includes("price_to_earnings");
  const isTimes = figure && isMultiple(figure) && TIMES.test(link) && !isRatioName;
  const isDivisor = dimension === "line" && /¶(?: ?\/ ?|-to-| to )$/.test(before);
  return isShare || isTimes || isDivisor || SHARE_OF.test(before) ? "whole" : dimension;
}

/** A sentence's names, with those that are listed together joined. */
export function groupsOf(mask: string, span: Span, figures: Written[], mentions: Mention[]): Group[] {
  const groups: Group[] = [];
  for (const [index, mention] of mentions.entries()) {
    const { start, end } = mention;
    const [last, next] = [groups.at(-1), mentions[index + 1]];
    const figure = figures.findLast((each) => each.end <= start);
    const before = shapeOf(mask, Math.max(span.start, start - 120), start);
    const after = shapeOf(mask, end, Math.min(span.end, end + 120));
    const link = figure ? shapeOf(mask, figure.end, Math.min(start, figure.end + 120)) : "";
    const setting = { mention, before, after, figure, link };
    const isChained = figure !== undefined && (!last || last.start < figure.start || last.isAttached);
    const group = { start, end, members: [mention], dimension: dimensionOf(setting) };

    // In "$5B in 2023 and 2024 brought $6B", the two are no list.
    const isApart =
      (last?.isAttached || (last?.members.length === 1 && /, and (?:the )?$/.test(before))) &&
      /^(?![^#]*(?:\band\b|respectively))[^,;]*#/.test(after);
    const peer = last?.members[0]?.dimension === mention.dimension && !isApart ? last : undefined;
    const joint = peer ? mask.slice(peer.end, start) : "#";
    const [isJoined, isComma] = JOIN.exec(joint) ?? [];
    const goesOn = next?.dimension === mention.dimension && JOIN.test(mask.slice(end, next.start));
    const isRatio = group.dimension === "whole" && joint.includes("/") && !/# ?\/ ?#/.test(after);
    const isListed = isJoined && !isRatio && (!isComma || goesOn || !!peer?.members[1]) && !mention.isHint;
    // "Pear (PEAR)" is one name.
    const repeats = !mention.period && /^\s*\(?$/.test(joint) && peer?.members[0]?.ids[0] === mention.ids[0];
    if (peer && mention.period && RANGE.test(before)) {
      Object.assign(peer, { dimension: "base", end: start });
      groups.push({ ...group, isAttached: peer.isAttached });
    } else if (peer && repeats) peer.end = end + Number(mask[end] === ")");
    else if (peer && isListed && peer.dimension !== "base" && group.dimension !== "base")
      Object.assign(peer, { end, members: [...peer.members, mention] });
    else groups.push({ ...group, isAttached: isChained && attaches(setting) });
  }
  return groups;
}
