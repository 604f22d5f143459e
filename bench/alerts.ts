import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "../src/playground/index.ts";
import { median, ms, type Row } from "./support/measure.ts";
import { openStage, type Stage } from "./support/stage.ts";

const CHANNEL = "C0ALERTS";
const PROBE_MS = { health: 200, rate: 400, alerts: 500, deploys: 600, logs: 800 };

/** The storm takes a third of the minute that the target allows, which is harder on Slack's limits. */
const STORM = { alerts: 1000, kinds: 10, ms: 20_000 };

export async function run(): Promise<Row[]> {
  const backEnd = createServer((request, response) => {
    const delay = request.url === "/health" ? PROBE_MS.health : PROBE_MS.alerts;
    setTimeout(() => response.end("[]"), delay);
  });
  await once(backEnd.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(backEnd.address() as AddressInfo).port}`;

  // Evidence is timed one alert after another, which the usual limit would space out.
  const calm = await openStage("Countersign", { config: configFor(url, { limit: { max: 100, per: "1s" } }) });
  const rows = await evidence(calm);
  await calm.close();
  const stormy = await openStage("Countersign", { config: configFor(url), rateLimits: true });
  rows.push(...(await storm(stormy)));
  await stormy.close();
  backEnd.close().closeAllConnections();
  return rows;
}

function configFor(url: string, triage = {}) {
  const slowly = (delay: number, output: string) => ["sh", "-c", `sleep ${delay / 1000}; echo ${output}`];
  const commands = {
    error_rate: slowly(PROBE_MS.rate, "0.3"),
    recent_deploys: slowly(PROBE_MS.deploys, "[]"),
    service_logs: slowly(PROBE_MS.logs, "ERROR"),
  };
  const services = { checkout: { environments: { production: { health_url: `${url}/health`, commands } } } };
  const reads = [
    "list_services",
    "check_service_health",
    "error_rate",
    "recent_deploys",
    "service_logs",
    "active_alerts",
  ];
  return {
    toolsets: {
      ops: { builtin: "ops", tools: reads, read_only: reads, settings: { alertmanager: { url }, services } },
    },
    agents: { helper: { toolsets: ["ops"], channels: ["*"], alerts: [CHANNEL], triage } },
  };
}

function fire({ slack }: Stage, kind: number, status = "FIRING:1") {
  const text = `• alertname: Kind${kind}\n• service: checkout`;
  return slack.postAsApp({
    botId: "B0ALERTS",
    channel: CHANNEL,
    attachments: [{ title: `[${status}] Kind${kind}`, text }],
  });
}

async function evidence(stage: Stage): Promise<Row[]> {
  const samples = [];
  for (let kind = 0; kind < 5; kind++) {
    const start = performance.now();
    const { ts } = await fire(stage, kind);
    while (!stage.slack.messages(CHANNEL, ts).some((reply) => textOf(reply).includes("Logs:")))
      await sleep(10);
    samples.push(performance.now() - start);
    // Otherwise the next alert would join this one's outage.
    await fire(stage, kind, "RESOLVED");
    while (!stage.slack.messages(CHANNEL, ts).some((reply) => textOf(reply).includes("Alert resolved")))
      await sleep(10);
  }
  const delays = Object.values(PROBE_MS);
  const [slowest, sum] = [Math.max(...delays), delays.reduce((a, b) => a + b)];
  return [
    {
      measure: "From an alert to its evidence in the thread, with five probes",
      value: `${ms(median(samples))}; the slowest probe takes ${slowest} ms, and all in turn ${sum} ms`,
      target: "within 1.25 times the slowest",
      met: median(samples) <= 1.25 * slowest,
    },
  ];
}

async function storm(stage: Stage): Promise<Row[]> {
  const { slack } = stage;
  const start = performance.now();
  const question = sleep(2000).then(() => stage.turn("reply", undefined, CHANNEL));
  for (let sent = 0; sent < STORM.alerts; sent++) {
    await sleep(start + (sent * STORM.ms) / STORM.alerts - performance.now());
    await fire(stage, sent % STORM.kinds);
  }
  const said = (words: RegExp) =>
    slack.messages(CHANNEL).filter((message) => words.test(textOf(message))).length;
  const counted = new RegExp(`${STORM.alerts / STORM.kinds} times`);
  while (said(counted) < STORM.kinds || said(/Here is the answer/) < 2) await sleep(500);

  const modelCalls = stage.modelCalls() - 1;
  const limited = slack.calls.filter(({ error }) => error === "ratelimited").length;
  const measure = "1,000 alerts of 10 kinds in 20 s";
  return [
    {
      measure: `${measure}: model calls`,
      value: String(modelCalls),
      target: "at most 30",
      met: modelCalls <= 30,
    },
    {
      measure: `${measure}: calls that Slack refused for its rate limits`,
      value: `${limited} of ${slack.calls.length}`,
      target: "none",
      met: limited === 0,
    },
    { measure: `${measure}: a person's question in the same channel`, value: ms((await question).ms) },
  ];
}
