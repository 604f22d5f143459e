import type { JsonObject } from "../../core/json.ts";

export type Labels = Record<string, string>;

/** One step. It has `get`, `call` or `end`, or only `say` or `wait`. Durations are in milliseconds. */
export type Instruction = {
  if?: string;
  say?: string;
  /** Reads to make side by side, by the names that their results get. */
  get?: Record<string, string>;
  call?: string;
  as?: string;
  with?: JsonObject;
  /** With `until`, how long to keep repeating `get`. Alone, a pause. */
  wait?: number;
  until?: string;
  every?: number;
  end?: string;
};

export type Runbook = {
  name: string;
  description?: string;
  /** The alerts that start it: for each label, the values that it may have. */
  on?: Record<string, string[]>;
  /** Arguments for every call whose tool takes them. */
  with: JsonObject;
  steps: Instruction[];
};

/** The tools that a step calls, each with the name that its result gets, if it gets one. */
export function callsOf({ get = {}, call, as }: Instruction): { tool: string; name?: string }[] {
  return call ? [{ tool: call, name: as }] : Object.entries(get).map(([name, tool]) => ({ tool, name }));
}

export function toolsOf({ steps }: Runbook): string[] {
  return steps.flatMap(callsOf).map(({ tool }) => tool);
}

export function startsOn({ on }: Runbook, labels: Labels): boolean {
  const has = ([label, values]: [string, string[]]): boolean =>
    values.some((value) => value.toLowerCase() === labels[label]?.toLowerCase());
  return on !== undefined && Object.entries(on).every(has);
}
