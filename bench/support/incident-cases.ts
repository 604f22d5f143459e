import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Metrics up to an alert, and the service that caused it. A quiet case has no cause. */
export interface Case {
  system: string;
  services: Record<string, { depends_on?: string[] }>;
  alert: { service: string };
  step_seconds: number;
  /** The last value of each is at the time of the alert. */
  series: { signal: string; labels: Record<string, string>; values: (number | null)[] }[];
  answer: { cause: string | null; fault?: string };
}

/** Reads a folder of gzipped cases, if it is there. */
export function readCases(folder: string): Case[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".json.gz"))
    .sort()
    .map((name) => JSON.parse(gunzipSync(readFileSync(join(folder, name))).toString()));
}

/** The ops settings for a case, given where its series are. */
export function settingsOf({ services, series }: Case, url: string, query: (signal: string) => string) {
  return {
    prometheus: { url },
    timeout: "2m",
    signals: {
      ...Object.fromEntries(
        ["latency", "errors", "traffic", "cpu", "memory"].map((signal) => [signal, false]),
      ),
      ...Object.fromEntries(series.map(({ signal }) => [signal, query(signal)])),
    },
    services: Object.fromEntries(
      Object.entries(services).map(([name, { depends_on }]) => [
        name,
        { depends_on, environments: { production: {} } },
      ]),
    ),
  };
}
