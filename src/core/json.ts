import { z } from "zod";

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

/** For the parts of a stored value that belong to someone else, such as a tool's arguments. They pass unchanged. */
export const Json = z.custom<Json>();
export const JsonObject = z.custom<JsonObject>(isObject);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined if the text is not JSON. */
export function tryParseJson(text: string, parse: (text: string) => Json = JSON.parse): Json | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** Text as it is, anything else as JSON. */
export function asText(value: Json | undefined, indent?: number): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null, null, indent);
}

/** Copies a value with every string in it, keys included, passed through `change`. Keys that become the same are numbered. */
export function mapText<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapText(item, change)) as T;
  if (!isObject(value)) return value;
  const entries = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    let name = change(key);
    while (entries.has(name)) name += ` (${entries.size + 1})`;
    entries.set(name, mapText(item, change));
  }
  return Object.fromEntries(entries) as T;
}
