import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { ToolsetStatus } from "../../core/tools.ts";
import type { Activity } from "./activities.ts";

/** What is read at each scrape. */
export interface MetricsDeps {
  redisUp(): boolean;
  pendingApprovals(): Promise<number>;
  toolsets(): ToolsetStatus[];
}

export interface Metrics {
  record(activity: Activity): void;
  contentType: string;
  text(): Promise<string>;
}

const MACHINE_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const HUMAN_SECONDS = [5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600];

export function openMetrics(deps: MetricsDeps): Metrics {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const seconds = (name: string, help: string, labelNames: string[], buckets = MACHINE_SECONDS): Histogram =>
    new Histogram({ name: `countersign_${name}_seconds`, help, labelNames, buckets, registers });
  const gauge = (name: string, help: string, labelNames: string[] = []): Gauge =>
    new Gauge({ name: `countersign_${name}`, help, labelNames, registers });

  const queued = seconds("queue", "From a request to a worker's taking it up.", ["agent"]);
  const runs = seconds(
    "run",
    "From a request to its answer, with any wait for approval.",
    ["agent", "requester", "outcome"],
    [...new Set([...MACHINE_SECONDS, ...HUMAN_SECONDS])].sort((a, b) => a - b),
  );
  const models = seconds("model", "Model calls that gave a reply, with their retries.", ["agent", "model"]);
  const tools = seconds("tool", "Tool calls.", ["tool", "outcome"]);
  const approvals = seconds("approval", "From a card to its decision.", ["tool", "outcome"], HUMAN_SECONDS);
  const tokens = new Counter({
    name: "countersign_model_tokens_total",
    help: "Tokens used. Input includes cached.",
    labelNames: ["agent", "model", "type"],
    registers,
  });
  const redisUp = gauge("redis_up", "Whether this process is connected to Redis.");
  const pending = gauge("approvals_pending", "Approvals that wait, on all processes together.");
  const toolsetUp = gauge("toolset_up", "Whether this process is connected to a toolset.", ["toolset"]);

  return {
    contentType: registry.contentType,

    record(activity) {
      const { agent } = activity;
      const took = (activity.to - activity.from) / 1000;
      if (activity.kind === "queue") queued.observe({ agent }, took);
      else if (activity.kind === "run")
        runs.observe({ agent, requester: activity.requester, outcome: activity.outcome }, took);
      else if (activity.kind === "model") {
        const { model, usage } = activity;
        models.observe({ agent, model }, took);
        for (const type of ["input", "cached", "output"] as const)
          tokens.inc({ agent, model, type }, usage[type]);
      } else if (activity.kind !== "click") {
        const { tool, outcome } = activity;
        (activity.kind === "tool" ? tools : approvals).observe({ tool, outcome }, took);
      }
    },

    async text() {
      const up = deps.redisUp();
      redisUp.set(Number(up));
      // Redis commands block during an outage, and a scrape must still be answered then.
      if (up) pending.set(await deps.pendingApprovals());
      for (const { name, problem } of deps.toolsets()) toolsetUp.set({ toolset: name }, Number(!problem));
      return registry.metrics();
    },
  };
}
