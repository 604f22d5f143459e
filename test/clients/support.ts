import { randomUUID } from "node:crypto";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished, vi } from "vitest";
import { DAN, isCard, OPS, startTeam, until } from "../support/team.ts";

export const [EDITOR, OTHER] = ["editor-token-0123", "other-token-4567"];

/** A team with two clients, `editor` and `other`. `editor` is laid over the first. */
export async function startWithClients({ editor = {}, config = {}, env = {}, script }: any = {}) {
  const client = { agent: "helper", channel: OPS, owner: DAN };
  const clients = { editor: { ...client, token: EDITOR, ...editor }, other: { ...client, token: OTHER } };
  const team = await startTeam({ config: { clients, ...config }, bots: 0, env, script });
  const bot = await team.addBot();
  const cards = () => team.slack.messages(OPS).filter(isCard);
  return { team, bot, clients, url: bot.url, cards, card: (nth = 0) => until(() => cards()[nth]) };
}

export const withToken = (token) => (url, init?) => {
  const headers = new Headers(init?.headers);
  headers.set("authorization", `Bearer ${token}`);
  return fetch(url, { ...init, headers });
};

export async function mcpClient(url, token = EDITOR) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { fetch: withToken(token) }));
  onTestFinished(() => client.close());
  return Object.assign(client, {
    async call(name, args = {}, options?) {
      const result: any = await client.callTool({ name, arguments: args }, undefined, options);
      return { ...result, text: result.content.map((block) => block.text).join("\n") };
    },
  });
}

export const a2aClient = (url, token = EDITOR) =>
  new ClientFactory({
    transports: [new JsonRpcTransportFactory({ fetchImpl: withToken(token) })],
  }).createFromUrl(url);

export const message = (text, { returnImmediately = false, ...more }: any = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: "ROLE_USER", parts: [{ text }], ...more },
    configuration: { returnImmediately },
  });

/** A bare POST. Unlike `fetch`, it can set any header. */
export function post(url, body, headers = {}) {
  const all = {
    authorization: `Bearer ${EDITOR}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...headers,
  };
  return new Promise<{ status: number; body: string }>((resolve, reject) =>
    httpRequest(url, { method: "POST", headers: all, agent: false }, (response) => {
      text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
    })
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body })),
  );
}

/** Returns a way to put this process's clock back by some milliseconds, for the current test. */
export function lateClock() {
  const now = Date.now;
  let behind = 0;
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() - behind);
  onTestFinished(() => spy.mockRestore());
  return (ms) => (behind = ms);
}
