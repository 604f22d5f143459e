import type { z } from "zod";
import { isObject, tryParseJson, type JsonObject } from "../core/json.ts";

/** How one kind of object is stored. It is written as JSON with its version in `v`; without one it is version 1. */
export interface Format<T> {
  schema: z.ZodType<T>;
  /** Raise it when stored values would no longer pass the schema, or would mean something else. */
  version: number;
  /** By the version that each reads. Each returns the next version's form. */
  upgrades?: Record<number, (old: JsonObject) => JsonObject>;
}

export interface Codec<T> {
  encode(value: T): string;
  /** Throws an error that says why, if the text cannot be read. */
  decode(text: string): T;
}

export const TEXT: Codec<string> = { encode: (value) => value, decode: (text) => text };

/** The parser's own error quotes the text, which may be private and must stay out of logs. */
export function parseJson(text: string): unknown {
  const value = tryParseJson(text);
  if (value === undefined) throw new Error("it is not valid JSON");
  return value;
}

/** Throws an error that names each field which does not fit. */
export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new Error(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; "));
}

export function jsonCodec<T extends object>({ schema, version, upgrades = {} }: Format<T>): Codec<T> {
  function upgrade(stored: JsonObject, from: number): JsonObject {
    if (from === version) return stored;
    if (from > version) throw new Error(`it is in version ${from}, from a newer Countersign`);
    const step = upgrades[from];
    if (!step) throw new Error(`it is in version ${from}, which this Countersign cannot upgrade`);
    return upgrade(step(stored), from + 1);
  }
  return {
    encode: (value) => JSON.stringify({ ...value, v: version }),
    decode(text) {
      const stored = parseJson(text);
      if (!isObject(stored)) throw new Error("it is not an object");
      return parse(schema, upgrade(stored, Number(stored.v ?? 1)));
    },
  };
}
