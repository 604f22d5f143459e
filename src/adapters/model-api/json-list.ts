const [OPEN, COMMA, CLOSE] = [Buffer.from("["), Buffer.from(","), Buffer.from("]")];

/** Replaces lone surrogates. A server can leave one when it cuts its own text, and the model API refuses any request with one. */
export function jsonBytes(value: unknown): Buffer {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return Buffer.from(json);
  // Only lone surrogates are escaped like this. A doubled backslash is matched so that it is stepped over.
  return Buffer.from(
    json.replace(/\\(?:(\\)|ud[89a-f]..)/g, (whole, doubled) => (doubled ? whole : "\ufffd")),
  );
}

/** Encodes each item once. Nearly all of a prompt is the same as in the call before. */
export function encodedOnce<Item extends object>(toWire: (item: Item) => unknown): (item: Item) => Buffer {
  const encoded = new WeakMap<Item, Buffer>();
  return (item) => {
    let bytes = encoded.get(item);
    if (!bytes) encoded.set(item, (bytes = jsonBytes(toWire(item))));
    return bytes;
  };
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
