import { RULES } from "./alerting.ts";
import type { Route } from "./listen.ts";
import type { Monitor } from "./monitor.ts";

const QUERY = /^(\w+)(?:\{service=~?"([\w|]+)"\})?(?: > ([\d.]+))?$/;

/** Prometheus's own limit. */
const MOST_POINTS = 11_000;

/**
 * A stand-in for the part of Prometheus's HTTP API that the ops server reads, so that the demo needs no download.
 * It knows no PromQL beyond a metric's name, a choice of services and a threshold, and refuses the rest.
 */
export function prometheusRoute(monitor: Monitor): Route {
  return ({ pathname, searchParams }) => {
    try {
      return [200, JSON.stringify({ status: "success", data: answer(monitor, pathname, searchParams) })];
    } catch (error) {
      return [
        400,
        JSON.stringify({ status: "error", errorType: "bad_data", error: (error as Error).message }),
      ];
    }
  };
}

function answer(monitor: Monitor, path: string, params: URLSearchParams): object {
  const query = params.get("query") ?? "";
  switch (path) {
    case "/api/v1/query": {
      const series = select(monitor, query, [Date.now() / 1000]);
      return {
        resultType: "vector",
        result: series.map(({ metric, values }) => ({ metric, value: values[0] })),
      };
    }
    case "/api/v1/query_range": {
      const [start = NaN, end = NaN, step = NaN] = ["start", "end", "step"].map((name) =>
        Number(params.get(name)),
      );
      const length = Math.floor((end - start) / step) + 1;
      if (!(length > 0 && length <= MOST_POINTS)) throw new Error(`Ask for 1 to ${MOST_POINTS} points.`);
      const times = Array.from({ length }, (_, index) => start + index * step);
      return { resultType: "matrix", result: select(monitor, query, times) };
    }
    case "/api/v1/rules": {
      const rules = RULES.map(({ name, metric, services, threshold }) => ({
        name,
        query: `${metric}{service=~"${services.join("|")}"} > ${threshold}`,
      }));
      return { groups: [{ rules }] };
    }
    case "/api/v1/alerts":
      return {
        alerts: monitor.state.alerts.map(({ labels, description, firing, since }) => ({
          labels,
          annotations: { description },
          state: firing ? "firing" : "pending",
          activeAt: new Date(since).toISOString(),
        })),
      };
    default:
      throw new Error(`The demo's stand-in for Prometheus has no ${path}.`);
  }
}

/** Times are in epoch seconds. */
function select(
  monitor: Monitor,
  query: string,
  times: number[],
): { metric: object; values: [number, string][] }[] {
  const [, name, wanted, threshold = "-Infinity"] = QUERY.exec(query.trim()) ?? [];
  const metric = RULES.find((rule) => rule.metric === name)?.metric;
  if (!metric)
    throw new Error(
      `The demo's stand-in for Prometheus answers only error_ratio and latency_seconds, as in error_ratio{service="checkout"} > 0.05.`,
    );
  const readings = times.map((time) => ({ time, values: monitor.readingsAt(time * 1000)?.[metric] ?? {} }));
  return (wanted?.split("|") ?? Object.keys(readings.at(-1)?.values ?? {}))
    .map((service) => ({
      metric: { service },
      values: readings.flatMap(({ time, values: { [service]: value = NaN } }): [number, string][] =>
        value > Number(threshold) ? [[time, String(value)]] : [],
      ),
    }))
    .filter(({ values }) => values.length > 0);
}
