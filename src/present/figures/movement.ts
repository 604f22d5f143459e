import type { Place } from "./place.ts";
import { changeIn, movementIn, suggestsChange } from "./wording.ts";

export interface Movement {
  /** Whether a figure's words make it a level, a difference, or allow both. */
  form: "level" | "change" | "either";
  /** The word that says which way it went, such as "fell". */
  way: string;
}

const CHANGE_HEADING =
  /\b(?:change|chg|growth|yoy|y\/y|qoq|q\/q|diff\w*|delta|gap|move|increase|decrease)\b|Δ|^\W*vs\b/i;
const BY = /\bby(?: [^\s¶@§]+){0,2}\s*#/;
const PASSIVE = /(?:fund|back|support|offset|cover|follow)\w* *$/;
const TO =
  /\b(?:to|from|auf|(?:up|down|\w+ly) at)(?: (?:about|roughly|around|just|nearly|almost|over|an?|\S+['’]s))*\s*$/i;

/** Reads whether a figure is a level or a change, and which way its words say that it went. */
export function movementOf({ phrase, before, sentence, headings, outline, near }: Place): Movement {
  const { lead, tail, figure, opener, shape } = phrase;
  // "Keeps climbing ($4B → $5B)".
  if (/^(?:→|->)$/.test(phrase.list[1]?.opener ?? "") && !figure?.sign && figure?.kind === "money")
    return { form: "level", way: "" };
  const last = before.at(-1);
  // In "$5B below last year's" the word begins the next phrase.
  const next = sentence[before.length + 1];
  const isAdjacent = next?.role === "comparison" && next.start === phrase.end && !next.figure && !tail.trim();
  const worded = changeIn(lead, isAdjacent ? next.opener : tail);
  const [own, isBy] = [movementIn(lead), BY.test(shape)];
  const ways = before.map((each) => changeIn(each.lead, each.tail) || movementIn(each.lead + each.tail));
  const carried = ways.findLast(Boolean) ?? "";
  if (worded || figure?.isPoints || isBy || CHANGE_HEADING.test(headings)) {
    // "Licensing adds $5B", "a gain of $5B" and "backed by $5B" may be levels.
    const isAmountBy = own !== "" || (opener === "by" && !PASSIVE.test(last?.tail ?? ""));
    const isSure = isBy ? isAmountBy : !/^(?:add|gain|ahead)/i.test(worded) && !/grow/i.test(headings);
    const carries = isBy ? isSure : !shape.includes("¶");
    const way = worded || own || movementIn(headings) || (carries ? carried : "");
    return { form: isSure ? "change" : "either", way };
  }
  if (TO.test(lead) && !phrase.isRange) {
    // In "rose from $4B to $5B" the verb stands two phrases back.
    const verb =
      last?.opener === "from" && opener === "to" ? before.at(-2) : opener === "from" ? last : undefined;
    return { form: "level", way: own || (verb && !verb.figure ? movementIn(verb.lead) : "") };
  }
  if (phrase.role === "comparison" && !suggestsChange(lead + tail)) {
    // "Grew 5%, against 4% for Plum" compares two changes.
    const alike = before.filter(
      (each) => each.clause === phrase.clause && each.figure?.kind === figure?.kind,
    );
    if (alike.some((each) => changeIn(each.lead, each.tail))) return { form: "either", way: "" };
    return { form: "level", way: movementIn(opener === "than" && last ? last.tail || last.lead : opener) };
  }
  const isPlainLevel = /¶.*\b(?:was|were|is|are|of|at)\s*#/.test(shape) && !suggestsChange(lead + tail);
  const mayBeChange = figure?.sign || near(1).map(outline.wordsIn).some(suggestsChange);
  if (isPlainLevel || !mayBeChange) return { form: "level", way: "" };
  // In "rose $5B, or 6%", the second figure is the same change.
  const restates = last?.figure && /^\W*(?:or|and)?\W*(?:[a-z]+ )?#/.test(shape);
  return { form: "either", way: own || movementIn(tail) || (restates ? carried : "") };
}
