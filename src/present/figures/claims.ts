import { completeLines } from "./glossary.ts";
import { type Passage, passagesOf, type Span, within } from "./layout.ts";
import { listWith } from "./lists.ts";
import type { Dimension, Mention, Names } from "./names.ts";
import type { Period } from "./periods.ts";
import { announcedScales, type Written } from "./scan.ts";
import { Sentence } from "./sentence.ts";
import { changeIn, comparisonIn, isPresent, movementIn, STRETCH } from "./wording.ts";

/** What an answer says that a figure is. An empty list names nothing, and so agrees with anything. */
export interface Claim {
  figure: Written;
  subjects: string[];
  segments: string[];
  lines: string[];
  periods: Period[];
  /** The period that is being talked about, from which "a year earlier" counts back. */
  topic: Period[];
  /** The period that a change is measured from. */
  since: Period | undefined;
  /** The subject, segment or line that it is compared with, as in "5% above Plum's". */
  rivals: string[];
  /** In "9% of revenue", the revenue. */
  shareOf: string[];
  /** All that its sentence names, for sums and gaps. */
  named: Record<"subject" | "segment" | "line", string[]> & { period: Period[] };
  /** It is a difference, and not a level. */
  isChange: boolean;
  /** The sign that it is written or worded with. */
  sign: number;
  /** Which way a level is said to have moved, or how the figure that is compared with it stands to it. */
  direction: number;
  /** It is what another figure is compared with, as in "up from $5B". */
  isReference: boolean;
  /** The figures that it is listed with, itself included. */
  list: Written[];
  rangeEnd: "low" | "high" | undefined;
  /** The whole text, its known names, and the name of the line that its own sentence gives it. */
  words: { text: string; mentions: Mention[]; line: Mention | undefined };
  /** The scales that its table or text announces. */
  scales: number[];
  /** The words since the figure before, and until the next. */
  lead: string;
  tail: string;
  /** Its sentence, or its cell with that cell's headings. */
  sentence: string;
  /** The same, without the periods that its comparisons name. */
  outsideComparisons: string;
  passage: Passage;
}

const idsOf = (mentions: Mention[]): string[] => [...new Set(mentions.flatMap(({ ids }) => ids))];
const periodsOf = (mentions: Mention[]): Period[] => mentions.flatMap(({ period }) => period ?? []);
const CHANGE_HEADING =
  /\b(?:change|chg|growth|yoy|y\/y|qoq|q\/q|diff\w*|delta|gap|vs|increase|decrease)\b|Δ/i;

/** Reads what each figure of a text is said to be. */
export class ClaimReader {
  readonly #text: string;
  readonly #figures: Written[];
  readonly #mentions: Mention[];
  readonly #passages: Passage[];
  readonly #scales: number[];
  readonly #sentences = new Map<number, Sentence>();

  constructor(text: string, figures: Written[], names: Names) {
    // Emphasis and the addresses of links would come between a figure and its names.
    this.#text = text.replace(/[*_`[]|\]\([^)\s]*\)|https?:\/\/\S+/g, (markup) => " ".repeat(markup.length));
    this.#figures = figures;
    this.#mentions = names
      .in(this.#text)
      .filter((mention) => !figures.some(({ start, end }) => mention.start < end && mention.end > start));
    this.#passages = passagesOf(text);
    this.#scales = announcedScales(text);
  }

  #words = ({ start, end }: Span): string => this.#text.slice(start, end);

  #sentence(span: Span): Sentence {
    const sentence =
      this.#sentences.get(span.start) ??
      new Sentence(this.#text, span, within(span, this.#figures), within(span, this.#mentions));
    this.#sentences.set(span.start, sentence);
    return sentence;
  }

  #from(spans: Span[], dimension: Dimension, accept?: (mention: Mention) => boolean): Mention[] {
    for (const span of spans) {
      const topic = this.#sentence(span).topic(dimension, accept);
      if (topic.length > 0) return topic;
    }
    return [];
  }

