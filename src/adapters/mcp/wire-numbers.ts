import { randomUUID } from "node:crypto";
import { quoteLongNumbers } from "../../core/exact-json.ts";
import { isObject, tryParseJson, type JsonObject } from "../../core/json.ts";
import { mapLongIntegers } from "../../core/long-integers.ts";

/** Node 20 has no `JSON.rawJSON`, so a long integer passes through the SDK as text with a mark that nobody can guess. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

export function markLongIntegers(schema: JsonObject, args: JsonObject): JsonObject {
  return mapLongIntegers(schema, args, (digits) => MARK + digits);
}

/** An outgoing message, with each marked integer written as a number. */
export function withBareIntegers(json: string): string {
  return json.replace(MARKED, "$1");
}

/** An incoming message, with the long numbers of its structured content as text. Those in a schema must stay numbers. */
export function withExactResult(json: string): string {
  const quoted = json.includes('"structuredContent"') ? quoteLongNumbers(json) : json;
  if (quoted === json) return json;
  const [reply, exact] = [json, quoted].map((text) => tryParseJson(text)).filter(isObject);
  // The SDK reports what is not JSON.
  if (!isObject(reply?.result) || !isObject(exact?.result)) return json;
  reply.result.structuredContent = exact.result.structuredContent;
  return JSON.stringify(reply);
}
