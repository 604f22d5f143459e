import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { replyIdIn } from "../../src/adapters/mcp/message-buffer.ts";
import { messageFetch } from "../../src/adapters/mcp/message-fetch.ts";
import { replyOf } from "../../src/adapters/mcp/result.ts";
import { parseExact, quoteLongNumbers } from "../../src/core/exact-json.ts";
import { toCsv, toTable } from "../../src/present/index.ts";
import { mcpClient, post, startWithClients } from "../clients/support.ts";
import { rawServer } from "../fixtures/raw-server.js";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { inRepository } from "../support/scratch.ts";
import { ALICE, startTeam, textOf, until } from "../support/team.ts";

const [FIRST, SECOND] = ["1234567890123456789", "1234567890123456790"];
const TOOLS = { tools: ["*"], read_only: ["projects", "echo", "dump", "release", "hang"] };

/** `json` and `stream` answer each POST. `shared` is the older transport, with one stream for all answers. */
async function startRaw(kind) {
  const open = new Set();
  if (kind === "stdio") {
    const args = [inRepository("test/fixtures/raw-server.js")];
    return { open, raw: { command: process.execPath, args, ...TOOLS } };
  }
  const answer = rawServer();
  const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });
  let shared;
  async function serve(request, response) {
    if (kind === "shared" && request.method === "GET")
      return (shared = stream(response)).write("event: endpoint\ndata: /post\n\n");
    if (request.method !== "POST" || (kind === "shared" && request.url !== "/post"))
      return response.writeHead(405).end();
    const line = await text(request);
    if (line.includes('"hang"')) open.add(response.once("close", () => open.delete(response)));
    if (kind === "shared" || !("id" in JSON.parse(line))) response.writeHead(202).end();
    else if (kind === "stream") stream(response).flushHeaders();
    const reply = await answer(line);
    if (!reply) return undefined;
    if (kind === "json") return response.setHeader("content-type", "application/json").end(reply);
    return kind === "shared" ? shared.write(`data: ${reply}\n\n`) : response.end(`data: ${reply}\r\n\r\n`);
  }
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { open, raw: { url: `http://127.0.0.1:${(server.address() as any).port}/mcp`, ...TOOLS } };
}

test.each([
  ["stdio", "33.1 MB"],
  ["json", "33.1 MB"],
  ["stream", "over the limit of 32 MB"],
  ["shared", "33.1 MB"],
])("over %s, ids are exact both ways, and a result that is too large fails alone", async (kind, size) => {
  const team = await startTeam({ config: { toolsets: { raw: (await startRaw(kind)).raw } } });
  expect(await team.answerTo("run raw.projects")).toMatch(new RegExp(`${FIRST}[^]*${SECOND}`));
  expect(await team.answerTo(`run raw.echo id=${FIRST} ids=[${SECOND},7] name=${FIRST}`)).toContain(
    `{'id':${FIRST},'ids':[${SECOND},7],'name':'${FIRST}'}`,
  );

  const write = await team.ask(`run raw.hold id=${FIRST}`);
  const card = await team.card(write);
  expect(textOf(card)).toContain(FIRST);
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await until(() => textOf(team.current(card)).includes("Running"));
  expect(textOf(await team.said(await team.ask("run raw.dump mb=33"), /failed/))).toContain(size);
  const calls = await team.said(await team.ask("run raw.release"), /after/);
  expect(textOf(calls).match(/dump/g)).toHaveLength(1);
  await team.said(write, /held to the end/);
});

