import { asidesIn } from "./asides.ts";
import { type Span, within } from "./layout.ts";
import { AND, listWith } from "./lists.ts";
import type { Dimension, Mention } from "./names.ts";
import type { Written } from "./scan.ts";
import { changeIn, isPartOf, movementIn } from "./wording.ts";

/** No name reaches further than this, which also bounds the work on a text with no full stops. */
const REACH = 400;
/** What may stand between a figure and a name that follows it, as in "$5B in sales for Apple". */
const LINK =
  /^(?:['’]s)?[\s)]*(?:(?:back |reported |recorded |posted |earned |came |coming |worth )?(?:in|into|for|at|of|from|during|as of|as|by|over|on|im|en|de)\s+|\(\s*)?(?:(?:the|its|their|every|each|total|annual|quarterly|full|end of|year.end|same|company['’]s)\s+)*$/i;

/** Decides which of a sentence's names go with which of its figures. */
export class Sentence {
  readonly figures: Written[];
  readonly #text: string;
  readonly #span: Span;
  readonly #mentions: Mention[];
  /** Phrases such as "up from $5B in 2023" and brackets, whose names hold only inside them. */
  readonly #comparisons: Span[];
  readonly #asides: Span[];
  /** The names that directly follow each figure. */
  readonly #following = new Map<Written, Mention[]>();
  /** The "revenue" of "9% of revenue". */
  readonly #wholes = new Map<Written, Mention[]>();

  constructor(text: string, span: Span, figures: Written[], mentions: Mention[]) {
    this.#text = text;
    this.#span = span;
    this.figures = figures;
    this.#mentions = mentions;
    const { asides, comparisons } = asidesIn(text, span, figures, mentions);
    this.#asides = asides;
    this.#comparisons = comparisons;
    for (const figure of figures) this.#readFollowing(figure);
  }

  #between = (a: Span, b: Span): string => this.#text.slice(a.end, b.start);
  #next = (figure: Span): Written | undefined => this.figures.find(({ start }) => start >= figure.end);
  #previous = (figure: Span): Written | undefined => this.figures.findLast(({ end }) => end <= figure.start);

