import type { Mention } from "./names.ts";
import { MONTHS_IN, type Period } from "./periods.ts";
import type { Phrase } from "./phrases.ts";
import type { Place } from "./place.ts";
import type { Source } from "./search.ts";
import type { Time } from "./time.ts";
import { earlier, either, latest, named, newest, oldest, orElse, partsOf, previous, sameAs } from "./time.ts";
import { isRestated } from "./wording.ts";

/** Works out which periods a text's words of time name. Many count from another, as "a year earlier" does. */

const known = new WeakMap<Mention, Time>();

const isPartOfYear = ({ quarter, month, span }: Period = {}): boolean =>
  !!(quarter ?? month) && span !== "year";

/** With no period named, a reader takes a figure for that of the question, or else the latest. */
function assumed({ outline }: Place): Time {
  const asked = outline.asked.filter(({ relative = "latest", isBase }) => !isBase && /^la/.test(relative));
  return orElse(either(...asked.map(named)), latest);
}

function timeOfSource(place: Place, source: Source | undefined): Time {
  if (!source) return assumed(place);
  // "Last year (FY2024)" says which year it means.
  const isDated = source.periods.some(({ year }) => year) && source.reach === "context";
  const own = source.members.filter(({ period }) => !isDated || period?.relative !== "last");
  // In "June was the best quarter of the year", the text goes on about June.
  const members = own.filter(
    ({ period }, at) => period?.relative !== "same" || !isPartOfYear(own[at - 1]?.period),
  );
  const times = members.map((mention) => {
    if (source.reach === "heading") return resolve(place, mention);
    const from = place.outline.placeOf(mention) ?? place;
    // It stands for the assumed period while it is worked out, in case another that it counts from counts from it.
    if (!known.has(mention)) known.set(mention, assumed(place)).set(mention, resolve(from, mention));
    // After "peaked in 2024 at $5B", the text is about that quarter too.
    const { matched } = from.phrase;
    return either(known.get(mention), matched?.when.span === "quarter" && !matched.change && sameAs(matched));
  });
  if (source.reach !== "context") return either(...times);
  // After several periods, a text goes on with the last that it named, or with the latest.
  const isAfresh =
    source.isSpent && source.periods.at(-1)?.relative === "before" && place.named("subject").length > 0;
  return either(!place.headings && times.at(-1), newest(either(...times)), isAfresh && assumed(place));
}

/** The period of the words around a phrase. One that counts from another must come first, or it might count from itself. */
export function timeAround(place: Place, limit = place.phrase.start): Time {
  const accept = ({ start, period }: Mention): boolean => start < limit || !period?.relative;
  return timeOfSource(place, place.around("period", accept));
}

/** "Since 2022" and "since then" run to the present, whatever period went before. */
function runsToPresent(place: Place): boolean {
  const [source, base] = [place.find("period"), place.find("base")];
  if (!source || !base) return false;
  if (base.reach === "context") {
    const after = source.members.at(-1)?.start ?? 0;
    const isSinceThen = (each: Mention): boolean =>
      each.start > after && /since then/i.test(place.outline.wordsIn(each));
    return source.reach === "context" && base.members.some(isSinceThen);
  }
  const isCarried = source.reach === "context" || source.reach === "sentence";
  return isCarried && base.reach !== source.reach && /\bsince\b(?! been)/i.test(place.words);
}

/** "Q3 was the best quarter of 2024" is about that quarter. */
function topicInYear({ sentence: [opening] }: Place, source: Source | undefined): Time | undefined {
  if (!opening || !/^\W*¤ was .* of ¤/.test(opening.shape)) return undefined;
  const [topic, year] = opening.groups.flatMap(({ members }) => members).filter(({ period }) => period);
  const isOfYear = isPartOfYear(topic?.period) && year === source?.members[0];
  return isOfYear ? named({ ...topic?.period, year: year?.period?.year }) : undefined;
}

/** The period that is named for a phrase. */
export function statedTime(place: Place): Time {
  if (runsToPresent(place)) return latest;
  const source = place.find("period");
  // A cell may have its quarter in one heading and its year in another.
  const part = place.named("period", place.passage.headings).find(({ period }) => isPartOfYear(period));
  if (part && source?.reach === "heading") return resolve(place, part);
  return topicInYear(place, source) ?? timeOfSource(place, source);
}

/** The period that another phrase matched or names, if any. */
export function timeOfPhrase({ outline }: Place, phrase: Phrase | undefined): Time | undefined {
  if (phrase?.matched?.when.order) return sameAs(phrase.matched);
  const place = phrase?.shape.includes("¤") ? outline.placeOf(phrase) : undefined;
  return place?.find("period")?.reach === "phrase" ? timeOfSource(place, place.find("period")) : undefined;
}

