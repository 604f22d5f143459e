import parseDuration from "parse-duration";

const PART = /(\d+(?:\.\d+)?\s*[a-z]+)(?:,?\s+and\s+|,\s+|\s*)/gy;

/** Milliseconds. The library alone skips what it cannot read, so that "1,5h" would be 15 hours and "1h 30mn" one. */
export function durationIn(typed: string): number | undefined {
  const text = typed.trim().toLowerCase();
  const ms = [...text.matchAll(PART)].reduce((sum, [, part]) => sum + (parseDuration(part) ?? NaN), 0);
  return ms >= 1 && text.replace(PART, "") === "" ? Math.round(ms) : undefined;
}
