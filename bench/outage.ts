import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "../src/playground/index.ts";
import { ms, type Row } from "./support/measure.ts";
import { openStage } from "./support/stage.ts";

const CHANNEL = "C0ALERTS";
const [ALERTS, KINDS] = [200, 10];
const GIVE_UP_MS = 120_000;

/** 200 services each raise an alert, and all that ties them together is the unreachable host in their logs. */
export async function run(): Promise<Row[]> {
  const commands = { service_logs: ["printf", "ERROR connect ECONNREFUSED postgres:5432\n".repeat(5)] };
  const names = Array.from({ length: ALERTS }, (_, index) => `service-${index}`);
  const services = Object.fromEntries(
    names.map((name) => [name, { environments: { production: { commands: structuredClone(commands) } } }]),
  );
  const reads = ["list_services", "service_logs"];
  const config = {
    toolsets: { ops: { builtin: "ops", tools: reads, read_only: reads, settings: { services } } },
    agents: { helper: { toolsets: ["ops"], channels: ["*"], alerts: [CHANNEL] } },
  };
  const stage = await openStage("Countersign", { config });
  const said = (words: RegExp) =>
    stage.slack.messages(CHANNEL).filter((message) => words.test(textOf(message))).length;

  const start = performance.now();
  for (const [index, name] of names.entries()) {
    const kind = `Errors${index % KINDS}`;
    const attachments = [{ title: `[FIRING:1] ${kind}`, text: `• alertname: ${kind}\n• service: ${name}` }];
    await stage.slack.postAsApp({ botId: "B0ALERTS", channel: CHANNEL, attachments });
  }
  const isDone = () => said(/Logs:/) >= ALERTS && said(/Here is the answer/) > 0;
  while (!isDone() && performance.now() - start < GIVE_UP_MS) await sleep(500);
  const [took, checked, pointers, modelCalls] = [
    performance.now() - start,
    said(/Logs:/),
    said(/Part of/),
    stage.modelCalls(),
  ];
  await stage.close();

  const measure = `${ALERTS} alerts from one outage`;
  return [
    {
      measure: `${measure}: investigations`,
      value: String(checked - pointers),
      target: "one",
      met: checked === ALERTS && pointers === ALERTS - 1,
    },
    {
      measure: `${measure}: model calls`,
      value: String(modelCalls),
      target: "at most 3",
      met: modelCalls <= 3,
    },
    {
      measure: `${measure}: until each has its checks, without Slack's rate limits`,
      value: `${ms(took)}, for ${checked}`,
    },
  ];
}