/** A period such as "Q3" in the year that is named nearest to it, before it or further on. */
function inYearNear(place: Place, period: Period): Time {
  const { end, list, role } = place.phrase;
  const holdsBack = (each?: Period): boolean => each?.span === "year" || (list.length > 1 && role === "main");
  const before = place.find("period", (each) => !!each.period?.year && each.start < end);
  const nearest = place.find(
    "period",
    (each) => !!each.period?.year && (each.start < end || holdsBack(each.period)),
  );
  const inYearOf = (source?: Source): Time => {
    const [{ year, calendar } = {}] = source?.periods.toSorted((a, b) => (b.year ?? 0) - (a.year ?? 0)) ?? [];
    return named({ ...period, year, calendar: period.calendar ?? calendar });
  };
  // Another company's quarter of that name may lie in another year.
  return orElse(
    either(inYearOf(nearest), before && inYearOf(before)),
    place.names("subject") ? named(period) : () => [],
  );
}

function resolveNamed(place: Place, period: Period): Time {
  const isCompared = place.phrase.role !== "main";
  if (period.year) {
    // "$5B in Q3, against $4B in 2023" compares like with like.
    const [main] =
      place.around("period", (each) => isPartOfYear(each.period) || each.start < place.passage.start)
        ?.periods ?? [];
    const isLike = period.span === "year" && isPartOfYear(main) && (isCompared || !main?.year);
    return either(named(period), isLike && named({ ...main, year: period.year }));
  }
  const time = period.day || period.weekday !== undefined ? named(period) : inYearNear(place, period);
  // "Up from Q4" is the last one before.
  return isCompared ? orElse(either(time, earlier(time, { months: 12 })), named(period)) : time;
}

function resolve(place: Place, { period = {}, start }: Mention): Time {
  const { relative, months = 0, span } = period;
  if (!relative) return resolveNamed(place, period);
  // "Its 2023 revenue was restated, and now stands at $4B".
  if (/latest|unknown/.test(relative) && !span && isRestated(place.context))
    return timeOfSource(
      place,
      place.find("period", (each) => !each.period?.relative),
    );
  if (relative === "latest" || relative === "week") return named(period);
  const around = timeAround(place, start);
  const [words, isCompared] = [place.ownWords, place.phrase.role !== "main"];
  const dated = place.recent.findLast(
    (each) => each.end <= start && (each.matched ?? each.shape.includes("¤")),
  );
  const last = timeOfPhrase(place, dated) ?? around;
  if (relative === "unknown") return isCompared ? previous(around) : (series) => series;
  if (relative === "same")
    return either(around, /that|same|then|time/i.test(words) && last, span && inYearNear(place, { span }));
  // "Last year" is the latest, unless it is set against this year.
  const namesPresent = /\bthis (?:year|quarter)/i.test(place.context) || /\btoday\b/i.test(place.words);
  if (relative === "last" && !isCompared && !namesPresent)
    return orElse(either(named(period), span === "quarter" && earlier(latest)), earlier(latest, period));
  if (/before that/i.test(words)) return earlier(last, period);
  if (months < 0 || place.phrase.opener === "and") return earlier(either(last, around), period);
  return earlier(/\bago\b/i.test(words) && !isCompared ? latest : around, period);
}

/** Where a change or a stretch of time begins, given the words that say so and where it ends. */
export function startOf(place: Place, mention: Mention, end: Time): Time {
  const { relative, count, span = "year" } = mention.period ?? {};
  // "Over three years" may count the years or the steps between them.
  const back = (steps: number): Time => earlier(end, { months: steps * MONTHS_IN[span] });
  if (count) return either(back(count), count > 1 && back(count - 1));
  if (relative === "before" || relative === "last") return earlier(end, mention.period);
  if (relative === "week") return oldest(named({ relative }));
  if (!relative) {
    // A quarter is compared with the same one of a year that is named.
    const time = resolve(place.outline.placeOf(mention) ?? place, mention);
    return either(time, (series) => back(1)(series).filter((each) => partsOf(time)(series).includes(each)));
  }
  // "Over the same stretch" takes up one that was named before.
  const other = place.find("base", (each) => !/same|unknown|latest/.test(each.period?.relative ?? ""));
  if (other?.members[0]) return startOf(place, other.members[0], end);
  const before = place
    .named("period", place.near(1).slice(1))
    .flatMap(({ period }) => (period?.year ? named(period) : []));
  return either(
    oldest((series) => series),
    oldest(either(...before)),
    before.length < 2 && previous(end),
  );
}
