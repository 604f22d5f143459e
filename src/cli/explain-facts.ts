import { decimalOf } from "../core/decimal.ts";
import { Problem } from "../core/errors.ts";
import type { Circumstances, Facts } from "../core/facts.ts";
import type { JsonObject } from "../core/json.ts";
import type { Origins } from "../core/origins.ts";
import type { Policy } from "../core/policy.ts";
import { didYouMean } from "../core/words.ts";

export interface FactOptions {
  at?: string;
  total?: string[];
  preview?: string;
  justification?: string;
  origin?: string[];
  untrusted?: boolean;
}

/** The facts that `rules explain` is given in place of the clock, Redis and a preview. Totals start at zero. */
export function assumedFacts(
  policy: Policy,
  { at, total = [], preview, justification, ...options }: FactOptions,
): { assume: Pick<Facts, "at" | "totals">; circumstances: Circumstances } {
  const totals = Object.fromEntries(policy.totals.map(({ name }) => [name, "0"]));
  for (const word of total) {
    const [name = "", amount = ""] = word.split("=");
    if (!Object.hasOwn(totals, name))
      throw new Problem("no_total", `There is no total "${name}".${didYouMean(name, Object.keys(totals))}`);
    if (!decimalOf(amount)) throw new Problem("bad_total", `Give --total as ${name}=150.`);
    totals[name] = amount;
  }
  const result = preview === undefined ? undefined : resultIn(preview);
  const tools = new Set(policy.rules.flatMap(({ need }) => need.preview?.tool ?? []));
  return {
    assume: { at: at === undefined ? Date.now() : timeIn(at), totals },
    circumstances: {
      justification,
      origins: assumedOrigins(policy, options),
      previews: result && [...tools].map((tool) => ({ tool, result })),
    },
  };
}

function assumedOrigins({ rules }: Policy, { origin = [], untrusted }: FactOptions): Origins {
  const paths = rules.flatMap(({ origins = {} }) => Object.keys(origins));
  const demanded = Object.fromEntries(paths.map((path) => [path, [["requester"]]]));
  for (const word of origin) {
    const [path = "", source] = word.split("=");
    if (!paths.includes(path))
      throw new Problem("no_origin", `No rule demands an origin of "${path}".${didYouMean(path, paths)}`);
    if (!source)
      throw new Problem("bad_origin", `Give --origin as ${path}=requester, or name a tool or nobody.`);
    demanded[path] = [source === "nobody" ? [] : [source]];
  }
  return { demanded, untrusted: untrusted ? { sources: [], at: Date.now() } : undefined };
}

function timeIn(text: string): number {
  const [, date, time = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/i.exec(text.trim()) ?? [];
  const at = Date.parse(`${date}T${time}${zone}`);
  if (!date || Number.isNaN(at))
    throw new Problem(
      "bad_time",
      "Give --at as 2027-12-24T09:30, which is UTC, or add an offset such as +01:00.",
    );
  return at;
}

function resultIn(text: string): JsonObject {
  try {
    return JSON.parse(text) as JsonObject;
  } catch {
    throw new Problem("bad_preview", `Give --preview as JSON, such as '{"currency": "EUR"}'.`);
  }
}
