import { LRUCache } from "lru-cache";
import picomatch from "picomatch";

type Matcher = (name: string) => boolean;

/** A tool's name is no path, so a slash or a leading dot in one is an ordinary character. */
const flat = (text: string): string => text.replaceAll("/", "\u2215");

const compiled = new LRUCache<string, Matcher>({ max: 10_000, memoMethod: compile });

/** Tests a tool's name against patterns in which `*` stands for any characters. */
export function nameMatcher(patterns: readonly string[]): Matcher {
  const matchers = patterns.map((pattern) => compiled.memo(pattern));
  return matchers.length === 1 && matchers[0]
    ? matchers[0]
    : (name) => matchers.some((matches) => matches(name));
}

/** Every rule is tried on every tool, so most pairs are told apart without the glob. */
function compile(pattern: string): Matcher {
  if (/^[\w.-]+$/.test(pattern)) return (name) => name === pattern;
  const start = /^([\w.-]*)\*[\w.*-]*$/.exec(pattern)?.[1] ?? "";
  const matches = picomatch(flat(pattern), { dot: true, nonegate: true });
  return (name) => name.startsWith(start) && matches(flat(name));
}
