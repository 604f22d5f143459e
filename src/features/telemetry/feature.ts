import { activitiesIn, type Activity } from "../../adapters/telemetry/activities.ts";
import type { Environment } from "../../core/environment.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Uses } from "../dependencies.ts";
import type { Cleanup, Feature, Routes } from "../feature.ts";

interface Deps extends Uses<"env" | "engine" | "catalogue" | "logger"> {
  storeIsUp: () => boolean;
  /** Serves routes on a port of their own. */
  serve: (routes: Routes, port: number, host?: string) => Promise<{ url: string; close: Cleanup }>;
}

interface Exporter {
  record: (activity: Activity) => void;
  close: Cleanup;
}

/** Prometheus metrics and OpenTelemetry traces. Environment variables switch them on. */
export async function telemetryFeature(deps: Deps): Promise<Feature> {
  const { env, engine, catalogue, storeIsUp, logger } = deps;
  const exporters: Exporter[] = [];
  const closeExporters = (): Promise<void[]> => Promise.all(exporters.map(({ close }) => close()));
  try {
    if (env.METRICS_PORT) exporters.push(await serveMetrics(deps));
    if (wantsTraces(env)) exporters.push(await sendTraces(deps));
  } catch (error) {
    await closeExporters();
    throw error;
  }
  if (exporters.length === 0) return {};

  const sources = { thread: (id: string) => engine.thread(id), catalogue };
  const reading = new Set<Promise<unknown>>();
  engine.observe((events) => {
    const read = activitiesIn(events, sources)
      .then((activities) => exporters.forEach(({ record }) => activities.forEach(record)))
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "could not record telemetry"))
      .finally(() => reading.delete(read));
    reading.add(read);
  });
  return {
    async close() {
      if (storeIsUp()) await Promise.all(reading);
      await closeExporters();
    },
  };
}

async function serveMetrics({ env, engine, storeIsUp, catalogue, serve, logger }: Deps): Promise<Exporter> {
  const metrics = (await import("../../adapters/telemetry/metrics.ts")).openMetrics({
    redisUp: storeIsUp,
    pendingApprovals: () => engine.pendingCount(),
    toolsets: () => catalogue.status(),
  });
  const routes: Routes = {
    "GET /metrics": async (_request, response) =>
      response.setHeader("content-type", metrics.contentType).end(await metrics.text()),
  };
  const server = await serve(routes, Number(env.METRICS_PORT), env.HOST).catch((cause: unknown) => {
    throw new Problem(
      "metrics_port",
      `Cannot serve metrics on port "${env.METRICS_PORT}". Set METRICS_PORT to a free port's number, other than PORT, or unset it.`,
      { cause },
    );
  });
  logger.info({ url: `${server.url}/metrics` }, "serving metrics");
  return { record: (activity) => metrics.record(activity), close: server.close };
}

function wantsTraces(env: Environment): boolean {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === "true" || exporter === "none") return false;
  if (exporter && exporter !== "otlp")
    throw new Problem("otel_exporter", `OTEL_TRACES_EXPORTER is "${exporter}". Set it to otlp or none.`);
  return Boolean(exporter ?? env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT);
}

async function sendTraces({ env, logger }: Deps): Promise<Exporter> {
  // The SDK reads only `process.env`, which lacks the variables from `.env`.
  for (const name of Object.keys(env)) if (name.startsWith("OTEL_")) process.env[name] = env[name];
  const protocol =
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? env.OTEL_EXPORTER_OTLP_PROTOCOL ?? "http/protobuf";
  const { openTraces } = await import("../../adapters/telemetry/traces.ts");
  return openTraces(protocol.trim().toLowerCase(), logger);
}
