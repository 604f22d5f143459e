import { z } from "zod";
import { Api } from "../api.ts";
import { hasLabels, matchers } from "../labels.ts";
import type { Alert, Job, Operations } from "../operations.ts";
import { required } from "../required.ts";
import type { Labels } from "../settings.ts";

// "or vector(0)" makes a service with no 5xx series 0, and leaves one with no series at all empty.
const ERROR_RATE =
  '(sum(rate(http_requests_total{$labels,code=~"5.."}[$window])) or vector(0))' +
  " / sum(rate(http_requests_total{$labels}[$window]))";

export interface Series {
  labels: Labels;
  /** Times are in epoch seconds. NaN and infinities are null. */
  points: { time: number; value: number | null }[];
}

const labelMap = z.record(z.string(), z.string());
const point = z
  .tuple([z.number(), z.string()])
  .transform(([time, text]) => ({ time, value: Number.isFinite(Number(text)) ? Number(text) : null }));

const series = z
  .object({ metric: labelMap, value: point.optional(), values: z.array(point).default([]) })
  .transform(({ metric, value, values }): Series => ({ labels: metric, points: value ? [value] : values }));

const queryReply = z.object({
  data: z.object({
    result: z.union([z.array(series), point.transform((only) => [{ labels: {}, points: [only] }])]),
  }),
  warnings: z.array(z.string()).default([]),
});

const alertsReply = z.object({
  data: z.object({
    alerts: z.array(
      z.object({
        labels: labelMap,
        annotations: labelMap,
        state: z.enum(["firing", "pending"]),
        activeAt: z.string(),
      }),
    ),
  }),
});

function connect(job: Job): Api {
  const { url, headers } = required(job.settings.prometheus, "prometheus");
  return new Api({ name: "Prometheus", url, headers, credentials: "prometheus.headers" }, job);
}

export async function runQuery(
  job: Job,
  query: string,
  range?: { start: number; end: number; step: number },
): Promise<{ series: Series[]; warnings: string[] }> {
  const path = range ? "/api/v1/query_range" : "/api/v1/query";
  const timeout = job.settings.timeout / 1000;
  const { data, warnings } = await connect(job).get(path, queryReply, { query, timeout, ...range });
  return { series: data.result, warnings };
}

export async function listAlerts(job: Job, wanted: Labels): Promise<Alert[]> {
  const { data } = await connect(job).get("/api/v1/alerts", alertsReply);
  return data.alerts
    .filter((alert) => hasLabels(alert.labels, wanted))
    .map(({ activeAt, ...alert }) => ({ ...alert, started_at: activeAt, fingerprint: null }));
}

export const operations: Pick<Operations, "error_rate"> = {
  async error_rate(job, seconds) {
    const template = job.target.error_rate_query ?? job.settings.prometheus?.error_rate_query ?? ERROR_RATE;
    const query = template.replace(/\$labels|\$window/g, (name) =>
      name === "$window" ? `${seconds}s` : matchers(job.target.labels).join(","),
    );
    const found = (await runQuery(job, query)).series;
    if (found.length > 1)
      throw new Error(`error_rate_query gives ${found.length} series. Sum them into one.`);
    return found[0]?.points[0]?.value ?? null;
  },
};
