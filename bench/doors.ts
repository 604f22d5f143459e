import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { AgentCard, Message, SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
} from "@a2a-js/sdk/server";
import { GoogleGenAI } from "@google/genai";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startBank } from "../test/support/bank.ts";
import { AUTHORIZATION, openDoors } from "../test/support/doors-stage.ts";
import { GEMINI_KEY, say, startGemini } from "../test/support/gemini-stand-in.ts";
import { median, ms, sideBySide, tenfold, timed, type Row } from "./support/measure.ts";

const [WARM_UP, ROUNDS] = [100, 200];

const withToken: typeof fetch = (url, init) => {
  const headers = new Headers(init?.headers);
  headers.set("authorization", AUTHORIZATION);
  return fetch(url, { ...init, headers });
};

async function reader(url: string, name: string) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { fetch: withToken }));
  return async (account = "a1") => {
    const { isError, content } = await client.callTool({ name, arguments: { account } });
    if (isError) throw new Error(JSON.stringify(content));
  };
}

async function asker(url: string) {
  const transports = [new JsonRpcTransportFactory({ fetchImpl: withToken })];
  const client = await new ClientFactory({ transports }).createFromUrl(url);
  return async (text = "How is it going?") => {
    const message = { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }] };
    const reply = await client.sendMessage(SendMessageRequest.fromJSON({ message }));
    if ("status" in reply && reply.status.state !== TaskState.TASK_STATE_COMPLETED)
      throw new Error(JSON.stringify(reply));
  };
}

/** The SDK's own server, which asks the same model and keeps nothing. */
async function startBareAgent(baseUrl: string) {
  const { models } = new GoogleGenAI({ apiKey: GEMINI_KEY, httpOptions: { baseUrl } });
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  const card = {
    name: "bare",
    supportedInterfaces: [{ url, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  };
  const handler = new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), {
    async execute({ userMessage }, bus) {
      const contents = userMessage.parts[0].content.value;
      let text = "";
      for await (const chunk of await models.generateContentStream({
        model: "gemini-flash-latest",
        contents,
      }))
        text += chunk.text ?? "";
      bus.publish(
        AgentEvent.message(
          Message.fromJSON({ messageId: randomUUID(), role: "ROLE_AGENT", parts: [{ text }] }),
        ),
      );
    },
    async cancelTask() {},
  });
  const rpc = new JsonRpcTransportHandler(handler);
  const answer = async (request) =>
    request.method === "GET" ? card : rpc.handle((await json(request)) as any, new ServerCallContext());
  server.on(
    "request",
    (request, response) => void answer(request).then((body) => response.end(JSON.stringify(body))),
  );
  return { url, close: () => server.close().closeAllConnections() };
}

async function compare(measure: string, against: string, contenders: (() => Promise<void>)[]): Promise<Row> {
  const samples = await sideBySide(contenders, WARM_UP + ROUNDS, (call) => timed(call));
  const [ours, direct] = samples.map((each) => median(each.slice(WARM_UP)));
  return { measure, value: `${ms(ours)}, against ${ms(direct)} ${against}` };
}

export async function run(): Promise<Row[]> {
  const [bank, model] = await Promise.all([startBank(), startGemini(() => say("Well."), { keep: false })]);
  const [doors, bare] = await Promise.all([
    openDoors({ url: bank.url }, model.env),
    startBareAgent(model.url),
  ]);
  try {
    return [
      await compare("A read through the MCP gateway, stored and audited", "straight to the server", [
        await reader(doors.url, "tools__balance"),
        await reader(bank.url, "balance"),
      ]),
      await compare("An A2A round trip with one model call", "on the SDK's in-memory server", [
        await asker(doors.url),
        await asker(bare.url),
      ]),
      ...(await tenfold(["word ".repeat(400), "word ".repeat(4000)], 21, {
        "A gateway read with an argument of 2 KB": await reader(doors.url, "tools__balance"),
        "An A2A message of 2 KB": await asker(doors.url),
      })),
    ];
  } finally {
    await doors.close();
    for (const each of [bank, model, bare]) each.close();
  }
}
