import { Problem } from "../../core/errors.ts";
import { plainWords } from "../../core/typed-text.ts";
import { clipLine } from "../../core/words.ts";
import { SEVERITIES, type Incident, type Severity } from "./incidents.ts";

export const SEVERITY = /^sev(?:erity)?[\s‐-―-]?(\d+)\b[:,.]?\s*(?:[-–—]+\s+)?/i;

const SEVERITY_WANTED = "Give a severity: sev1, sev2 or sev3.";

/** The severity that some words begin with. One that does not exist is refused, and not taken for part of a title. */
export function severityIn(words: string): Severity | undefined {
  const level = SEVERITY.exec(words)?.[1];
  const severity = SEVERITIES.find((each) => each === `sev${level}`);
  if (level && !severity) throw new Problem("no_severity", `There is no sev${level}. ${SEVERITY_WANTED}`);
  return severity;
}

/** What a verb does to an incident, and how its history tells it. */
export function changeFor(
  verb: string,
  detail: string,
  by: string,
): { did: string; patch: Partial<Incident> } {
  const text = clipLine(detail, 500);
  const [said, noted] = text ? [`: ${text}`, { note: { by, text } }] : ["", {}];
  if (verb === "take") return { did: "took the incident", patch: { owner: by } };
  if (verb === "resolve")
    return { did: `resolved the incident${said}`, patch: { resolvedAt: Date.now(), ...noted } };
  // The note that closed it has proved wrong, or incomplete.
  if (verb === "reopen")
    return { did: `reopened the incident${said}`, patch: { resolvedAt: undefined, note: undefined } };
  if (verb === "note") {
    if (text) return { did: `noted${said}`, patch: noted };
    throw new Problem("no_note", "Give the note, as in `incident note The cache was full`.");
  }
  if (verb === "link") {
    const pagerduty = /(?:^|\/incidents\/)([a-z][a-z\d]{1,30})\b(?![:.]\S)/i
      .exec(plainWords(detail))?.[1]
      ?.toUpperCase();
    if (pagerduty) return { did: `linked PagerDuty incident ${pagerduty}`, patch: { pagerduty } };
    throw new Problem(
      "no_id",
      "Give the PagerDuty incident's id or address, as in `incident link Q1ABC2DEF`.",
    );
  }
  const severity = severityIn(plainWords(detail));
  if (severity) return { did: `made it ${severity}`, patch: { severity } };
  throw new Problem("no_severity", SEVERITY_WANTED);
}

/** Throws if a verb makes no sense for an incident as it is. */
export function checkState(verb: string, { number, resolvedAt }: Incident): void {
  if (verb === "reopen" && !resolvedAt) throw new Problem("open", `Incident ${number} is already open.`);
  if (resolvedAt && verb !== "reopen" && verb !== "note")
    throw new Problem(
      "resolved",
      `Incident ${number} is already resolved. \`incident reopen ${number}\` reopens it.`,
    );
}
