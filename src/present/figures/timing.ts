import { startOf, statedTime, timeOfPhrase } from "./dating.ts";
import { isFlow } from "./glossary.ts";
import type { Place } from "./place.ts";
import * as times from "./time.ts";
import { changeIn, isRestated } from "./wording.ts";

/** Works out when a figure is from how it stands in its sentence: in a comparison, a list or a range. */

type Time = times.Time;
const { earlier, either, highest, lowest, named, newest, oldest, orElse, partsOf, reported, stretch } = times;

/** Words that pick a period out of several. */
const POINTERS: [RegExp, (scope: Time) => Time][] = [
  [
    /\b(?:peak\w*|high(?:est)?|best|record|strongest|biggest|largest|topp(?:ed|ing) out|max\w*)\b(?! (?:single |operating )?(?:business|segment|piece|line|market|region|division|category))/i,
    highest,
  ],
  [/\b(?:trough\w*|bottom(?:ed|ing)?|low(?:est)?|worst|weakest|s(?:low|mall|oft)est|minimum)\b/i, lowest],
  [
    /\b(?:beg[aiu]n|start(?:ed|ing)?\b(?! from| an? | paying)|enter(?:ed|ing)|open(?:ed|ing) (?:the|¤)|(?:year|¤) opened|first ¶)/i,
    oldest,
  ],
  [/\b(?:end(?:ed|ing)?\b|finish|exit|clos(?:ed|ing) (?:out|the|¤)|last ¶)/i, newest],
];
const EXTREME = /peak|trough|bottom|\b(?:high|low)\b(?! ¶|,)|st quarter/i;
const QUARTERLY = /\bquarter(?:s|ly)\b|\b(?:each|every|by|per|a|\w+st) quarter\b/i;
const PRESENT = /\b(?:is|are|has|have|stands?|sits?|remains?|holds?|carries|(?:it|that)['’]s)\b|['’][rv]e\b/i;

/** The periods within which words such as "peaked" or "in total" are meant. */
export function scopeOf(place: Place): Time {
  const source = place.find("period", ({ period }) => !period?.day && period?.weekday === undefined);
  const base = place.find("base", ({ period }) => period?.relative !== "before");
  const [stated, isCarried] = [statedTime(place), !source || source.reach === "context"];
  if (base && (base.reach !== "context" || isCarried)) {
    const [{ count = 0, span } = {}] = base.periods;
    if (count < 2)
      return stretch(either(...base.members.map((each) => startOf(place, each, stated))), stated);
    const last = newest(span === "quarter" ? partsOf(stated) : either(stated, !source && named({ span })));
    return stretch(orElse(earlier(last, { steps: count - 1 }), oldest(reported)), last);
  }
  const [period = {}] = source?.periods ?? [];
  if (period.relative === "week") return named(period);
  if (!source || period.span === "quarter" || (period.relative && !period.span)) return reported;
  const within = partsOf(stated);
  return (series) => (isCarried && within(series).length < 2 ? reported : within)(series);
}

/** What a change that ends at some time is measured from. */
export function baseOf(place: Place, end: Time): Time {
  const { phrase, sentence, recent } = place;
  const source = place.find("base");
  const stated = source && either(...source.members.map((each) => startOf(place, each, end)));
  // A stretch of time that opens a sentence or heads a list holds for every "from" in it.
  const isLevel = phrase.role === "comparison" || isBracketedPeer(place) || phrase.list.length > 1;
  const isHeading =
    source?.isSpent === false &&
    (isLevel ? source.periods.every(({ year }) => year) : source.periods.every(({ months }) => months));
  const isOfClause = source?.reach === "clause" && !(source.isSpent && place.names("period"));
  if (stated && (place.names("base") || isOfClause || isHeading)) return stated;
  // Otherwise a change may be between any periods that are spoken of, but "up from $4B" is the one before.
  const isFromTo = phrase.list[1]?.opener === "to" && place.named("period").length === 0;
  const isChange = changeIn(phrase.lead, phrase.tail) !== "";
  const others = phrase.role !== "comparison" || isFromTo || isChange ? [...recent, ...sentence] : [];
  // A second "from" may go back as far as the first.
  if (phrase.opener === "from") others.push(...place.before.filter(({ opener }) => opener === "from"));
  // A table's "Change" is from the first of the periods before it.
  const columns = place.headings ? (place.find("period")?.periods ?? []) : [];
  return either(
    stated,
    columns.length > 1 && oldest(either(...columns.map(named))),
    times.previous(end),
    ...others.map((each) => each !== phrase && timeOfPhrase(place, each)),
  );
}

export function pointerIn({ phrase, before }: Place): ((scope: Time) => Time) | undefined {
  const opening = phrase.opener === "with" && !before.at(-1)?.figure ? before.at(-1)?.shape : "";
  return POINTERS.find(([pointer]) => pointer.test(`${opening} ${phrase.shape}`))?.[1];
}

/** "Peaked at" or "began the year with". */
function pointedTime(place: Place, stated: Time): Time | undefined {
  const [{ phrase }, source, pick] = [place, place.find("period"), pointerIn(place)];
  const isExact = source?.periods.every(
    (each) => each.quarter ?? each.month ?? each.day ?? each.weekday ?? each.months,
  );
  const isOwn = source?.reach !== "context" && !source?.isSpent && source?.periods[0]?.relative !== "last";
  if (!pick || (isExact && isOwn)) return undefined;
  const picked = either(pick(scopeOf(place)), QUARTERLY.test(place.words) && pick(partsOf(scopeOf(place))));
  // "The highest margin" may be among companies, and "ended 2024 with" may go on to the whole year's figure.
  const isOfTime = (pick === oldest || EXTREME.test(phrase.shape)) && source?.reach !== "phrase";
  const isSure = isOfTime || (pick !== newest && QUARTERLY.test(phrase.lead));
  return (series) => {
    const [{ when, line = "" } = {}] = series;
    // A year begins with the balance that the one before ended with.
    const opening = pick === oldest && !isFlow(line) && earlier(stated);
    return (when?.span ? either(picked, opening, !isSure && stated) : picked)(series);
  };
}

/** Figures that are listed with nothing to tell them apart are in the order of time. */
function listedTime(place: Place, stated: Time): Time | undefined {
  const { list } = place.phrase;
  const [first, second] = list.slice(0, 2).map((each) => place.outline.placeOf(each));
  const differ = (dimension: "subject" | "segment" | "line" | "period"): boolean =>
    first?.find(dimension)?.members[0] !== second?.find(dimension)?.members[0];
  const isDated =
    differ("period") &&
    (list.length === 2 || second?.names("period") || (place.names("period") && place !== first));
  const isCompared = list.some(({ role, opener }) => role === "comparison" && opener !== "from");
  // As many figures as there are companies just before them are those companies'.
  const isOfCompanies =
    place.near(2).some((span) => place.ids("subject", [span]).length === list.length) &&
    !first?.names("subject") &&
    list[0]?.opener !== "from" &&
    !list[1]?.opener.match(/to|→|->/);
  const isNamedApart = differ("subject") || differ("segment") || differ("line");
  if (!second || isOfCompanies || isDated || isCompared || isNamedApart) return undefined;
  const index = list.indexOf(place.phrase);
  const ends = [stated, partsOf(stated), scopeOf(place)].map((end) =>
    earlier(newest(end), { steps: list.length - 1 - index }),
  );
  const fromStart = earlier(oldest(partsOf(stated)), { steps: -index });
  return either(fromStart, ...(list.length === 2 && index === 0 ? [baseOf(place, stated)] : ends));
}

/** "$5B ($4B)": a figure stands alone in brackets after another of its kind. */
export function isBracketedPeer({ phrase, before }: Place): boolean {
  const { figure, shape } = phrase;
  return /^\(\s*#\s*$/.test(shape) && !figure?.sign && before.at(-1)?.figure?.kind === figure?.kind;
}

/** The period of a level, or the one in which a change ends. */
export function timeOf(place: Place): Time {
  const [{ phrase }, source, stated] = [place, place.find("period"), statedTime(place)];
  if (place.passage.isUnheaded && !source) return (series) => series;
  if (phrase.isRange) {
    const scopes = [scopeOf(place), partsOf(scopeOf(place))];
    return either(...scopes.map(highest), ...scopes.map(lowest), !source && times.latest);
  }
  // "Since 2023, when it was $4B".
  const last = place.before.at(-1);
  const since = phrase.opener === "when" && !place.names("period") ? last?.groups.at(-1) : undefined;
  if (since?.dimension === "base")
    return either(...since.members.map((each) => startOf(place, each, stated)));
  const worked = pointedTime(place, stated) ?? listedTime(place, stated);
  if (worked || source?.reach === "phrase") return worked ?? stated;
  if (isRestated(place.words)) return stated;
  // A heading such as "FY2025 (FY2024 in brackets)" dates the figures in brackets.
  if (isBracketedPeer(place) && place.find("base")) return baseOf(place, stated);
  // "After a 2% rise" is of the same time as the rest of its sentence.
  const isAlongside = phrase.opener === "after" || changeIn(phrase.lead, phrase.tail) !== "";
  if (phrase.role === "comparison") return either(baseOf(place, stated), isAlongside && stated);
  const isPresent =
    source?.reach === "context" &&
    source.isSpent &&
    [...place.before, phrase].some(({ lead }) => PRESENT.test(lead));
  const isNext = source?.isSpent && /\bthen \w+/.test(phrase.lead);
  return either(stated, isPresent && times.latest, isNext && earlier(stated, { steps: -1 }));
}
