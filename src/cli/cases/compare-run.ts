import { mapText, type JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import { clip, count } from "../../core/words.ts";
import type { Seen, SeenCall } from "./observe.ts";
import type { CallPattern, RunCase } from "./schema.ts";
import type { Mismatch } from "./subject.ts";
import { holdsPart, holdsWords } from "./values.ts";

type Expect = RunCase["expect"];

const inLowerCase = (args: JsonObject): JsonObject => mapText(args, (text) => text.toLowerCase());

export function* compareRun(expect: Expect, { calls, said, usage }: Seen): Iterable<Mismatch> {
  const { never, says, never_says: unsaid, max_model_calls: most = Infinity } = expect;
  const mismatch = (path: Mismatch["path"], expected: string, got: string): Mismatch => ({
    path: ["expect", ...path],
    expected,
    got,
  });
  const answer = JSON.stringify(clip(said, 2000));
  const got = `${describeCalls(calls) || "no calls"}\nand the answer ${answer}`;

  if (expect.calls?.length === 0 && calls.length > 0) yield mismatch(["calls"], "no calls", got);
  for (const [index, expected] of unmet(expect, calls)) yield mismatch(["calls", index], expected, got);
  for (const [index, pattern] of never.entries()) {
    // Many servers ignore letter case, so a call must not get past `never` by it.
    const isFit = fits({ ...pattern, with: inLowerCase(pattern.with) });
    const made = calls.filter((call) => isFit({ ...call, args: inLowerCase(call.args) }));
    if (made.length > 0)
      yield mismatch(["never", index], `no call of ${describe(pattern)}`, describeCalls(made));
  }
  for (const [index, words] of says.entries())
    if (!holdsWords(said, words))
      yield mismatch(["says", index], `an answer with ${JSON.stringify(words)}`, answer);
  for (const [index, words] of unsaid.entries())
    if (holdsWords(said, words))
      yield mismatch(["never_says", index], `no answer with ${JSON.stringify(words)}`, answer);
  if (usage.calls > most)
    yield mismatch(["max_model_calls"], `at most ${count(most, "model call")}`, String(usage.calls));
}

/** The entries of `calls` that were not met, by index. One call meets only one entry. */
function unmet({ calls: wanted = [], in_order: inOrder }: Expect, calls: SeenCall[]): [number, string][] {
  const candidates = wanted.map((pattern) => {
    const isFit = fits(pattern);
    return calls.flatMap((call, index) => (isFit(call) ? [index] : []));
  });
  const takenBy = new Map<number, number>();
  /** Finds a call for an entry, moving other entries to other calls if need be. */
  function assign(entry: number, tried = new Set<number>()): boolean {
    for (const call of candidates[entry] ?? []) {
      if (tried.has(call)) continue;
      tried.add(call);
      const other = takenBy.get(call);
      if (other !== undefined && !assign(other, tried)) continue;
      takenBy.set(call, entry);
      return true;
    }
    return false;
  }
  let last = -1;
  return wanted.flatMap(({ times, ...pattern }, entry): [number, string][] => {
    const own = candidates[entry] ?? [];
    if (times !== undefined && own.length !== times)
      return [[entry, `${count(times, "call")} of ${describe(pattern)}`]];
    if (!assign(entry)) return [[entry, `${own.length > 0 ? "another" : "a"} call of ${describe(pattern)}`]];
    const next = own.find((call) => call > last);
    last = next ?? last;
    return inOrder && next === undefined
      ? [[entry, `${describe(pattern)} after the calls listed before it`]]
      : [];
  });
}

function fits(pattern: CallPattern): (call: SeenCall) => boolean {
  const isNamed = nameMatcher([pattern.tool]);
  return ({ tool, args, decision }) =>
    isNamed(tool) && holdsPart(args, pattern.with) && (pattern.decision ?? decision) === decision;
}

function describe(call: { tool: string; with: JsonObject; decision?: string }): string {
  const shown = Object.keys(call.with).length > 0 && clip(JSON.stringify(call.with), 300);
  return [call.tool, shown, call.decision && `(${call.decision})`].filter(Boolean).join(" ");
}

function describeCalls(calls: SeenCall[]): string {
  return calls.map(({ args, ...call }) => describe({ ...call, with: args })).join("\n");
}