  /** Whose words a quotation is said to be. */
  speakersOf(quotation: Span): string[] {
    const passage = this.#passages.findLast(({ start }) => start <= quotation.start);
    if (!passage) return [];
    const outside = this.#sentence(passage)
      .all("subject")
      .filter(({ start }) => start < quotation.start || start >= quotation.end);
    const before = outside.findLast(({ start }) => start < quotation.start);
    return idsOf(before ? [before] : outside.length > 0 ? outside : this.#from(passage.context, "subject"));
  }

  #subjects(figure: Written, passage: Passage): string[] {
    const sentence = this.#sentence(passage);
    const own = sentence.namesOf(figure, "subject");
    const pointer = [
      ...this.#words({ start: passage.start, end: figure.end + 20 }).matchAll(/\bthe (former|latter)\b/gi),
    ]
      .map((match) => ({ at: passage.start + match.index, which: match[1] }))
      .findLast(
        ({ at }) => at < figure.start || /^\s*(?:for|at) $/.test(this.#words({ start: figure.end, end: at })),
      );
    if (pointer && !own.some(({ start }) => start > pointer.at)) {
      const pair = [passage, ...passage.context]
        .map((span) =>
          idsOf(
            this.#sentence(span)
              .all("subject")
              .filter(({ start }) => start < pointer.at),
          ),
        )
        .find((ids) => ids.length > 1);
      if (pair) return pointer.which === "former" ? pair.slice(0, 1) : pair.slice(-1);
    }
    const named = own.length > 0 ? own : this.#from([...passage.headings, ...passage.context], "subject");
    // "Their margins were 20% and 10%" keeps the order in which they were named.
    const list = listWith(this.#text, figure, sentence.figures);
    const isTheirs =
      /\b(?:their|they|respectively)\b/i.test(this.#words(passage)) && !sentence.rangeEnd(figure);
    if (own.length === 0 && isTheirs && list.length > 1 && named.length === list.length)
      return idsOf(named.filter((_, index) => list[index] === figure));
    // In "$5B against $4B" the second may be the other company's, though it is not named again.
    if (
      sentence.isReference(figure) &&
      /\b(?:vs|versus|against)\b/.test(sentence.lead(figure)) &&
      !sentence.comparedWith(figure, "subject", true)
    )
      return idsOf([
        ...named,
        ...[passage, ...passage.context.slice(0, 1)].flatMap((span) => this.#sentence(span).all("subject")),
      ]);
    // "It" is whom the clause began with, and not whoever was named last.
    const pronoun = /.*\b(?:its?|the company)\b/is.exec(
      this.#words({ start: passage.start, end: figure.start }),
    );
    const at = passage.start + (pronoun?.[0].length ?? 0);
    if (!pronoun || own.some(({ start }) => start >= at)) return idsOf(named);
    const inClause = sentence.topic(
      "subject",
      ({ start }) => start < at && !/;|\b(?:while|whereas)\b/.test(this.#words({ start, end: at })),
    );
    const isFirst = ({ start }: Mention): boolean => !sentence.figures.some((each) => each.end <= start);
    return idsOf(
      (own.length > 0 && inClause.length > 0 && inClause.every(isFirst) ? inClause : named).slice(0, 1),
    );
  }

  #segments(figure: Written, passage: Passage): string[] {
    const sentence = this.#sentence(passage);
    const own = sentence.namesOf(figure, "segment");
    const named = own.length > 0 ? own : this.#from(passage.headings, "segment");
    // A segment that went with an earlier figure may have been left for the whole company.
    const isSpent =
      !sentence.isReference(figure) &&
      own.some(({ end }) => sentence.figures.some((each) => each.start >= end && each.end <= figure.start));
    const namesMore =
      (["subject", "line"] as const).some((each) => sentence.namedSince(figure, each)) ||
      /\bof(?: the| its)?\s*$|total/.test(sentence.lead(figure));
    if (named.length > 0) return isSpent && namesMore ? [...idsOf(named), ""] : idsOf(named);
    if (sentence.all("subject").length > 0) return [""];
    const inherited = idsOf(this.#from(passage.context, "segment"));
    const [nearest] = passage.context;
    const isHeading =
      nearest &&
      this.#sentence(nearest).figures.length === 0 &&
      this.#sentence(nearest).all("segment").length > 0;
    return isHeading || (/^\W*(?:its|that|the segment)\b/i.test(this.#words(passage)) && inherited.length > 0)
      ? inherited
      : [...inherited, ""];
  }

  #lines(figure: Written, passage: Passage): string[] {
    const sentence = this.#sentence(passage);
    const around = [...passage.headings, ...passage.context];
    const own = sentence.namesOf(figure, "line");
    const heading = passage.headings.find((each) => CHANGE_HEADING.test(this.#words(each)));
    const isBare = heading && this.#from(passage.headings, "line").length === 0;
    // A column or row headed only "YoY" is about the one before it.
    const changed = isBare
      ? this.#mentions.filter(({ dimension, end }) => dimension === "line" && end <= heading.start).slice(-1)
      : [];
    const named = [own, changed].find(({ length }) => length > 0) ?? this.#from(around, "line");
    const isWhole = ({ ids }: Mention): boolean => !ids.includes("growth") && !ids.includes("per_share");
    const before = sentence
      .all("line")
      .findLast((each) => isWhole(each) && each.end <= Math.max(figure.start, named[0]?.start ?? 0));
    // A column headed "Growth" is about the column before it.
    const beside = this.#mentions.findLast(
      (each) => each.dimension === "line" && isWhole(each) && each.end <= (named[0]?.start ?? 0),
    );
    const earlier = before ? [before] : this.#from(passage.headings, "line", isWhole);
    const lines = completeLines(idsOf(named), idsOf(earlier.length > 0 || !beside ? earlier : [beside]));
    // "The margin" is the one that was last spoken of.
    const pointsBack = /\b(?:the|that|this) $/i.test(this.#words({ ...passage, end: own[0]?.start ?? 0 }));
    const meant = idsOf(pointsBack ? this.#from(around, "line") : []).filter((id) => lines.includes(id));
    return meant.length > 0 ? meant : lines;
  }

  claimOf(figure: Written): Claim {
    const passage = this.#passages.findLast(({ start }) => start <= figure.start) ?? {
      ...figure,
      headings: [],
      context: [],
    };
    const sentence = this.#sentence(passage);
    const [lead, tail] = [sentence.lead(figure), sentence.tail(figure)];
    const headings = passage.headings.map(this.#words).join(" ; ");
    const around = isPresent(this.#words(passage)) ? [] : [...passage.headings, ...passage.context];
    const isReference = sentence.isReference(figure);

    const worded = changeIn(lead, tail) || sentence.restatedChange(figure);
    const isChange =
      worded !== 0 ||
      figure.isPoints ||
      CHANGE_HEADING.test(headings) ||
      /(?<!(?:followed|driven|led|helped|offset) )\bby(?: (?:about|roughly|around|just|only|nearly|almost|over|more than|some))*\s*$|\b(?:gap|difference|spread|lead|swing|change)\b(?:(?!\bfrom\b)[^,;])*$/i.test(
        lead,
      ) ||
      /^\s*(?:gap|difference|spread|lead|swing)\b/i.test(tail);
    const isOutright = ({ period }: Mention): boolean => period?.relative !== "before";
    const own = periodsOf(sentence.namesOf(figure, "period", isChange));
    const topic = periodsOf(this.#from([passage, ...around], "period", isOutright));
    const inHeadings = passage.headings.flatMap((span) => periodsOf(this.#sentence(span).all("period")));
    const said = own.length > 0 ? own : isChange ? [] : inHeadings.slice(0, 1);
    // "A year earlier" holds for the next sentence too, unless that starts afresh with a subject.
    const isAfresh = isChange || sentence.all("subject").length > 0;
    const inherited = isReference
      ? []
      : periodsOf(this.#from(around, "period", isAfresh ? isOutright : undefined));
    // "Q3" takes its year from its sentence or a heading.
    const year = periodsOf(
      this.#from([passage, ...around], "period", ({ period }) => period?.span === "year" && !period.relative),
    );
    const periods = (said.length > 0 ? said : inherited).map((period) =>
      period.quarter && !period.year && year.length === 1 && !isReference
        ? { ...year[0], ...period, year: year[0]?.year }
        : period,
    );

    const local = [headings, ...passage.context.slice(0, 2).map(this.#words)]
      .map(announcedScales)
      .find((scales) => scales.length > 0);
    const stretch = STRETCH.test(this.#words(passage)) && own.length === 0 ? inherited : [];
    const moved = sentence.movementTo(figure);
    return {
      figure: figure.kind === "plain" && headings.includes("%") ? { ...figure, kind: "percent" } : figure,
      subjects: this.#subjects(figure, passage),
      segments: this.#segments(figure, passage),
      lines: this.#lines(figure, passage),
      periods,
      topic,
      since: sentence.comparedWith(figure, "period")?.period,
      rivals: idsOf(
        (["subject", "segment", "line"] as const).flatMap((each) => sentence.rivalOf(figure, each) ?? []),
      ),
      shareOf: idsOf(sentence.shareOf(figure)),
      named: {
        subject: idsOf(sentence.all("subject")),
        segment: idsOf(sentence.all("segment")),
        line: idsOf(sentence.all("line")),
        period: [...periodsOf(sentence.all("period")), ...inHeadings, ...stretch],
      },
      isChange,
      sign:
        figure.sign ||
        worded ||
        (figure.isPoints || /\bby\s*$/.test(lead) ? movementIn(lead) || comparisonIn(lead) : 0),
      direction: isChange ? 0 : moved || (isReference && !/\bfrom\b/.test(lead) ? comparisonIn(lead) : 0),
      isReference,
      list: listWith(this.#text, figure, sentence.figures),
      rangeEnd: sentence.rangeEnd(figure),
      words: { text: this.#text, mentions: this.#mentions, line: sentence.namesOf(figure, "line")[0] },
      scales: local ?? this.#scales,
      lead,
      tail,
      sentence: `${headings} ${this.#words(passage)}`,
      outsideComparisons: `${headings} ${sentence.withoutComparedPeriods()}`,
      passage,
    };
  }
}
