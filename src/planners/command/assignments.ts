import { Problem } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { clip } from "../../core/words.ts";

export interface Assignment {
  key: string;
  value: string;
  quoted: boolean;
}

/**
 * Keyboards insert curly quotes, sometimes the wrong way round, so any double quote closes a double quote, and
 * likewise for single ones.
 */
const QUOTES = ['"“”„«»', "'‘’‚", "`"];

/** Reads `key=value key="two words" key={"json": 1}`. */
export function parseAssignments(text: string): Assignment[] {
  const assignments: Assignment[] = [];
  const key = /\s*(?:--?|—|–)?([^\s=]+)\s*=/y;
  for (let at = 0; /\S/.test(text.slice(at, at + 1000));) {
    key.lastIndex = at;
    const name = key.exec(text)?.[1];
    if (name === undefined) {
      const word = clip(text.slice(at).trim().split(/\s/, 1)[0] ?? "", 40);
      throw new Problem(
        "not_an_assignment",
        `\`${word}\` is not of the form key=value. Put a value with spaces in quotes.`,
      );
    }
    const { end, ...value } = readValue(text, key.lastIndex, name);
    assignments.push({ key: name, ...value });
    at = end;
  }
  return assignments;
}

/** A command as a person would type it, with values that `parseAssignments` reads back. */
export function commandLine(command: string, values: JsonObject): string {
  return [command, ...Object.entries(values).map(([key, value]) => `${key}=${JSON.stringify(value)}`)].join(
    " ",
  );
}

function readValue(text: string, from: number, key: string): Omit<Assignment, "key"> & { end: number } {
  const rest = text.slice(from);
  // `a= b=1` leaves a empty, but `a = 1` does not.
  if (/^(?:\s*$|\s+[^\s="'“‘]+=)/.test(rest)) return { value: "", quoted: false, end: from };
  const start = from + rest.search(/\S/);
  const first = text.charAt(start);

  if (text.startsWith("```", start)) {
    const close = text.indexOf("```", start + 3);
    if (close >= 0)
      return { value: text.slice(start + 3, close).replace(/^\n/, ""), quoted: true, end: close + 3 };
  }
  const quotes = QUOTES.find((kind) => kind.includes(first));
  if (quotes) return readQuoted(text, start + 1, quotes, key);
  const end =
    (first === "{" || first === "[" ? endOfBrackets(text, start) : undefined) ?? endOfWords(text, start);
  // In `a=1, b=2` the comma parts the arguments.
  const value = isNextKey(text, end) ? text.slice(start, end).replace(/ *,$/, "") : text.slice(start, end);
  return { value, quoted: false, end };
}

function isNextKey(text: string, at: number): boolean {
  return /^\s+[^\s=,"'“‘]+\s*=/.test(text.slice(at, at + 200));
}

/** A value ends at a space, unless a comma beside the space makes it a list, as in `AAPL, NVDA`. */
function endOfWords(text: string, from: number): number {
  const word = /(\s*)(\S+)/y;
  let end = from;
  for (;;) {
    word.lastIndex = end;
    const [, space, next = ""] = word.exec(text) ?? [];
    const isJoined = next.startsWith(",") || (text.charAt(end - 1) === "," && !isNextKey(text, end));
    if (next === "" || (space && !isJoined)) return end;
    end = word.lastIndex;
  }
}

/** Only a quote at the end of a word closes, so an apostrophe inside one needs no escape. */
function readQuoted(
  text: string,
  from: number,
  quotes: string,
  key: string,
): Omit<Assignment, "key"> & { end: number } {
  let value = "";
  for (let at = from; at < text.length; at++) {
    const [char, next] = [text.charAt(at), text.charAt(at + 1)];
    if (char === "\\" && next !== "" && (next === "\\" || quotes.includes(next))) value += text.charAt(++at);
    else if (quotes.includes(char) && next.trim() === "") return { value, quoted: true, end: at + 1 };
    else if (quotes.includes(char) && next === "." && at + 2 === text.length)
      return { value, quoted: true, end: at + 2 };
    else if (quotes.includes(char) && next === "," && isNextKey(text, at + 2))
      return { value, quoted: true, end: at + 2 };
    else value += char;
  }
  throw new Problem("open_quote", `The quote after \`${clip(key, 40)}=\` is never closed.`);
}

function endOfBrackets(text: string, from: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(from).matchAll(/"(?:[^"\\]|\\.)*"|[“”][^“”]*[“”]|[[\]{}]/g)) {
    if (token === "{" || token === "[") depth++;
    else if ((token === "}" || token === "]") && --depth === 0) {
      const end = from + index + 1;
      if (text.charAt(end) === "," && isNextKey(text, end + 1)) return end + 1;
      return text.charAt(end).trim() === "" ? end : undefined;
    }
  }
  return undefined;
}
