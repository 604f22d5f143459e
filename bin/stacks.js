import { deflateSync, inflateSync } from "node:zlib";

/** The bundle's name in a stack trace. */
export const SCRIPT = "countersign-bundle";

/**
 * Node takes seconds to read a source map of this size. So this keeps, packed, only the places where a source's line
 * changes: for each, the script's line and column, then the source's index and line.
 */
export async function placesOf(mappings) {
  const { decode } = await import("@jridgewell/sourcemap-codec");
  const places = [];
  for (const [line, segments] of decode(mappings).entries()) {
    for (const [column, source = -1, sourceLine = -1] of segments) {
      // The script has one line more than the map, at its top.
      if (source !== places.at(-2) || sourceLine + 1 !== places.at(-1))
        places.push(line + 2, column + 1, source, sourceLine + 1);
    }
  }
  return deflateSync(Int32Array.from(places), { level: 1 }).toString("base64");
}

/** Makes stack traces name the source's file and line. */
export function showSourcesInStacks(sources, packed) {
  let places;
  function sourceAt(frame, line, column) {
    places ??= new Int32Array(new Uint8Array(inflateSync(Buffer.from(packed, "base64"))).buffer);
    let [low, high] = [-1, places.length / 4];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((places[middle * 4] - line || places[middle * 4 + 1] - column) <= 0) low = middle;
      else high = middle;
    }
    const source = sources[places[low * 4 + 2]];
    return source ? `${source}:${places[low * 4 + 3]}` : frame;
  }
  const format = Error.prepareStackTrace.bind(Error);
  const frames = new RegExp(`${SCRIPT}:(\\d+):(\\d+)`, "g");
  Error.prepareStackTrace = (error, sites) => format(error, sites).replace(frames, sourceAt);
}
