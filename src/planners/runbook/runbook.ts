import { z } from "zod";
import { JsonObject } from "../../core/json.ts";
import type { Agent } from "../../core/planner.ts";
import type { Catalogue } from "../../core/tools.ts";

const ANNOTATION = "annotations.";

export const Labels = z.record(z.string(), z.string());
export type Labels = z.infer<typeof Labels>;

/** One step. It has `get`, `call` or `end`, or only `say` or `wait`. Durations are in milliseconds. */
const Instruction = z
  .object({
    if: z.string(),
    say: z.string(),
    /** Reads to make side by side, by the names that their results get. */
    get: z.record(z.string(), z.string()),
    call: z.string(),
    as: z.string(),
    with: JsonObject,
    /** With `until`, how long to keep repeating `get`. Alone, a pause. */
    wait: z.number(),
    until: z.string(),
    every: z.number(),
    end: z.string(),
  })
  .partial();
export type Instruction = z.infer<typeof Instruction>;

/** A runbook as a run stores it. The schema of its file is in features/runbooks/load.ts. */
export const Runbook = z.object({
  name: z.string(),
  description: z.string().optional(),
  /** The alerts that start it: for each label or `annotations.NAME`, the patterns that its value may match. */
  on: z.record(z.string(), z.array(z.string())).optional(),
  /** Arguments for every call whose tool takes them. */
  with: JsonObject,
  steps: z.array(Instruction),
});
export type Runbook = z.infer<typeof Runbook>;

/** The tools that a step calls, each with the name that its result gets, if it gets one. */
export function callsOf({ get = {}, call, as }: Instruction): { tool: string; name?: string }[] {
  return call ? [{ tool: call, name: as }] : Object.entries(get).map(([name, tool]) => ({ tool, name }));
}

/** The runbooks whose every tool is in one of an agent's toolsets. */
export function runbooksFor({ toolsets }: Agent, runbooks: Runbook[]): Runbook[] {
  return runbooks.filter((runbook) =>
    runbook.steps.flatMap(callsOf).every(({ tool }) => toolsets.includes(tool.split(".", 1)[0] ?? "")),
  );
}

/** Such a runbook is evidence. A tool that is down may be a write, unless it is under `get`. */
export function onlyReads({ steps }: Runbook, catalogue: Pick<Catalogue, "find">): boolean {
  const calls = steps.flatMap(({ call }) => call ?? []);
  return calls.every((tool) => catalogue.find(tool)?.readOnly);
}

export function startsOn({ on }: Runbook, labels: Labels, annotations: Labels = {}): boolean {
  const has = ([key, patterns]: [string, string[]]): boolean => {
    const value = key.startsWith(ANNOTATION) ? annotations[key.slice(ANNOTATION.length)] : labels[key];
    return typeof value === "string" && patterns.some((pattern) => matches(pattern, value));
  };
  return on !== undefined && Object.entries(on).every(has);
}

/** `*` stands for any characters. No other is special, because alerts' names hold brackets and question marks. */
function matches(pattern: string, value: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const [text, last] = [value.toLowerCase(), parts.pop()];
  if (last === undefined) return text === first;
  let from = first.length;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.startsWith(first) && text.slice(from).endsWith(last);
}
