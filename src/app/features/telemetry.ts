import type { Activity } from "../../adapters/telemetry/activities.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { indexes } from "../../engine/approvals/records.ts";
import type { Environment } from "../environment.ts";
import type { Wiring } from "../features.ts";
import { serve, type Routes } from "../http.ts";

type Recorder = (activity: Activity) => void;

export async function addTelemetry(wiring: Wiring): Promise<void> {
  const { config, engine, toolbox, logger, onStop } = wiring;
  const recorders: Recorder[] = [];
  if (config.env.METRICS_PORT) recorders.push(await serveMetrics(wiring));
  if (wantsTraces(config.env)) recorders.push(await sendTraces(wiring));
  if (recorders.length === 0) return;

  const { activitiesIn } = await import("../../adapters/telemetry/activities.ts");
  const sources = { thread: (id: string) => engine.thread(id), catalogue: toolbox };
  const reading = new Set<Promise<unknown>>();
  engine.observe((changes) => {
    const read = activitiesIn(changes, sources)
      .then((activities) => recorders.forEach((record) => activities.forEach(record)))
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "could not record telemetry"))
      .finally(() => reading.delete(read));
    reading.add(read);
  });
  onStop(async () => {
    if (wiring.redis.ready()) await Promise.all(reading);
  });
}

async function serveMetrics({ config: { env }, redis, toolbox, logger, onStop }: Wiring): Promise<Recorder> {
  const metrics = (await import("../../adapters/telemetry/metrics.ts")).openMetrics({
    redisUp: () => redis.ready(),
    pendingApprovals: () => redis.store.size(indexes.pending),
    toolsets: () => toolbox.status(),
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
  onStop(() => server.close());
  logger.info({ url: `${server.url}/metrics` }, "serving metrics");
  return (activity) => metrics.record(activity);
}

function wantsTraces(env: Environment): boolean {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === "true" || exporter === "none") return false;
  if (exporter && exporter !== "otlp")
    throw new Problem("otel_exporter", `OTEL_TRACES_EXPORTER is "${exporter}". Set it to otlp or none.`);
  return Boolean(exporter ?? env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT);
}

async function sendTraces({ config: { env }, logger, onStop }: Wiring): Promise<Recorder> {
  // The SDK reads its variables from the process, where those from `.env` are not.
  for (const name of Object.keys(env)) if (name.startsWith("OTEL_")) process.env[name] = env[name];
  const protocol =
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? env.OTEL_EXPORTER_OTLP_PROTOCOL ?? "http/protobuf";
  const { openTraces } = await import("../../adapters/telemetry/traces.ts");
  const traces = await openTraces(protocol.trim().toLowerCase(), logger);
  onStop(() => traces.close());
  return (activity) => traces.record(activity);
}
