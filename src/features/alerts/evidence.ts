import { z } from "zod";
import type { Call, PlannedCall } from "../../core/thread.ts";
import type { Outcome, Tool } from "../../core/tools.ts";
import { count, duration, listed } from "../../core/words.ts";
import { elapsed } from "../oncall/elapsed.ts";
import { dataOf, opsTool } from "../oncall/ops.ts";
import { inline, quoted } from "../oncall/outside-text.ts";
import { activeAlerts, hasLabels } from "./alertmanager.ts";
import { titleOf, type Labels } from "./alert-event.ts";
import type { Target } from "./target.ts";

const PROBES = {
  error_rate: "Errors",
  recent_deploys: "Last deploy",
  service_logs: "Logs",
  check_service_health: "Health",
  active_alerts: "Other alerts",
};

type Probe = keyof typeof PROBES;

const NAMES = Object.keys(PROBES) as Probe[];
const ERROR_LINE = /\b(?:\w*(?:error|exception)|fatal|panic|critical|traceback)\b/i;

const text = z.string().nullish();
const minutes = z.number().nullish();
const health = z.object({ healthy: z.boolean(), status: z.string(), http_status: z.number().nullable() });
const errors = z.object({ percent: z.number().nullable(), window_seconds: z.number() });
const logs = z.object({ rows: z.array(z.object({ line: z.string() })) });
const deploys = z.object({
  current_revision: text,
  previous_revision: text,
  rolled_back_from: text,
  age_minutes: minutes,
  rows: z.array(
    z.object({
      revision: z.string(),
      version: text,
      current: z.boolean(),
      age_minutes: minutes,
      by: text,
      description: text,
    }),
  ),
});

/** The reads that triage makes, side by side. Without a service, only the other alerts can be listed. */
export function evidenceCalls(tools: readonly Tool[], target: Target | undefined): PlannedCall[] {
  const reads = tools.filter(({ readOnly }) => readOnly);
  return NAMES.flatMap((name) => {
    const tool = opsTool(reads, name);
    // A cause often lies in another service, so the alerts are not narrowed to this one.
    const args = name === "active_alerts" ? {} : target;
    return tool && args ? [{ tool, args }] : [];
  });
}

/** What the probes found. */
export class Evidence {
  readonly health: z.output<typeof health> | undefined;
  readonly errors: z.output<typeof errors> | undefined;
  readonly deploys: z.output<typeof deploys> | undefined;
  readonly logs: { lines: number; errors: string[] } | undefined;
  readonly otherAlerts: string[] | undefined;
  readonly #outcomes: Map<Probe, Outcome | undefined>;

  constructor(calls: Call[], labels: Labels) {
    const outcomeOf = (name: Probe) => calls.find(({ tool }) => tool.endsWith(`.${name}`))?.outcome;
    this.#outcomes = new Map(NAMES.map((name) => [name, outcomeOf(name)]));
    this.health = dataOf(outcomeOf("check_service_health"), health);
    this.errors = dataOf(outcomeOf("error_rate"), errors);
    this.deploys = dataOf(outcomeOf("recent_deploys"), deploys);
    const lines = dataOf(outcomeOf("service_logs"), logs)?.rows.map(({ line }) => line);
    this.logs = lines && { lines: lines.length, errors: lines.filter((line) => ERROR_LINE.test(line)) };
    this.otherAlerts = dataOf(outcomeOf("active_alerts"), activeAlerts)
      ?.rows.filter((row) => row.state === "firing" && !hasLabels(labels, row.labels))
      .map((row) => titleOf({ name: row.labels.alertname ?? "Alert", labels: row.labels }));
  }

  /** A line for each probe that answered. */
  findings(): string[] {
    const found: Record<Probe, string | undefined> = {
      check_service_health: this.#health(),
      error_rate: this.#errors(),
      recent_deploys: this.#deploy(),
      service_logs: this.#logs(),
      active_alerts: this.#alerts(),
    };
    return [...this.#outcomes].flatMap(([name, outcome]) =>
      outcome?.status === "done" ? [`**${PROBES[name]}:** ${found[name] ?? quoted(outcome.text)}`] : [],
    );
  }

  /** The probes that did not answer, and why. */
  gaps(hasTarget: boolean): string[] {
    const names = (probes: Probe[]): string => listed(probes.map((name) => PROBES[name].toLowerCase()));
    const unasked = NAMES.filter((name) => !this.#outcomes.get(name));
    const withoutTarget = unasked.filter((name) => !hasTarget && name !== "active_alerts");
    const withoutTool = unasked.filter((name) => !withoutTarget.includes(name));
    return [
      ...[...this.#outcomes].flatMap(([name, outcome]) =>
        outcome && outcome.status !== "done" ? [`${names([name])} (${quoted(outcome.text)})`] : [],
      ),
      ...(withoutTarget.length > 0
        ? [`${names(withoutTarget)} (the alert does not name one known service)`]
        : []),
      ...(withoutTool.length > 0 ? [`${names(withoutTool)} (not set up)`] : []),
    ];
  }

  #health(): string | undefined {
    if (!this.health) return undefined;
    const { healthy, status, http_status: code } = this.health;
    if (!healthy) return `${status}${code === null ? "" : ` (HTTP ${code})`}`;
    return this.errors?.percent ? "the check passes, despite the errors" : "the check passes";
  }

  #errors(): string | undefined {
    if (!this.errors) return undefined;
    const { percent, window_seconds: seconds } = this.errors;
    return percent === null
      ? "no data, which is not a sign of health"
      : `${Number(percent.toPrecision(3))}% of requests failed in the last ${duration(seconds * 1000)}`;
  }

  #deploy(): string | undefined {
    const current = this.deploys?.rows.find((row) => row.current);
    if (!current) return undefined;
    const { revision, version, by, description } = current;
    const age = (this.deploys?.rolled_back_from ? current : this.deploys)?.age_minutes ?? null;
    const when = age === null ? "time not known" : age < 2 ? "just now" : `${elapsed(age * 60_000)} ago`;
    const what = description ? `: “${inline(description, 120)}”` : "";
    return `${quoted(version ?? revision)}, ${when}${by ? `, by ${inline(by, 60)}` : ""}${what}`;
  }

  #logs(): string | undefined {
    if (!this.logs) return undefined;
    const { lines, errors: bad } = this.logs;
    if (lines === 0) return "nothing in the last hour";
    if (bad.length === 0) return `no errors in the last ${count(lines, "line")}`;
    const shapeOf = (line: string): string => line.replace(/\d+/g, "0");
    const alike = (line: string): number => bad.filter((other) => shapeOf(other) === shapeOf(line)).length;
    const [commonest = ""] = bad.toReversed().sort((a, b) => alike(b) - alike(a));
    // What stands before the name of an exception, or before the level, is mostly the time and the source.
    const from = [/\b[\w.]+(?:Error|Exception)\b/, ERROR_LINE]
      .map((mark) => commonest.search(mark))
      .find((at) => at >= 0);
    const sample = quoted(commonest.startsWith("{") ? commonest : commonest.slice(from));
    return `${count(bad.length, "error")} in the last ${count(lines, "line")}, such as ${sample}`;
  }

  #alerts(): string | undefined {
    if (!this.otherAlerts) return undefined;
    const shown = this.otherAlerts.slice(0, 5).map((title) => quoted(title));
    const rest = this.otherAlerts.length - shown.length;
    return listed([...shown, ...(rest > 0 ? [`${rest} more`] : [])]) || "none";
  }
}
