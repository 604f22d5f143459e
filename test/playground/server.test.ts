import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { ALICE, open } from "./connect.ts";

const statusOf = (url, options = {}, body = "") =>
  new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end(body);
  });

const upgrades = (url, options = {}) =>
  new Promise((resolve) => {
    const socket = new WebSocket(url, options);
    socket.on("open", () => resolve(true)).on("error", () => resolve(false));
  });

function temporaryFile() {
  const folder = mkdtempSync(join(tmpdir(), "playground-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "state.json");
}

test("a foreign Host or Origin is refused, on sockets too", async () => {
  const {
    playground: { url, pageUrl },
  } = await open();
  const feed = `${url}/page/feed${new URL(pageUrl).search}`;
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await statusOf(url)).toBe(200);
  expect(await upgrades(feed, { origin: url })).toBe(true);

  for (const headers of [
    { host: "example.com", origin: "http://example.com" },
    { origin: "http://example.com" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
  ]) {
    expect(await statusOf(url, { headers })).toBe(403);
    expect(await statusOf(`${url}/api/auth.test`, { headers })).toBe(403);
    expect(await upgrades(feed, { headers })).toBe(false);
  }
});

test("only someone with the page's key reads it, or acts as a person", async () => {
  const {
    playground: { url, pageUrl },
    slack,
  } = await open();
  const { search } = new URL(pageUrl);
  const act = (query, action) =>
    statusOf(
      `${url}/page/act${query}`,
      { method: "POST", headers: { origin: url } },
      JSON.stringify({ ...ALICE, action, text: "hi" }),
    );
  for (const query of ["", "?key=", "?key=mistyped"]) {
    expect(await act(query, "type")).toBe(403);
    expect(await upgrades(`${url}/page/feed${query}`, { origin: url })).toBe(false);
  }
  expect(await act(search, "dance")).toBe(400);
  expect(await act(search, "type")).toBe(200);
  expect(slack.messages("C0OPS")).toHaveLength(1);
});

test("a Socket Mode address works once", async () => {
  const { playground, client } = await open();
  const { url } = await client.apps.connections.open({ token: playground.env.SLACK_APP_TOKEN });
  expect([await upgrades(url), await upgrades(url)]).toEqual([true, false]);
});

test("the page serves its own files only, and never an upload as a page", async () => {
  const {
    playground: { url },
    slack,
  } = await open();
  const { files } = await slack.say({
    ...ALICE,
    text: "",
    files: [{ name: "a.html", mimetype: "text/html", data: Buffer.from("<p>") }],
  });
  expect((await fetch(url)).headers.get("content-security-policy")).toContain("default-src 'none'");
  expect((await fetch(files[0].permalink)).headers.get("content-type")).toBe("application/octet-stream");
  expect(await statusOf(url, { path: "/page/..%2f..%2f..%2f..%2fvitest.config.js" })).toBe(404);
});

test("messages, files and tokens outlive a restart", async () => {
  const stateFile = temporaryFile();
  const first = await open({ stateFile });
  const { ts } = await first.slack.say({
    ...ALICE,
    text: "parent",
    files: [{ name: "a.txt", data: Buffer.from("kept") }],
  });
  await first.client.chat.postMessage({ channel: "C0OPS", thread_ts: ts, text: "reply" });
  await first.playground.close();

  const { playground, slack } = await open({ stateFile });
  const thread = slack.messages("C0OPS", ts);
  expect(thread.map(({ text }) => text)).toEqual(["parent", "reply"]);
  expect(await (await fetch(thread[0].files[0].permalink)).text()).toBe("kept");
  expect(playground.env.SLACK_BOT_TOKEN).toBe(first.playground.env.SLACK_BOT_TOKEN);
  expect((await open()).playground.env.SLACK_BOT_TOKEN).not.toBe(playground.env.SLACK_BOT_TOKEN);
});

test.each(["{", '{"v":1}'])("a damaged state file is named, with the fix: %s", async (content) => {
  const stateFile = temporaryFile();
  writeFileSync(stateFile, content);
  await expect(open({ stateFile })).rejects.toThrow(/state\.json.*Delete the file/);
});
