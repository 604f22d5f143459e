import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { planSpan } from "../../src/adapters/telemetry/spans.ts";
import { useProxies } from "../../src/network/http-client.ts";
import { call, say } from "../support/gemini-stand-in.ts";
import { listen } from "../support/model-server.ts";
import { startProxy, startTls } from "../support/proxy.ts";
import { startStandIn } from "../support/stand-in.ts";
import { ALICE, BOB, startTeam, until } from "../support/team.ts";

const SECRET = "hunter2-hunter2";
const PRIVATE = /pelican|hunter2|xox[bp]-|xapp-|dummy-gemini-key/i;

/** Reads, makes up a tool, refunds and answers, with a private word in everything that anyone writes. */
const script = () => [
  call("bank.balance", { account: "pelican" }),
  call("bank.pelican", {}),
  call("bank.refund", { account: "pelican", amount: 5, note: SECRET }),
  say("Pelican is refunded."),
];
const config = { bank: { headers: { authorization: SECRET } } };

function forgetVariables() {
  for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) delete process.env[name];
}

async function startCollector() {
  const collector = await startStandIn(({ path }) => (path === "/v1/traces" ? [200, {}] : [404, {}]));
  onTestFinished(forgetVariables);
  const fields = (attributes) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
  return {
    requests: collector.requests,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" },
    spans: () =>
      collector.requests
        .flatMap(({ body }) => body.resourceSpans)
        .flatMap(({ resource, scopeSpans }) =>
          scopeSpans[0].spans.map((span) => ({
            ...span,
            ...fields(resource.attributes),
            ...fields(span.attributes),
          })),
        ),
  };
}

test("one trace runs from the message through the click to the result, across processes, and no text leaks", async () => {
  const collector = await startCollector();
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_HEADERS: "x-team=ops", LOG_LEVEL: "debug" };
  const team = await startTeam({ script: script(), config, env, bots: 0 });
  const first = await team.spawnBot({ OTEL_SERVICE_NAME: "first" });
  const card = await team.card(await team.ask(`refund pelican with ${SECRET}`));
  await first.kill("SIGTERM");
  const second = await team.addBot();
  await team.click(ALICE, card, "Approve");
  await second.stop();

  const spans = collector.spans();
  const named = (name) => spans.find((span) => span.name === name);
  const tree = spans.map(({ name, parentSpanId, "service.name": service }) => {
    const parent = spans.find(({ spanId }) => spanId === parentSpanId);
    return `${service}: ${name} < ${parent?.name ?? parentSpanId ?? "nothing"}`;
  });
  expect(tree.sort()).toEqual([
    "countersign: approval bank.refund < invoke_agent helper",
    "countersign: chat gemini-flash-latest < invoke_agent helper",
    "countersign: click < approval bank.refund",
    "countersign: execute_tool bank.refund < invoke_agent helper",
    "countersign: invoke_agent helper < nothing",
    ...Array(3).fill("first: chat gemini-flash-latest < invoke_agent helper"),
    "first: execute_tool bank.balance < invoke_agent helper",
    "first: queue < invoke_agent helper",
  ]);
  const [{ run }] = await team.audit();
  expect(new Set(spans.map(({ traceId }) => traceId))).toEqual(new Set([run.padStart(32, "0")]));
  expect(named("chat gemini-flash-latest")).toMatchObject({
    "gen_ai.provider.name": "gcp.gen_ai",
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.output_tokens": 20,
  });
  expect(named("click")).toMatchObject({ "user.id": ALICE });
  // The wait began before the first process ended, though the second wrote its span.
  const approval = named("approval bank.refund");
  expect(BigInt(approval.startTimeUnixNano) / 1_000_000n).toBeLessThanOrEqual(Number(card.ts) * 1000 + 1);

  expect(collector.requests[0].headers["x-team"]).toBe("ops");
  const logged = first.said.stderr.trim().split("\n");
  expect(logged.map((line) => JSON.parse(line).level)).toContain("info");
  expect(JSON.stringify([spans, logged, team.logs])).not.toMatch(PRIVATE);
});

