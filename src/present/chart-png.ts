import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Chart } from "./chart.ts";

const IDLE_MS = 60_000;
const TIMEOUT_MS = 30_000;

/** Drawing would hold up every other conversation, so a worker does it. It is large, so an idle one ends. */
let worker: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let previous: Promise<unknown> = Promise.resolve();

/** Draws a chart of any length, with its first twelve series. */
export function renderChart(chart: Chart): Promise<Buffer> {
  const png = previous.then(() => draw(chart));
  previous = png.catch(stopWorker);
  return png;
}

async function draw(chart: Chart): Promise<Buffer> {
  clearTimeout(idle);
  const { chartSpec } = await import("./chart-spec.ts");
  const spec = chartSpec(chart);
  worker ??= new Worker(new URL("chart-worker.js", import.meta.url), { execArgv: [] });
  worker.ref();
  worker.postMessage(spec, []);
  const [png] = (await once(worker, "message", { signal: AbortSignal.timeout(TIMEOUT_MS) })) as [Uint8Array];
  worker.unref();
  idle = setTimeout(stopWorker, IDLE_MS).unref();
  return Buffer.from(png);
}

function stopWorker(): void {
  void worker?.terminate();
  worker = undefined;
}
