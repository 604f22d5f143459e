import { decimalOf } from "../core/decimal.ts";
import { Problem } from "../core/errors.ts";
import { tryParseJson, type Json } from "../core/json.ts";
import type { Policy } from "../core/policy.ts";
import { didYouMean } from "../core/words.ts";
import { originPaths, type Assumptions } from "./assumed.ts";
import { timeIn } from "./time.ts";

export interface FactOptions {
  group?: string[];
  at?: string;
  total?: string[];
  preview?: string;
  justification?: string;
  origin?: string[];
  untrusted?: boolean;
}

/** Reads the options that give `rules explain` its facts. */
export function assumptionsIn(
  policy: Policy,
  { group = [], at, total = [], preview, justification, origin = [], untrusted }: FactOptions,
): Assumptions {
  if (at !== undefined && timeIn(at) === undefined)
    throw new Problem(
      "bad_time",
      "Give --at as 2027-12-24T09:30, which is UTC, or add an offset such as +01:00.",
    );
  return {
    groups: group,
    at: at === undefined ? undefined : timeIn(at),
    totals: Object.fromEntries(total.map((word) => totalIn(policy, word))),
    preview: preview === undefined ? undefined : resultIn(preview),
    origins: Object.fromEntries(origin.map((word) => originIn(policy, word))),
    justification,
    untrusted,
  };
}

function totalIn({ totals }: Policy, word: string): [string, string] {
  const [name = "", amount = ""] = word.split("=");
  const names = totals.map((total) => total.name);
  if (!names.includes(name))
    throw new Problem("no_total", `There is no total "${name}".${didYouMean(name, names)}`);
  if (!decimalOf(amount)) throw new Problem("bad_total", `Give --total as ${name}=150.`);
  return [name, amount];
}

function originIn(policy: Policy, word: string): [string, string[]] {
  const [path = "", source] = word.split("=");
  const paths = originPaths(policy);
  if (!paths.includes(path))
    throw new Problem("no_origin", `No rule demands an origin of "${path}".${didYouMean(path, paths)}`);
  if (!source)
    throw new Problem("bad_origin", `Give --origin as ${path}=requester, or name a tool or nobody.`);
  return [path, [source]];
}

function resultIn(text: string): Json {
  const result = tryParseJson(text);
  if (result !== undefined) return result;
  throw new Problem("bad_preview", `Give --preview as JSON, such as '{"currency": "EUR"}'.`);
}