test("a sampler keeps or drops each trace whole", async () => {
  const collector = await startCollector();
  const sampling = { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.5" };
  const team = await startTeam({ env: { ...collector.env, ...sampling }, bots: 0 });
  const bot = await team.addBot();
  for (let asked = 0; asked < 30; asked++) await team.ask("run bank.balance account=a1");
  await team.settled();
  await bot.stop();

  const sizes = new Map();
  for (const { traceId } of collector.spans()) sizes.set(traceId, (sizes.get(traceId) ?? 0) + 1);
  expect(new Set(sizes.values())).toEqual(new Set([3]));
  expect(sizes.size).toBeLessThan(30);
});

test("traces go as protobuf by default, and a collector that refuses them costs only a warning", async () => {
  const received = [];
  const collector = createServer((request, response) => {
    void buffer(request).then((body) => {
      received.push([request.headers["content-type"], body.toString()]);
      response.writeHead(401).end();
    });
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (forgetVariables(), collector.close().closeAllConnections()));
  const team = await startTeam({ bots: 0 });
  const url = `http://127.0.0.1:${(collector.address() as any).port}`;
  const bot = await team.addBot({ OTEL_EXPORTER_OTLP_ENDPOINT: url });
  expect(await team.answerTo("run bank.balance account=a1")).toContain("balance ok");
  await bot.stop();
  expect(received).toEqual([
    ["application/x-protobuf", expect.stringContaining("execute_tool bank.balance")],
  ]);
  expect(team.logs).toContainEqual(expect.objectContaining({ message: "could not send traces" }));
});

test("traces go through the proxy, compressed, to a collector with its own certificate, and again if it is busy", async () => {
  const received = [];
  const url = await listen(async (request, response) => {
    received.push(gunzipSync(await buffer(request)).toString());
    response.writeHead(received.length === 1 ? 503 : 200).end();
  }, []);
  onTestFinished(forgetVariables);
  const [proxy, tls] = [await startProxy(), startTls()];
  const endpoint = await tls.front(url);
  const team = await startTeam({ bots: 0 });
  const bot = await team.addBot({
    ...proxy.env,
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_EXPORTER_OTLP_CERTIFICATE: tls.certificate,
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
  });
  onTestFinished(() => useProxies({}));
  await team.answerTo("run bank.balance account=a1");
  await bot.stop();
  expect(proxy.seen).toContain(`CONNECT ${new URL(endpoint).host}`);
  expect(received).toEqual(Array(2).fill(expect.stringContaining("execute_tool bank.balance")));
});

test("metrics count runs, tokens, calls and decisions, hold no text, and are served while Redis is down", async () => {
  const team = await startTeam({ script: script(), config, env: { METRICS_PORT: "0" } });
  const { url } = team.logs.find(({ message }) => message === "serving metrics");
  const scrape = async () => (await fetch(url)).text();
  const card = await team.card(await team.ask(`refund pelican with ${SECRET}`));
  expect(await scrape()).toContain("countersign_approvals_pending 1");
  await team.click(ALICE, card, "Approve");
  await team.click(BOB, await team.refundCard(), "Deny");

  await expect.poll(scrape).toContain('requester="person",outcome="failed"} 1');
  const text = await scrape();
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'countersign_queue_seconds_count{agent="helper"} 2',
      'countersign_run_seconds_count{agent="helper",requester="person",outcome="answered"} 1',
      'countersign_model_tokens_total{agent="helper",model="gemini-flash-latest",type="input"} 400',
      'countersign_tool_seconds_count{tool="bank.refund",outcome="done"} 1',
      'countersign_tool_seconds_count{tool="bank.refund",outcome="refused"} 1',
      'countersign_approval_seconds_count{tool="bank.refund",outcome="approved"} 1',
      'countersign_approval_seconds_count{tool="bank.refund",outcome="denied"} 1',
      'countersign_toolset_up{toolset="bank"} 1',
      "countersign_approvals_pending 0",
    ]),
  );
  expect(text).not.toMatch(PRIVATE);

  await team.redis.kill();
  await until(() => team.logs.some(({ message }) => message.startsWith("Redis is not answering")));
  expect(await scrape()).toContain("countersign_redis_up 0");
  await team.redis.start();
});

test("telemetry is off unless it is asked for, and a bad setting names its fix", async () => {
  const team = await startTeam({ env: { PORT: "0" }, bots: 0 });
  const { url } = await team.addBot({ OTEL_TRACES_EXPORTER: "otlp", OTEL_SDK_DISABLED: "TRUE" });
  expect((await fetch(`${url}/metrics`)).status).toBe(404);
  expect(team.logs.map(({ message }) => message)).not.toContain("serving metrics");
  expect(process.env.OTEL_TRACES_EXPORTER).toBeUndefined();

  const { env } = await startCollector();
  await expect(team.addBot({ METRICS_PORT: "nine" })).rejects.toThrow("Set METRICS_PORT");
  await expect(team.addBot({ ...env, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" })).rejects.toThrow("http/protobuf");
  await expect(team.addBot({ OTEL_TRACES_EXPORTER: "zipkin" })).rejects.toThrow("otlp or none");
});

test("a model's span names its provider", () => {
  const providerOf = (model) =>
    planSpan({ kind: "model", model, usage: {} } as any).attributes["gen_ai.provider.name"];
  expect(["claude-sonnet-5-6", "gpt-6"].map(providerOf)).toEqual(["anthropic", "openai"]);
});
