import type { JsonObject } from "../../core/json.ts";
import { isOdd, Source, type Origin, type Origins } from "../../core/origins.ts";
import { nameMatcher } from "../../core/patterns.ts";
import { nameOf } from "../../core/request.ts";
import { isModelsCall, type CallInRun, type Run } from "../../core/thread.ts";
import type { Tool } from "../../core/tools.ts";
import type { EngineDeps } from "../deps.ts";
import { valuesAt } from "../rules/conditions.ts";
import { isForeign, policyFor } from "../rules/decide.ts";
import { schemasAt } from "../rules/schemas-at.ts";
import { minorPathsIn } from "../rules/templates.ts";
import { Conversation } from "./conversation.ts";
import { linesOf, type Passage } from "./passages.ts";
import { leavesOf, scalarsIn, valuesIn, type Leaf } from "./values.ts";

/** Past this many in one call, a value counts as supplied by nobody. */
const MOST_VALUES = 500;
const MOST_SOURCES = 4;
const MINOR_UNITS = /cents\b|pence|minor|smallest (?:currency )?unit/i;
const CURRENCIES: Record<string, string[]> = {
  eur: ["€", "euro"],
  usd: ["$", "dollar"],
  gbp: ["£", "pound"],
};

type SourcesOf = (value: string | number, path: string) => Source[];

/** Works out from a thread's log where a call's values came from. A read that no rule is about needs none of it. */
export async function traceCall(
  { policy, store, agents }: EngineDeps,
  { thread, run, call }: CallInRun,
  tool: Tool,
  args: JsonObject,
): Promise<Origins | undefined> {
  const isUntrusted = nameMatcher(policy.untrusted);
  const { rules } = policyFor(policy, tool.name);
  const paths = new Set(rules.flatMap(({ origins = {} }) => Object.keys(origins)));
  const byModel = isModelsCall(run, call);
  if (paths.size === 0 && !(byModel && (!tool.readOnly || rules.length > 0 || isUntrusted(tool.name))))
    return undefined;

  const requester = nameOf(run.request.requester);
  const conversation = Conversation.of(thread);
  const passages = [...conversation.passages(call), ...givenTo(run, agents)];
  await conversation.load(store, passages);
  const sourceOf = ({ source, by }: Passage): Source => {
    if (by === requester && source.kind === "person") return { kind: "requester" };
    if (by !== requester && source.kind === "memory") return { kind: "person", name: "a shared memory" };
    return source.kind === "tool" && isUntrusted(source.name ?? "") ? { ...source, untrusted: true } : source;
  };
  const minorPaths = rules
    .filter((rule) => !isForeign(rule, run.agent))
    .flatMap(({ summary = "" }) => minorPathsIn(summary));
  const found = new Map<string, Source[]>();
  let untraced = 0;
  const sourcesOf: SourcesOf = (value, path) => {
    const described = schemasAt(tool, path).map(({ description }) => linesOf(description));
    const minor = minorPaths.includes(path) || MINOR_UNITS.test([path, ...described].join(" "));
    const key = `${minor} ${value}`;
    if (!found.has(key) && found.size < MOST_VALUES)
      found.set(key, ranked(conversation.find(passages, value, { minor }).map(sourceOf)));
    return found.get(key) ?? [];
  };

  const demanded = Object.fromEntries([...paths].map((path) => [path, suppliersAt(args, path, sourcesOf)]));
  if (!byModel) return { demanded };

  const leaves = leavesOf(tool, args);
  const values = new Map<string, Origin>();
  for (const leaf of leaves) {
    for (const { value, plain } of valuesIn(leaf)) {
      if (found.size >= MOST_VALUES) {
        untraced++;
        continue;
      }
      const sources = sourcesOf(value, leaf.path).slice(0, MOST_SOURCES);
      if (!plain || (sources.length > 0 && isOdd({ sources })))
        values.set(`${leaf.argument} ${value}`, { argument: leaf.argument, value: String(value), sources });
    }
  }
  const origins = { demanded, values: [...values.values()], untraced: untraced || undefined };
  const unread = ranked(passages.filter((passage) => passage.unread).map(sourceOf)).slice(0, MOST_SOURCES);
  const outside = passages.filter((passage) => sourceOf(passage).untrusted);
  if (outside.length === 0) return { ...origins, unread };

  const words = passages.flatMap(({ by, text }) => (by === requester && text ? text.toLowerCase() : []));
  const isOwnToolset = ({ name }: Source): boolean => name?.startsWith(`${tool.toolset}.`) === true;
  return {
    ...origins,
    unread,
    untrusted: {
      sources: ranked(outside.map(sourceOf)).slice(0, MOST_SOURCES),
      at: outside.reduce((latest, { at }) => Math.max(latest, at), 0),
    },
    typed: leaves.length > 0 && leaves.every((leaf) => isTyped(leaf, words, sourcesOf)),
    outbound:
      isUntrusted(tool.name) &&
      passages.some(
        ({ source }) => source.kind === "file" || (source.kind === "tool" && !isOwnToolset(source)),
      ) &&
      leaves.some((leaf) => isComposed(leaf, sourcesOf, isOwnToolset)),
  };
}

