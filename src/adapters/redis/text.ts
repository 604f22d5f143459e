import { isUtf8 } from "node:buffer";

/** A lone surrogate, which no UTF-8 decodes to. */
const NOT_UTF8 = "\uD800";

/**
 * A guard or a removal must name a value by its exact bytes. Plain decoding loses those that are not UTF-8, as in a
 * value that was cut inside a character. So such a value is marked, and kept byte for byte.
 */
export function toText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : NOT_UTF8 + bytes.toString("latin1");
}

/** What Redis holds for a text that came from `toText`. */
export function asStored(text: string): string | Buffer {
  return text.startsWith(NOT_UTF8) ? Buffer.from(text.slice(1), "latin1") : text;
}
