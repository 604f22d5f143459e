const DEFAULT_UNITS: Record<string, string | undefined> = { latency: "s", cpu: "cores", memory: "bytes" };

/** The unit of a signal's values, where that is known. */
export function unitOf(signal: string, query: string, isDefault: boolean): string | undefined {
  if (signal === "traffic") return "requests/s";
  if (isDefault) return DEFAULT_UNITS[signal];
  // By Prometheus's convention a metric's name has its unit, but arithmetic may have changed that.
  const bare = query.replace(/"(?:[^"\\]|\\.)*"/g, "");
  if (/[*/]/.test(bare)) return undefined;
  const named = new Set(bare.match(/(?<=_)(?:seconds|milliseconds|bytes)(?![a-z])/g));
  if (named.size !== 1) return undefined;
  if (signal === "memory") return named.has("bytes") ? "bytes" : undefined;
  if (signal !== "latency" || named.has("bytes")) return undefined;
  return named.has("seconds") ? "s" : "ms";
}
