import type { Claim } from "./claims.ts";
import { timeAround, timeOfPhrase } from "./dating.ts";
import type { Doubt } from "./doubts.ts";
import type { Facts } from "./series.ts";
import { earlier, either, latest, named, oldest, partsOf, reported, type Time } from "./time.ts";

const UNREAD =
  /\b(?:th(?:e|at) [a-z]+ (?:quarter|half)|the (?:first|second) (?:brought|had|saw|was))\b|# then\W*$/i;
const MOVES_ON = /\b(?:then|before|after|again|until|subsequent\w*|eventually|next)\b/i;
const LEADS_ON = /^\W*(?:and )?(?:before|then)\b|\binto #/;

const always: Time = (series) => series;

/** Companies' years differ, so "FY2025" said of one company's latest year may stand for another's FY2026. */
function isOthersLatest(facts: Facts, { place, subjects }: Claim, isEmpty: boolean): boolean {
  const { isSpent, members: [mention] = [] } = place.find("period") ?? {};
  const dated = isSpent && mention ? place.outline.placeOf(mention) : undefined;
  if (!dated || !subjects.some((each) => dated.find("subject")?.ids.includes(each) === false)) return false;
  const { matched } = dated.phrase;
  const newest = matched ? facts.seriesOf(matched).flatMap(latest) : [];
  return isEmpty || newest.some(({ when }) => when.order === matched?.when.order);
}

/** The other times that a figure may have, where its own is carried over or was not understood. */
export function otherTime(facts: Facts, claim: Claim, { isEmpty, isAstray }: Doubt): Time | undefined {
  const { place, phrase, time, way } = claim;
  const [source, isOwn] = [place.find("period"), place.names("period")];
  const [isCarried, isOfSentence] = [source?.reach === "context", source?.reach === "sentence"];
  if (!isOwn && UNREAD.test(phrase.shape)) return always;
  if (isOthersLatest(facts, claim, isEmpty)) return latest;
  // After a sentence about the year before, a text often goes back to the present.
  if (isCarried && source?.periods.every(({ relative }) => relative === "before")) return latest;
  if (isAstray && /quarterly|each (?:of|quarter)/i.test(place.words)) return partsOf(time);
  // "From $4B to $9B" may span all that is known, and "paid from $9B" is of no other time.
  const isOpenStart = isAstray || !way || (!source && phrase.list.length === 2);
  if (phrase.opener === "from" && !isOwn && !place.find("base") && isOpenStart)
    return either(oldest(reported), !way && timeAround(place));
  // The results have nothing for that time, so its year may have been misread.
  if (isEmpty && source) {
    const undated = source.periods.map((each) => named({ ...each, year: undefined }));
    return either(...undated, isCarried && latest, earlier(latest, { months: 12 }));
  }
  if (isOfSentence && source?.isSpent && (phrase.isRange || MOVES_ON.test(phrase.shape))) return always;
  // In "it dipped to $4B before recovering to $5B", the period is that of the end.
  const next = place.sentence.slice(place.before.length + 1).find(({ figure }) => figure);
  if (next && !isOwn && LEADS_ON.test(next.shape)) return earlier(time);
  // A "which" may be about the whole statement before it, and not its last words.
  if (isOfSentence && phrase.opener === "which")
    return either(...place.before.map((each) => timeOfPhrase(place, each)));
  if (source) return undefined;
  const phrases = place
    .near(3)
    .flatMap(place.outline.phrasesIn)
    .filter(({ figure }) => isEmpty || !figure);
  return either(isEmpty && latest, ...phrases.map((each) => timeOfPhrase(place, each)));
}
