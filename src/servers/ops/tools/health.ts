import { defineTool, type Tool } from "../../define-tool.ts";
import { about } from "../catalogue.ts";
import { loadOperation } from "../choose-backend.ts";
import { formatDuration } from "../duration.ts";
import type { Ops } from "../operations.ts";
import { windowSchema } from "../settings.ts";
import { READS } from "./annotations.ts";

export function checkServiceHealth(ops: Ops): Tool {
  return defineTool({
    name: "check_service_health",
    description: "Calls a service's health endpoint. A service can pass this and still fail requests.",
    annotations: READS,
    input: ops.catalogue.input,
    async run(args, call) {
      const target = ops.catalogue.target(args);
      const { probeHealth } = await import("../backends/http-health.ts");
      const health = await probeHealth({ ...ops, call, target });
      const reply =
        health.http_status === null ? "" : ` (HTTP ${health.http_status} in ${health.latency_ms} ms)`;
      return {
        text: `${target.title} is ${health.status}${reply}${health.detail && `: ${health.detail}`}`,
        data: { ...about(target), healthy: health.status === "healthy", ...health },
      };
    },
  });
}

export function errorRate(ops: Ops): Tool {
  return defineTool({
    name: "error_rate",
    description: "Gives the share of a service's requests that failed lately. No data does not mean healthy.",
    annotations: READS,
    input: {
      ...ops.catalogue.input,
      window: windowSchema
        .prefault(formatDuration(ops.settings.error_rate_window))
        .describe("How far back, such as 5m"),
    },
    async run(args, call) {
      const context = { ...ops, call, target: ops.catalogue.target(args) };
      const seconds = Math.round(args.window / 1000);
      const rate = await (await loadOperation("error_rate", context))(context, seconds);
      // The margin is for rounding in a ratio of two sums.
      if (rate !== null && (rate < 0 || rate > 1.000001)) {
        throw new Error(
          `The error rate came back as ${rate}. Make its query or command give a fraction from 0 to 1.`,
        );
      }
      const percent = rate === null ? null : Number((rate * 100).toPrecision(4));
      const span = `${context.target.title} over the last ${formatDuration(args.window)}`;
      return {
        text:
          percent === null
            ? `No data for ${span}. That is not a sign of health: it has no traffic, or is not being measured.`
            : `${percent}% of requests failed for ${span}.`,
        data: { ...about(context.target), rate, percent, window_seconds: seconds },
      };
    },
  });
}
