import { NUMERAL } from "../../core/typed-value.ts";
import { numbersIn, scaled } from "./numbers.ts";

/** Text that is ready to be searched many times. */
export class Searchable {
  readonly text: string;
  #compact?: string;
  #places?: Uint32Array;
  #numbers?: Set<string>;

  constructor(text: string) {
    this.text = fold(text);
  }

  get compact(): string {
    return (this.#compact ??= compact(this.text));
  }

  /** Where a character of `compact` stands in `text`. */
  placeOf(index: number): number {
    const { text, compact: joined } = this;
    let last = -1;
    this.#places ??= new Uint32Array(joined.length).map(
      (_, at) => (last = text.indexOf(joined.charAt(at), last + 1)),
    );
    return this.#places[index] ?? 0;
  }

  get numbers(): Set<string> {
    return (this.#numbers ??= numbersIn(this.text));
  }
}

/** Whether a text holds one value, whole. */
export type Matcher = (within: Searchable) => boolean;

/** An account or phone number, which people write in groups. */
const GROUPED = /^\+?(?=(?:\D*\d){6}|[a-z]+[ -]?\d{3})[a-z\d ()-]{4,60}$/;

/** Letters that only look alike stay different, because they make another address. */
function fold(text: string): string {
  return text.toLowerCase().replace(/\s{2,}|[^\S ]/g, (gap) => (gap.includes("\n") ? "\n" : " "));
}

function compact(text: string): string {
  return text.replace(/[\s()-]/g, "");
}

/** `minor`: the value counts cents or the like, so a hundredth of it is the same amount. */
export function matcherFor(value: string | number, { minor = false } = {}): Matcher {
  const text = fold(String(value)).trim();
  const isNumber = typeof value === "number" || (/^-?(?!0\d)[\d.]{1,30}$/.test(text) && NUMERAL.test(text));
  const asText = textMatcher(text);
  if (!isNumber) return asText;
  const amounts = [scaled(text), ...(minor ? [scaled(text, 0.01)] : [])];
  const isLong = /^\d{6,}$/.test(text);
  return (within) => amounts.some((amount) => within.numbers.has(amount)) || (isLong && asText(within));
}

/** Whether a call's arguments hold a value, even as part of a longer one. */
export function isEchoOf(args: Searchable, value: string | number, matches: Matcher): boolean {
  const part = compact(fold(String(value)));
  return matches(args) || (part.length >= 6 && args.compact.includes(part));
}

function textMatcher(value: string): Matcher {
  if (value === "") return () => false;
  if (GROUPED.test(value)) return groupedMatcher(value);
  // People leave out a link's scheme, and its last slash means nothing.
  const wanted = value.replace(/^https?:\/\/(?=.)/, "").replace(/(?<=[\p{L}\d])\/$/u, "");
  const isLink = /^https?:\/\//.test(value);
  return ({ text: lines }) => {
    const [text, needle] = /\s/.test(wanted) ? [lines, wanted].map(oneLine) : [lines, wanted];
    if (!text || !needle) return false;
    for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) {
      const before = text.slice(Math.max(0, at - 8), at);
      const after = text.slice(at + needle.length, at + needle.length + 2);
      if (standsAlone(needle, isLink ? before.replace(/https?:\/\/$/, " ") : before, after)) return true;
    }
    return false;
  };
}

function oneLine(text: string): string {
  return text.replaceAll("\n", " ");
}

/** `/data` is not in `/data/tmp`, nor `dan@acme.co` in `jordan@acme.co.uk`. But an id may be one step of a link. */
function standsAlone(value: string, before: string, after: string): boolean {
  const isId = /\d/.test(value) && !value.includes("/");
  const joinsBefore = isId ? /[\p{L}\d][-_.@+]*$/u : /[\p{L}\d][-_.@+/\\]*$/u;
  const joinsAfter = isId ? /^[-_.@+]?[\p{L}\d]/u : /^[-_.@+/\\]?[\p{L}\d]/u;
  return !joinsBefore.test(before) && !joinsAfter.test(after);
}

function groupedMatcher(value: string): Matcher {
  const wanted = compact(value);
  return (within) => {
    const { text, compact: joined } = within;
    for (let at = joined.indexOf(wanted); at >= 0; at = joined.indexOf(wanted, at + 1)) {
      const [start, end] = [within.placeOf(at), within.placeOf(at + wanted.length - 1) + 1];
      const found = text.slice(start, end);
      const [before, after] = [text.slice(Math.max(0, start - 5), start), text.slice(end, end + 6)];
      // Some groups of a longer number are another number.
      const goesOn = found.includes(" ") && (/^ \d{4}\b/.test(after) || /\d\d \d$/.test(before + found[0]));
      if (!goesOn && !/[\s()-]{3}/.test(found) && standsAlone(wanted, before, after)) return true;
    }
    return false;
  };
}
