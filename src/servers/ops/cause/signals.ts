import { HTTP_FAILED } from "../backends/prometheus.ts";

/** Labels that say which environment a series is from. The default queries keep them. */
export const NAMESPACE_LABELS = ["namespace", "k8s_namespace_name"];
export const ENVIRONMENT_LABELS = [
  "environment",
  "env",
  "deployment_environment",
  "deployment_environment_name",
];

const rate = (selector: string): string => `rate(${selector}[$window])`;

const copy = (query: string, to: string, from: string, pattern = "(.+)"): string =>
  `label_replace(${query}, "${to}", "$1", "${from}", "${pattern}")`;

// Tempo names the service in `service`, and the collector in `service_name`.
const spans = (metric: string, ...tests: string[]): string =>
  copy(
    rate(`${metric}{${['span_kind=~"SPAN_KIND_SERVER|SPAN_KIND_CONSUMER|"', ...tests].join(",")}}`),
    "service",
    "service_name",
  );

const calls = (...tests: string[]): string =>
  ["traces_span_metrics_calls_total", "traces_spanmetrics_calls_total", "calls_total"]
    .map((metric) => spans(metric, ...tests))
    .join(" or ");

const edges = (metric: string): string =>
  copy(copy(rate(`traces_service_graph_request_${metric}`), "service", "server"), "caller", "client");

// A Deployment's pod ends in a hash and five characters, a DaemonSet's in five, a StatefulSet's in a number.
const POD = "(.+?)(?:-[0-9a-f]{6,10}|-[0-9b-df-hj-np-tv-xz]{6,10})?(?:-[a-z0-9]{5}|-[0-9]+)?";
const CONTAINERS = '{container!="",container!="POD",pod!=""}';

/** The usual names: OpenTelemetry's span metrics and service graph, plain HTTP metrics, and cAdvisor. */
export function defaultQueries(labels: string[]): { signals: Record<string, string>; dependencies: string } {
  const kept = [...new Set(["service", ...NAMESPACE_LABELS, ...ENVIRONMENT_LABELS, ...labels])].join(",");
  const sum = (query: string, ...more: string[]) => `sum by (${[kept, ...more].join(",")}) (${query})`;
  const p90 = (buckets: string, ...more: string[]) =>
    `histogram_quantile(0.9, ${sum(buckets, "le", ...more)})`;
  // With no failures there is no series of them, which must count as 0.
  const share = (failed: string, all: string) => `(${failed} or 0 * ${all}) / ${all}`;
  // The mean over pods, so that adding replicas is no change.
  const perPod = (usage: string) => `avg by (${kept}) (${copy(sum(usage, "pod"), "service", "pod", POD)})`;
  const seen = sum(edges("total"), "caller");
  const http = sum(rate("http_requests_total"));
  return {
    dependencies: seen,
    signals: {
      latency: [
        `${p90(spans("traces_span_metrics_duration_milliseconds_bucket"))} / 1000`,
        `${p90(spans("duration_milliseconds_bucket"))} / 1000`,
        p90(spans("traces_span_metrics_duration_seconds_bucket")),
        p90(spans("traces_spanmetrics_latency_bucket")),
        p90(rate("http_request_duration_seconds_bucket")),
        p90(edges("client_seconds_bucket"), "caller"),
        p90(edges("server_seconds_bucket"), "caller"),
      ].join(" or "),
      errors: [
        share(sum(calls('status_code="STATUS_CODE_ERROR"')), sum(calls())),
        share(sum(HTTP_FAILED), http),
        share(sum(edges("failed_total"), "caller"), seen),
      ].join(" or "),
      traffic: [sum(calls()), http, seen].join(" or "),
      cpu: perPod(rate(`container_cpu_usage_seconds_total${CONTAINERS}`)),
      memory: perPod(`container_memory_working_set_bytes${CONTAINERS}`),
    },
  };
}
