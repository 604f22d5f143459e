import { asText, type Json } from "../core/json.ts";
import type { Thread } from "../core/thread.ts";

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

function wordsOf(value: Json | undefined): string[] {
  return typeof value === "object" && value !== null
    ? Object.values(value).flatMap(wordsOf)
    : wordsIn(asText(value));
}

/** A test of whether every word in a value stands in a thread's requests, so that a model added nothing to it. */
export function typedIn({ runs }: Thread): (value: Json) => boolean {
  const typed = new Set([...runs.values()].flatMap(({ request }) => wordsIn(request.text)));
  return (value) => wordsOf(value).every((word) => typed.has(word));
}