  #readFollowing(figure: Written): void {
    const next = this.#next(figure);
    const [names, wholes]: [Mention[], Mention[]] = [[], []];
    let last: Span = figure;
    let isWhole = false;
    for (const mention of within({ start: figure.end, end: next?.start ?? this.#span.end }, this.#mentions)) {
      const link = this.#between(last, mention);
      const leadsNext = next && /^(?:['’]s)?\s*(?:of|was|were|is|:)?\s*$/.test(this.#between(mention, next));
      const isCause =
        /\bon\b/.test(link) &&
        mention.dimension !== "period" &&
        mention.dimension !== "subject" &&
        (figure.kind === "percent" ||
          !/spen|paid|return|went/i.test(this.#text.slice(this.#span.start, figure.start)));
      if (
        !LINK.test(link) ||
        isCause ||
        (leadsNext && (link.includes("(") || (last === figure && link.trim() === "")))
      )
        break;
      if (!this.#reaches(mention, figure)) break;
      isWhole =
        (isWhole && !/\bas\b/.test(link)) ||
        (figure.kind === "percent" && !figure.isPoints && /^\s*of\b/.test(link)) ||
        (/x|×|times/.test(figure.text) && last === figure);
      (isWhole && mention.dimension !== "period" ? wholes : names).push(mention);
      last = mention;
    }
    this.#following.set(figure, names);
    this.#wholes.set(figure, wholes);
  }

  #reaches(mention: Mention, figure?: Span): boolean {
    const holds = ({ start, end }: Span, item?: Span): boolean =>
      item !== undefined && start <= item.start && item.start < end;
    return this.#asides.every((aside) => !holds(aside, mention) || holds(aside, figure));
  }

  /** A list of names, without one that only repeats another, as in "Apple (AAPL)". */
  #namesWith(mention: Mention): Mention[] {
    const taken = [...this.#following.values()].flat();
    const peers = this.all(mention.dimension).filter(
      (each) => this.#reaches(each) === this.#reaches(mention),
    );
    const all = listWith(this.#text, mention, peers);
    // In "$5B in 2023 and 2024 brought $6B", the two are no list.
    const list = taken.includes(mention)
      ? all.slice(all.indexOf(mention))
      : all.some((each) => taken.includes(each))
        ? [mention]
        : all;
    return list.filter((each, index) => {
      const before = list[index - 1];
      return (
        !before ||
        (each.period ? AND.test(this.#between(before, each)) : String(each.ids) !== String(before.ids))
      );
    });
  }

  all(dimension: Dimension): Mention[] {
    return this.#mentions.filter((mention) => mention.dimension === dimension);
  }

  withoutComparedPeriods(): string {
    const cuts = this.all("period").filter((each) => !this.#reaches(each));
    const starts = [this.#span.start, ...cuts.map(({ end }) => end)];
    return starts.map((start, at) => this.#text.slice(start, cuts[at]?.start ?? this.#span.end)).join("");
  }

  /** What later sentences go on about. */
  topic(dimension: Dimension, accept: (mention: Mention) => boolean = () => true): Mention[] {
    const wholes = [...this.#wholes.values()].flat();
    const all = this.all(dimension).filter((each) => accept(each) && !wholes.includes(each));
    const main = all.filter((mention) => this.#reaches(mention));
    return this.figures.length === 0 &&
      dimension !== "period" &&
      /\bvs\b|versus/.test(this.#text.slice(this.#span.start, this.#span.end))
      ? all
      : main;
  }

  /** The names of one dimension that go with a figure. */
  namesOf(figure: Written, dimension: Dimension, isChange = false): Mention[] {
    const wholes = [...this.#wholes.values()].flat();
    const all = this.all(dimension).filter(
      (each) =>
        !wholes.includes(each) ||
        (dimension === "subject" && figure.kind === "percent" && this.shareOf(figure).includes(each)),
    );
    const list = listWith(this.#text, figure, this.figures);
    const [first = figure, last = figure] = [list[0], list.at(-1)];
    const followingOf = (each: Written): Mention | undefined =>
      this.#following.get(each)?.find((mention) => mention.dimension === dimension);

    if (list.length > 1) {
      const lists = [followingOf(last), all.findLast(({ end }) => end <= first.start), ...all].flatMap(
        (each) => (each ? [this.#namesWith(each)] : []),
      );
      // Two words side by side, as in "diluted loss", are one name and not one for each figure.
      const isParallel = (names: Mention[]): boolean =>
        names.length === list.length &&
        names.every((each, at) => this.#between(names[at - 1] ?? { ...each, end: each.start }, each) !== " ");
      const parallel = this.rangeEnd(figure) ? undefined : lists.find(isParallel);
      const own = parallel?.[list.indexOf(figure)];
      if (own) return [own];
    }
    const following = followingOf(figure);
    if (following) return list.length > 1 || !this.#next(figure) ? this.#namesWith(following) : [following];

    const near = all.filter(
      (each) => this.#reaches(each, figure) && Math.abs(each.start - figure.start) < REACH,
    );
    // What is compared with has a period of its own, unless it is another company's or another line's.
    if (
      dimension === "period" &&
      this.isReference(figure) &&
      !(["subject", "segment", "line"] as const).some((other) => this.comparedWith(figure, other, true))
    )
      return near.filter((each) => !this.#reaches(each)).slice(0, 1);
    const before = near.findLast(
      ({ end, period }) => end <= figure.start && !(isChange && period?.relative === "before"),
    );
    if (before) {
      const isSpent = this.figures.some((each) => each.start < figure.start);
      const hasMovedOn =
        dimension === "period" &&
        isSpent &&
        /\b(?:since|then|later|before|(?:ended|finished) at)\b/.test(this.#between(before, figure));
      return hasMovedOn ? [] : this.#namesWith(before);
    }
    // A name further on holds for this figure too, unless it begins a clause about the next.
    const after = near.find(
      (each) =>
        each.start >= figure.end &&
        !/;|\b(?:while|whereas|but|as|driven|led|thanks|because|with|on|including|excluding)\b/.test(
          this.#between(figure, each),
        ) &&
        ((!this.#next(each) && (dimension === "period" || dimension === "subject")) ||
          ((this.#next(figure)?.start ?? Infinity) > each.start &&
            /^\W*(?:at|with)?\W*$/i.test(this.lead(figure))) ||
          (list.length > 1 && followingOf(last) === each)),
    );
    const isOwn =
      after?.period?.relative === "before" ||
      (after &&
        after === followingOf(this.#previous(after) ?? figure) &&
        dimension === "subject" &&
        list.length === 1);
    return after && !isOwn ? this.#namesWith(after) : [];
  }

  namedSince(figure: Written, dimension: Dimension): boolean {
    const since = this.#previous(figure)?.end ?? 0;
    return this.all(dimension).some(
      (each) =>
        (each.start >= since && each.end <= figure.start) || this.#following.get(figure)?.includes(each),
    );
  }

  shareOf(figure: Written): Mention[] {
    return this.#wholes.get(figure) ?? [];
  }

  isReference(figure: Written): boolean {
    return (
      this.#comparisons.some(
        (phrase) =>
          within(phrase, this.figures)[0] === figure &&
          !/^(?:than|over|above|below|exceed\w*)\s*$/i.test(this.#text.slice(phrase.start, figure.start)),
      ) && !this.rangeEnd(figure)
    );
  }

  /** The name in the comparison that a figure stands in or, unless `own`, in the next. */
  comparedWith(figure: Written, dimension: Dimension, own = false): Mention | undefined {
    const phrase = this.#comparisons.find(({ end }) => end > figure.start) ?? this.#comparisons.at(-1);
    if (!phrase || (own && phrase.start > figure.start)) return undefined;
    const isNear = own || !/;|\b(?:while|whereas|but|and)\b/.test(this.#between(figure, phrase));
    return isNear ? within(phrase, this.all(dimension))[0] : undefined;
  }

  /** The name in "5% more than Plum's" or "1.5 times Plum's". */
  rivalOf(figure: Written, dimension: Dimension): Mention | undefined {
    const isNext = (each: Mention): boolean =>
      each.start >= figure.end && each.start < (this.#next(figure)?.start ?? Infinity);
    const compared = this.all(dimension).find(
      (each) => isNext(each) && !this.#reaches(each, figure) && !/[,;(]/.test(this.#between(figure, each)),
    );
    const whole = this.shareOf(figure).find((each) => each.dimension === dimension && dimension !== "line");
    // In "beat Plum's by 5%" it comes first.
    const beaten = /\bby\s*$/.test(this.lead(figure))
      ? this.all(dimension).findLast((each) => each.end <= figure.start && !this.#reaches(each))
      : undefined;
    return compared ?? (figure.kind === "percent" ? undefined : whole) ?? beaten;
  }

  rangeEnd(figure: Written): "low" | "high" | undefined {
    const [low, high, more] = listWith(this.#text, figure, this.figures);
    if (!low || !high || more) return undefined;
    const isRange =
      /^\s*[–-]\s*$/.test(this.#between(low, high)) ||
      /\b(?:between|rang\w+(?: from| of)?|varied from)\s*$/i.test(this.lead(low));
    return isRange ? (figure === low ? "low" : "high") : undefined;
  }

  /** In "rose $5B, or 6%", the second figure is the same change. */
  restatedChange(figure: Written): number {
    const previous = this.#previous(figure);
    const restates =
      previous &&
      !isPartOf(this.tail(figure)) &&
      (/^\s*(?:,?\s*or|\()\s*(?:about |roughly )?$/.test(this.lead(figure)) ||
        (previous.kind === figure.kind && /^\s*(?:,|,? and)\s*$/.test(this.lead(figure))));
    return restates ? changeIn(this.lead(previous), "") || this.restatedChange(previous) : 0;
  }

  /** The way of "rose to $5B", "down from $6B" and "fell from $6B to $5B". */
  movementTo(figure: Written): number {
    const previous = this.#previous(figure);
    if (
      previous &&
      this.isReference(previous) &&
      /^[^,;]*\bto\s*$/.test(this.lead(figure)) &&
      movementIn(this.lead(figure)) === 0
    )
      return this.movementTo(previous);
    const lead =
      this.lead(figure)
        .split(/[;,]|\b(?:while|but|and)\b/)
        .at(-1) ?? "";
    return /\b(?:to|from|(?:up|down|\w+ly) at|(?:crease|improvement|decline|drop) (?:on|over))(?: (?:about|roughly|around|just|an?|\S+['’]s))*\s*$/.test(
      lead,
    )
      ? movementIn(lead)
      : 0;
  }

  lead(figure: Written): string {
    return this.#text.slice(
      Math.max(this.#previous(figure)?.end ?? this.#span.start, figure.start - REACH),
      figure.start,
    );
  }

  tail(figure: Written): string {
    return this.#text.slice(
      figure.end,
      Math.min(this.#next(figure)?.start ?? this.#span.end, figure.end + REACH),
    );
  }
}
