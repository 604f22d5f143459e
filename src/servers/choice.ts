import { z } from "zod";

/**
 * Drops case and outer spaces, and nothing else. Approval rules ignore exactly these, so a wider
 * folding would let a spelling that no rule matches reach the same target.
 */
export function foldName(text: string): string {
  return text.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

/** Lets an enum of lower-case words accept them in any case. */
export function anyCase<Choices extends z.ZodType>(choices: Choices) {
  return z.preprocess((value) => (typeof value === "string" ? foldName(value) : value), choices);
}
