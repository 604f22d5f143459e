import { closest, distance } from "fastest-levenshtein";

/** A sentence that offers the nearest name, with a space before it, or nothing if none is near. */
export function didYouMean(typed: string, known: readonly (string | { name: string })[]): string {
  const names = known.map((each) => (typeof each === "string" ? each : each.name));
  if (names.length === 0) return "";
  const word = typed.slice(0, 200).toLowerCase();
  const nearest = names.find((name) => name.toLowerCase().endsWith(`.${word}`)) ?? closest(word, names);
  const near =
    nearest.includes(word) || distance(word, nearest.toLowerCase()) <= Math.max(2, word.length / 2);
  return near ? ` Did you mean \`${nearest}\`?` : "";
}

/** Cuts text to at most `length` UTF-16 units, never inside a character. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Like `clip`, with each run of spaces and line breaks as one space. */
export function clipLine(text: string, length: number): string {
  return clip(text.replace(/\s+/g, " "), length);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

const lists: { and?: Intl.ListFormat; or?: Intl.ListFormat } = {};

export function listed(items: Iterable<string>, joiner: "and" | "or" = "and"): string {
  lists[joiner] ??= new Intl.ListFormat("en-GB", { type: joiner === "and" ? "conjunction" : "disjunction" });
  return lists[joiner].format(items);
}

/** The first items of a list, and then one that counts the rest. */
export function atMost(items: string[], most: number, more = (rest: number) => `${rest} more`): string[] {
  return items.length > most ? [...items.slice(0, most), more(items.length - most)] : items;
}

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };

export function duration(ms: number): string {
  const unit = Object.entries(UNITS).find(([, size]) => ms >= size && ms % size === 0);
  return unit ? count(ms / unit[1], unit[0]) : count(ms / 1000, "second");
}

/** A length of time, rounded to one unit. A unit is used from two of it up, so that 90 minutes stay 90 minutes. */
export function elapsed(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => ms >= 2 * each) ?? ["second", 1000];
  return count(Math.max(0, Math.round(ms / size)), unit);
}

/** Text from a tool or an alert, as code on one line, where it can format nothing. */
export function quoted(words: string, length = 200): string {
  return `\`${clip(words.replace(/[\s`]+/g, " ").trim(), length)}\``;
}

/** The same as part of a sentence: without the marks that would make a line, a link or emphasis of its own. */
export function inline(words: string, length: number): string {
  return clip(words.replace(/[\s[\]`*]+/g, " ").trim(), length);
}

/** A Markdown code block that nothing in `text` can close. */
export function codeBlock(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const backticks = "`".repeat(longest + 1);
  return `${backticks}\n${text.replace(/\n$/, "")}\n${backticks}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