test("the model and a gateway client get the rows behind a sentence, and can send an id back", async () => {
  const heard = [];
  const moves = [call("raw.projects"), call("raw.echo", { id: SECOND }), say("Done.")];
  const script = (request) => moves[heard.push(lastHeard(request)) - 1];
  const config = { toolsets: { raw: (await startRaw("json")).raw }, helper: { toolsets: ["raw"] } };
  const { team, url } = await startWithClients({ config, script });
  await team.answerTo("which projects are there?");
  expect(heard[1]).toMatch(new RegExp(`Found 2 projects[^]*${FIRST}.*-1.123456789012345678.*${SECOND}`));
  expect(heard[2]).toContain(`{'id':${SECOND}}`);

  const client = await mcpClient(url);
  expect(toCsv(toTable(await client.call("raw__projects")))).toContain(
    `${FIRST},-1.123456789012345678\r\n${SECOND},2.5`,
  );
  const echo = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"raw__echo","arguments":{"id":${FIRST}}}}`;
  expect((await post(`${url}/mcp`, echo)).body).toContain(`{'id':${FIRST}}`);
  const long = (await client.call("raw__dump", { mb: 6 })).text;
  expect(long.slice(0, 100)).toContain("has 6,291,456 characters, and only the first 5,000,000 were kept");
  expect(long.length).toBeLessThan(5_000_200);
});

test.each(["json", "stream"])("a %s call that times out is hung up on", async (kind) => {
  const { raw, open } = await startRaw(kind);
  const toolsets = { raw, hasty: { ...raw, timeout: "200ms" } };
  const team = await startTeam({ config: { toolsets, rules: [{ tools: "raw.export", decision: "allow" }] } });
  expect(await team.answerTo("run hasty.hang")).toContain("no answer in");
  await until(() => open.size === 0);
  expect(await team.answerTo("run raw.export mb=33")).toMatch(/Outcome unknown.*32 MB/);
});

test("data is added to a text only if the text lacks it", () => {
  const textFor = (texts, structuredContent, isError = false) =>
    replyOf("t", {
      content: texts.map((text) => ({ type: "text", text })),
      structuredContent,
      isError,
    }) as any;
  expect(textFor(['{ "b": 2, "a": 1 }'], { a: 1, b: 2 }).text).toBe('{ "b": 2, "a": 1 }');
  expect(textFor(["a line"], { content: "a line" }).text).toBe("a line");
  expect(textFor(["1", "2"], { result: [1, 2] }).text).toBe("1\n2");
  expect(textFor([""], { result: [] }).text).toBe('{"result":[]}');
  expect(textFor(["Found 2."], { count: 2 }).text).toBe('Found 2.\n{"count":2}');
  expect(textFor(["Refused."], { why: "locked" }, true).text).toBe('Refused.\n{"why":"locked"}');
});

test("only numbers that a double would change become text", () => {
  const json = String.raw`[9007199254740991, 9007199254740993, 0.30000000000000004, 1.5000000000000000000, 99999999999999.999, 1e21, "\\", "\" ${FIRST}"]`;
  expect(parseExact(json)).toEqual([
    9007199254740991,
    "9007199254740993",
    0.30000000000000004,
    1.5,
    "99999999999999.999",
    1e21,
    "\\",
    `" ${FIRST}`,
  ]);
  const display = { columns: [{ key: "n", unit: "wei" }] };
  expect(toTable({ structuredContent: { rows: [{ n: FIRST }], display } }).rows[0][0].text).toBe(FIRST);
});

test("a reply's id is read from either end, and never from its content", () => {
  expect(replyIdIn('{"jsonrpc": "2.0", "id": 4, "result": {"id": 9}}')).toBe(4);
  expect(replyIdIn('{"result":{"a":1,"id":9},"id":4,"jsonrpc":"2.0"}\r')).toBe(4);
  expect(replyIdIn('{"result":{"a":1,"id":9}}')).toBeUndefined();
  expect(replyIdIn('{"jsonrpc":"2.0","id":4,"method":"ping","params":{}}')).toBeUndefined();
});

test.each(["\n", "\r\n", "\r"])("events with the line end %j survive arriving byte by byte", async (end) => {
  const sent = ["id: 1", 'data: ["é",', `data: ${FIRST}]`, "", "data: 2", "", ""].join(end);
  const body = ReadableStream.from([...Buffer.from(sent)].map((byte) => Uint8Array.of(byte)));
  const send = async () => new Response(body, { headers: { "content-type": "text/event-stream" } });
  const got = await (await messageFetch(send, quoteLongNumbers)("unused")).text();
  expect(got.trim().split(/\n{2,}/)).toEqual([`id: 1\ndata: ["é", "${FIRST}"]`, "data: 2"]);
});
