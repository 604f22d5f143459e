import { atMost, count, duration, elapsed, inline, listed, quoted } from "../../core/words.ts";
import { titleOf } from "./alert-event.ts";
import type { Evidence, ServiceEvidence } from "./evidence.ts";
import { hasChanged } from "./log-clues.ts";
import { PROBES, type Probe } from "./probes.ts";

const MOST = { alerts: 5, patterns: 3, troubles: 4 };

const clock = (time: number): string => `${new Date(time).toISOString().slice(11, 19)} UTC`;

/** A line for each probe that answered, and one for the lead. */
export function findingsOf(evidence: Evidence): string[] {
  const { lead } = evidence;
  const own = headed({
    explain_alert: rule(evidence),
    ...ofService(evidence),
    find_cause: otherServices(evidence),
    active_alerts: otherAlerts(evidence),
  });
  const others = lead ? headed(ofService(lead), ` of ${inline(lead.target?.service ?? "", 60)}`) : [];
  return [...own, ...others];
}

type Lines = Partial<Record<Probe, string>>;

function headed(lines: Lines, whose = ""): string[] {
  return Object.entries(lines).flatMap(([name, line]) =>
    line ? [`**${PROBES[name as Probe]}${whose}:** ${line}`] : [],
  );
}

function ofService(service: ServiceEvidence): Lines {
  return {
    error_rate: errorRate(service),
    recent_deploys: lastDeploy(service),
    service_logs: logPatterns(service),
    kubernetes_status: kubernetesTroubles(service),
    check_service_health: healthCheck(service),
  };
}

function rule({ expression: found }: Evidence): string | undefined {
  if (!found) return undefined;
  const { expression, turned_at: turned, began_at: began, value } = found;
  const words = [
    turned
      ? `became true at ${clock(turned)}`
      : began
        ? `has been true since before ${clock(began)}`
        : "has no record of becoming true",
    turned && began && began < turned && `having begun to move at ${clock(began)}`,
    value !== null && `and now measures ${value.toLocaleString("en", { maximumSignificantDigits: 3 })}`,
  ];
  return `${quoted(expression)} ${words.filter(Boolean).join(", ")}`;
}

function healthCheck({ health, errors }: ServiceEvidence): string | undefined {
  if (!health) return undefined;
  const { healthy, status, http_status: code, detail } = health;
  if (!healthy) return `${status} (${code === null ? inline(detail, 80) : `HTTP ${code}`})`;
  return errors?.percent ? "the check passes, despite the errors" : "the check passes";
}

function errorRate({ errors }: ServiceEvidence): string | undefined {
  if (!errors) return undefined;
  const { percent, window_seconds: seconds } = errors;
  return percent === null
    ? "no data, which is not a sign of health"
    : `${Number(percent.toPrecision(3))}% of requests failed in the last ${duration(seconds * 1000)}`;
}

function lastDeploy({ deploys }: ServiceEvidence): string | undefined {
  if (!deploys) return undefined;
  const current = deploys.rows.find((row) => row.current);
  if (!current) return deploys.rows.length > 0 ? "which one runs is not known" : "none on record";
  const { version, by, description } = current;
  const age = (deploys.rolled_back_from ? current : deploys).age_minutes ?? null;
  const when = age === null ? "time not known" : age < 2 ? "just now" : `${elapsed(age * 60_000)} ago`;
  const what = description ? `: “${inline(description, 120)}”` : "";
  return `${quoted(version)}, ${when}${by ? `, by ${inline(by, 60)}` : ""}${what}`;
}

function logPatterns({ logs }: ServiceEvidence): string | undefined {
  if (!logs) return undefined;
  if (logs.lines === 0) return "nothing in the last hour";
  const shown = logs.rows
    .filter((row) => row.level === "error" || (row.level === "warning" && hasChanged(row)))
    .slice(0, MOST.patterns)
    .map((row) => {
      const remark = row.ongoing ? hasChanged(row) && row.trend : "stopped";
      return `${row.count}× ${quoted(row.example, 160)}${remark ? ` (${remark})` : ""}`;
    });
  const total = `${logs.errors > 0 ? count(logs.errors, "error") : "no errors"} in the last ${count(logs.lines, "line")}`;
  return shown.length > 0 ? `${total}: ${shown.join("; ")}` : total;
}

function kubernetesTroubles({ kubernetes }: ServiceEvidence): string | undefined {
  if (!kubernetes) return undefined;
  const { summary, rows } = kubernetes;
  const troubles = rows
    .filter((row) => row === rows.find(({ kind, reason }) => kind === row.kind && reason === row.reason))
    .slice(0, MOST.troubles)
    .map(({ name, reason, detail }) => quoted([name, reason, detail].filter(Boolean).join(": "), 160));
  return [inline(summary, 160), ...troubles].join("; ");
}

function otherServices({ causes }: Evidence): string | undefined {
  if (!causes) return undefined;
  const [first] = causes.rows;
  if (causes.cause && first) return `${quoted(first.service)} stands out: ${inline(first.evidence, 300)}`;
  return causes.compared.services > 0
    ? `nothing stands out among ${count(causes.compared.services, "service")}`
    : "too little data to compare, which is not a sign of health";
}

function otherAlerts({ otherAlerts: others }: Evidence): string | undefined {
  if (!others) return undefined;
  const titles = others.map((labels) => quoted(titleOf({ labels })));
  return listed(atMost(titles, MOST.alerts)) || "none";
}
