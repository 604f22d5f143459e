import { z } from "zod";

const REGIONS = [
  "",
  "Europe/",
  "America/",
  "Asia/",
  "Australia/",
  "Africa/",
  "Pacific/",
  "Atlantic/",
  "Indian/",
];

// People write "EST" all year for the time in New York, so these follow daylight saving.
const ABBREVIATIONS: [RegExp, string][] = [
  [/^(e[sd]?t|eastern)$/i, "America/New_York"],
  [/^(cd?t|central)$/i, "America/Chicago"],
  [/^(m[sd]?t|mountain)$/i, "America/Denver"],
  [/^(p[sd]?t|pacific)$/i, "America/Los_Angeles"],
  [/^ces?t$/i, "Europe/Paris"],
  [/^jst$/i, "Asia/Tokyo"],
  [/^(utc|gmt|z)$/i, "UTC"],
];

function findZone(typed: string): string | undefined {
  const text = typed.trim().replace("−", "-").replace(/\s+/g, "_");
  const offset = /^(?:utc|gmt)?_?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$/i.exec(text);
  if (offset) return `${offset[1]}${offset[2]?.padStart(2, "0")}:${offset[3] ?? "00"}`;
  const abbreviated = ABBREVIATIONS.find(([pattern]) => pattern.test(text));
  if (abbreviated) return abbreviated[1];
  // Intl accepts other abbreviations, but guesses: to it, BST is Bangladesh.
  if (/^[a-z]{1,3}$/i.test(text)) return undefined;
  return REGIONS.map((region) => region + text).find(isZone);
}

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export const timeZoneSchema = z
  .string()
  .max(60)
  .transform((typed, context) => {
    const zone = findZone(typed);
    if (zone) return zone;
    context.addIssue(
      `"${typed}" is unknown or ambiguous as a time zone. Use a name such as Europe/London, or UTC+2`,
    );
    return z.NEVER;
  });