/** What a run is given besides its thread: its agent's instruction, and the calls that its requester named. */
export function givenTo({ agent, request }: Run, agents: EngineDeps["agents"]): Passage[] {
  const { instruction } = agents.find(({ name }) => name === agent) ?? {};
  const named = request.requester.kind === "client" ? (request.opening ?? []) : [];
  return [
    { source: { kind: "instruction" }, at: 0, text: instruction },
    ...named.map(({ args }): Passage => ({ source: { kind: "requester" }, at: 0, text: linesOf(args) })),
  ];
}

/** Each source once, with the most reliable first. */
function ranked(sources: Source[]): Source[] {
  const kinds = Source.shape.kind.options;
  const rank = ({ kind, untrusted }: Source): number => kinds.indexOf(kind) + (untrusted ? kinds.length : 0);
  const distinct = new Map(sources.map((source) => [`${source.kind} ${source.name}`, source]));
  return [...distinct.values()].sort((a, b) => rank(a) - rank(b));
}

function suppliersAt(args: JsonObject, path: string, sourcesOf: SourcesOf): string[][] {
  return scalarsIn(valuesAt(args, path).map((value) => value ?? null)).map((value) =>
    sourcesOf(typeof value === "boolean" ? String(value) : value, path).flatMap(({ kind, name = "" }) => {
      if (kind === "requester") return kind;
      return kind === "tool" ? name : [];
    }),
  );
}

/** A switch counts as typed if its name is, and a currency if its sign or name is. */
function isTyped({ value, path }: Leaf, words: string[], sourcesOf: SourcesOf): boolean {
  const name = path.split(".").at(-1) ?? "";
  const spellings = typeof value === "boolean" ? [name, name.replaceAll("_", " ")] : [value];
  const currency = String(value).toLowerCase();
  const signs = Object.hasOwn(CURRENCIES, currency) ? (CURRENCIES[currency] ?? []) : [];
  return (
    spellings.some((spelling) => sourcesOf(spelling, path)[0]?.kind === "requester") ||
    signs.some((sign) => words.some((text) => text.includes(sign)))
  );
}

/** Whether a value could carry data out: nobody gave it for this use, and the toolset did not supply it. */
function isComposed(
  { value, path, isChoice }: Leaf,
  sourcesOf: SourcesOf,
  isOwnToolset: (source: Source) => boolean,
): boolean {
  // A page number or a limit is too small to say much.
  if (isChoice || typeof value === "boolean" || /^(?:\d{1,2}|100)$/.test(String(value))) return false;
  const isLink = /^https?:\/\/\S+$/i.test(String(value));
  return !sourcesOf(value, path).some(
    (source) =>
      ["requester", "instruction"].includes(source.kind) ||
      (source.kind === "tool" && isOwnToolset(source)) ||
      (isLink && (source.untrusted || /ur[li]|link/i.test(path))),
  );
}
