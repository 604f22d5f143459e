import { z } from "zod";
import { Api } from "../api.ts";
import { hasLabels, matchers } from "../labels.ts";
import type { Alert, CallContext, Operations } from "../operations.ts";
import { required } from "../required.ts";
import type { Range, Series } from "../series.ts";
import type { Labels } from "../settings.ts";

/** The names that instrumentation libraries give to a response's HTTP status. */
const STATUS_LABELS = [
  "code",
  "status",
  "status_code",
  "statusCode",
  "http_status",
  "http_status_code",
  "http_response_status_code",
  "response_code",
];

const requests = (...tests: string[]): string =>
  `rate(http_requests_total{${[...tests, "$labels"].join(",")}}[$window])`;

const FAILED = STATUS_LABELS.map((label) => requests(`${label}=~"5.."`)).join(" or ");

/** The same for every service. */
export const HTTP_FAILED = FAILED.replaceAll(",$labels", "");

/** Traffic with no readable status, which may or may not have failed. A status is 503 or 5xx, or 0 for no response. */
const WITHOUT_STATUS = `sum(${requests(...STATUS_LABELS.map((label) => `${label}!~"0|[1-5][0-9xX]{2}"`))}) > 0`;

// "or vector(0)" makes a service with no 5xx series 0, and leaves one with no series at all empty.
const ERROR_RATE = `(sum(${FAILED}) or vector(0)) / sum(${requests()}) unless ${WITHOUT_STATUS}`;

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

// Checking each of a million points with a schema would take longer than the query.
const rawSeries = z.object({
  metric: labelMap,
  values: z.custom<[number, string][]>(Array.isArray).default([]),
});
const rangeReply = z.object({ data: z.object({ result: z.array(rawSeries) }) });

const alertSchema = z.object({
  labels: labelMap,
  annotations: labelMap,
  state: z.enum(["firing", "pending"]),
  activeAt: z.string(),
});

// With no alerts, Thanos answers null.
const alertsReply = z.object({ data: z.object({ alerts: z.array(alertSchema).nullable() }) });

const ruleSchema = z.object({
  name: z.string(),
  query: z.string(),
  /** Its `for`, in seconds. */
  duration: z.number().default(0),
  labels: labelMap.nullish().transform((labels) => labels ?? {}),
  alerts: z.array(z.object({ labels: labelMap })).nullish(),
});

const rulesReply = z.object({
  data: z.object({ groups: z.array(z.object({ rules: z.array(ruleSchema) })) }),
});

function connect(context: CallContext, megabytes?: number): Api {
  const { url, headers } = required(context.settings.prometheus, "prometheus");
  return new Api({ name: "Prometheus", url, headers, credentials: "prometheus.headers", megabytes }, context);
}

export async function runQuery(
  context: CallContext,
  query: string,
  range?: Range,
): Promise<{ series: Series[]; warnings: string[] }> {
  const path = range ? "/api/v1/query_range" : "/api/v1/query";
  const timeout = context.settings.timeout / 1000;
  const { data, warnings } = await connect(context).get(path, queryReply, { query, timeout, ...range });
  return { series: data.result, warnings };
}

/** For thousands of series at once. Each has a value for every step, which is NaN where there is no finite one. */
export async function readRange(
  context: CallContext,
  query: string,
  range: Range,
): Promise<{ labels: Labels; values: Float64Array }[]> {
  const parameters = { query, timeout: context.settings.timeout / 1000, ...range };
  const { data } = await connect(context, 64).get("/api/v1/query_range", rangeReply, parameters);
  const indexOf = (time: number) => Math.round((time - range.start) / range.step);
  return data.result.map(({ metric, values: points }) => {
    const values = new Float64Array(indexOf(range.end) + 1).fill(NaN);
    // Prometheus writes +Inf and -Inf, which Number reads as NaN.
    for (const pair of points) values[indexOf(pair[0])] = Number(pair[1]);
    return { labels: metric, values };
  });
}

/** The alerting rules of one name. An older Prometheus ignores the filter, and sends them all. */
export async function findRules(context: CallContext, name: string): Promise<z.output<typeof ruleSchema>[]> {
  const filter = { type: "alert", "rule_name[]": name };
  const { data } = await connect(context).get("/api/v1/rules", rulesReply, filter);
  return data.groups.flatMap(({ rules }) => rules).filter((rule) => rule.name === name);
}

export async function listAlerts(context: CallContext, wanted: Labels): Promise<Alert[]> {
  const { data } = await connect(context).get("/api/v1/alerts", alertsReply);
  return (data.alerts ?? [])
    .filter((alert) => hasLabels(alert.labels, wanted))
    .map(({ activeAt, ...alert }) => ({ ...alert, started_at: activeAt, fingerprint: null }));
}

export const operations: Pick<Operations, "error_rate"> = {
  async error_rate(context, seconds) {
    const template =
      context.target.error_rate_query ?? context.settings.prometheus?.error_rate_query ?? ERROR_RATE;
    const fill = (query: string): string =>
      query.replace(/\$labels|\$window/g, (name) =>
        name === "$window" ? `${seconds}s` : matchers(context.target.labels).join(","),
      );
    const found = (await runQuery(context, fill(template))).series;
    if (
      found.length === 0 &&
      template === ERROR_RATE &&
      (await runQuery(context, fill(WITHOUT_STATUS))).series.length > 0
    )
      throw new Error(
        `The error rate of ${context.target.title} is not known: some of its http_requests_total has no HTTP status in any of the labels ${STATUS_LABELS.join(", ")}. Set error_rate_query.`,
      );
    if (found.length > 1)
      throw new Error(`error_rate_query gives ${found.length} series. Sum them into one.`);
    return found[0]?.points[0]?.value ?? null;
  },
};
