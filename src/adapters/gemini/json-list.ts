import { getOrInsert } from "../../core/maps.ts";
import { wellFormed } from "../model-api/well-formed.ts";

const [OPEN, COMMA, CLOSE] = [Buffer.from("["), Buffer.from(","), Buffer.from("]")];

export function jsonBytes(value: unknown): Buffer {
  return Buffer.from(wellFormed(JSON.stringify(value)));
}

/** Encodes each item once. Nearly all of a prompt is the same as in the call before. */
export function encodedOnce<Item extends object>(toWire: (item: Item) => unknown): (item: Item) => Buffer {
  const encoded = new WeakMap<Item, Buffer>();
  return (item) => getOrInsert(encoded, item, () => jsonBytes(toWire(item)));
}

/** The pieces of a JSON array of items that are encoded already. */
export function jsonList(items: readonly Buffer[]): Buffer[] {
  const pieces: Buffer[] = [OPEN];
  for (const item of items) {
    if (pieces.length > 1) pieces.push(COMMA);
    pieces.push(item);
  }
  pieces.push(CLOSE);
  return pieces;
}
