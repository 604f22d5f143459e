import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { loadConfig } from "../../src/app/config/load.ts";
import { accessTo } from "../../src/app/model-access.ts";
import { openModels } from "../../src/app/models.ts";
import { gate, scratchFolder } from "../support/scratch.ts";
import { startStandIn } from "../support/stand-in.ts";
import { PROVIDERS } from "./providers.ts";

const schema = { type: "object", properties: { id: { type: "string" } } };
const TOOLS = [{ name: "look", description: "Looks.", schema }];
const HELLO = { role: "user", text: "Hello" };
const look = (id) => ({ name: "look", args: { id } });
const resultsOf = ({ calls }, more = {}) => ({
  role: "results",
  results: calls.map((call, nth) => ({ call, ok: nth === 0, text: `result ${nth}`, ...more })),
});

async function open(provider, script, settings = {}, moreEnv = {}) {
  const { model, env, requests } = await PROVIDERS[provider](script);
  const file = join(scratchFolder(), "countersign.yml");
  writeFileSync(file, stringify({ model: { ...model, ...settings }, agents: { helper: {} } }));
  const adapter = (await openModels(loadConfig(file, { ...env, ...moreEnv }))).get("helper");
  const ask = (turns: any[] = [HELLO], { signal, onText, textOnly = false }: any = {}) =>
    adapter.generate(
      { system: "Be brief.", turns, tools: TOOLS, textOnly },
      signal ?? new AbortController().signal,
      onText ?? (() => {}),
    );
  return { ask, requests, sent: () => JSON.stringify(requests.at(-1)) };
}

describe.each(Object.keys(PROVIDERS))("the %s adapter", (provider) => {
  test("streams words, counts tokens, and can forbid calls", async () => {
    const { ask, sent } = await open(provider, [{ text: ["Hel", "lo."] }]);
    const drafts = [];
    const reply = await ask([HELLO], { onText: (text) => drafts.push(text), textOnly: true });
    expect(reply).toMatchObject({
      turn: { text: "Hello.", calls: [] },
      cut: false,
      usage: { input: 100, output: 20 },
    });
    expect(drafts).toEqual(["Hel", "Hello."]);
    for (const part of ["Be brief.", JSON.stringify(schema)]) expect(sent()).toContain(part);
    expect(sent()).toMatch(/"none"/i);
  });

  test("takes back its stored calls with their results and files, and then a person's words", async () => {
    const calls = [look("a"), { name: "look", args: {} }];
    const { ask, sent } = await open(provider, [{ text: ["Looking."], calls }, { text: ["Done."] }]);
    const file = (mimeType, base64) => ({ name: "file", mimeType, base64 });
    const question = { ...HELLO, media: [file("image/png", "UE5H"), file("application/pdf", "UERG")] };
    const turn = JSON.parse(JSON.stringify((await ask([question])).turn));
    expect(turn.calls).toMatchObject(calls);
    const results = resultsOf(turn, { media: [file("image/jpeg", "SlBH")] });
    await ask([question, turn, results, { role: "user", text: "Half of \ud83d" }]);
    for (const part of ["UE5H", "UERG", "SlBH", "Looking.", "result 0", "result 1", "Half of \ufffd"])
      expect(sent()).toContain(part);
  });

  test("carries on from the calls of every other adapter", async () => {
    const turns: any[] = [HELLO];
    for (const other of [...Object.keys(PROVIDERS), "chat"]) {
      const { turn } = await (
        await open(other, [{ calls: [look("a"), { name: "made.up", args: {} }] }])
      ).ask();
      turns.push(turn, resultsOf(turn));
    }
    const { ask, sent } = await open(provider, [{ text: ["Done."] }]);
    expect((await ask(turns)).turn.text).toBe("Done.");
    expect(sent().match(/result \d/g)).toHaveLength(10);
  });

  test("says how it failed, in the provider's words, and whether to try again", async () => {
    const error = (status, message) => ({ error: { status, message } });
    const cases: [any, string, boolean, string][] = [
      [{ calls: [look("a")], end: "broken" }, "model_flawed", true, "broke off"],
      [{ calls: [{ name: "look", args: '{"id":"a' }] }, "model_flawed", true, "could not be read"],
      [{ text: [" "] }, "model_flawed", true, "empty"],
      [{ text: ["No"], end: "blocked" }, "model_blocked", false, "declined"],
      [{ calls: [look("a")], end: "overloaded" }, "model_busy", true, "Overloaded"],
      [error(429, "Slow down"), "model_busy", true, "429: Slow down"],
      [error(401, "Who are you?"), "model_auth", false, "401: Who are you?"],
      [error(404, "No such model"), "model_unknown", false, "404: No such model"],
      [error(400, "prompt is too long"), "model_overflow", false, "400: prompt is too long"],
      [error(400, "Bad tool"), "model_invalid", false, "400: Bad tool"],
    ];
    const { ask, requests } = await open(provider, [
      ...cases.map(([reply]) => reply),
      { text: ["So"], end: "cut" },
    ]);
    for (const [, code, retry, words] of cases) {
      const failure = await ask().catch((thrown) => thrown);
      expect([failure.code, Boolean(failure.retry), failure.message]).toEqual([
        code,
        retry,
        expect.stringContaining(words),
      ]);
    }
    expect(await ask()).toMatchObject({ turn: { text: "So" }, cut: true });
    expect(requests).toHaveLength(cases.length + 1);
  });

  test("ends on Stop, and on silence", async () => {
    const stuck = () => [{ text: ["Well", gate().opened] }];
    const stop = new AbortController();
    const { ask } = await open(provider, stuck());
    await expect(ask([HELLO], { signal: stop.signal, onText: () => stop.abort("stopped") })).rejects.toBe(
      "stopped",
    );
    const silent = await open(provider, stuck(), { timeout: "50ms" });
    await expect(silent.ask()).rejects.toMatchObject({ code: "model_timeout" });
  });

  test("follows no redirect", async () => {
    const elsewhere = await startStandIn(() => [200, {}]);
    const moved = await startStandIn(() => [307, {}, { location: elsewhere.url }]);
    const env = { GOOGLE_GEMINI_BASE_URL: moved.url };
    const { ask } = await open(
      provider,
      [],
      provider === "gemini" ? {} : { url: moved.url, api: provider },
      env,
    );
    await expect(ask()).rejects.toThrow("307");
    expect([moved.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
    // A key from the environment is for its vendor, and not for a `url`.
    if (provider !== "gemini" && provider !== "chat")
      expect(JSON.stringify(moved.requests[0].headers)).not.toMatch(/authorization|api-key/);
  });
});

const BAD_SIGNATURE = "messages.1.content.0: Invalid `signature` in `thinking` block";

test.each([
  ["responses", "sealed rs_", "The encrypted content for item rs_1 could not be verified."],
  ["anthropic", "signed Let me see.", BAD_SIGNATURE],
  ["chat", "signed Hm.", BAD_SIGNATURE],
])("%s gets its reasoning back, until it refuses it", async (provider, reasoning, message) => {
  const script = [{ calls: [look("a")] }, { error: { status: 400, message } }, { text: ["Done."] }];
  const { ask, requests } = await open(provider, script, { thinking: "low" });
  const { turn, usage } = await ask();
  await ask([HELLO, turn, resultsOf(turn)]);
  expect(requests.map((request) => JSON.stringify(request).includes(reasoning))).toEqual([
    false,
    true,
    false,
  ]);
  if (provider === "chat") return;
  expect(usage.cached).toBe(60);
  expect(requests[0]).toMatchObject(
    provider === "responses"
      ? { store: false, reasoning: { effort: "low" }, tools: [{ strict: false }] }
      : { output_config: { effort: "low" }, system: [{ cache_control: { type: "ephemeral" } }] },
  );
});

test.each([
  [{ url: "https://api.openai.com/v1" }, "responses"],
  [{ url: "https://api.openai.com/v1", api: "chat" }, "chat"],
  [{ url: "https://acme.openai.azure.com/openai/v1/" }, "responses"],
  [{ url: "https://acme.openai.azure.com/openai/deployments/x?api-version=1" }, "chat"],
  [{ url: "https://api.anthropic.com/v1/" }, "anthropic"],
  [{ url: "https://openrouter.ai/api/v1", name: "claude-sonnet-5-6" }, "chat"],
  [{ name: "claude-sonnet-5-6" }, "anthropic"],
  [{ name: "o4-mini" }, "responses"],
])("%j speaks %s", (endpoint: any, api) => {
  expect(accessTo(endpoint, { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy" })).toMatchObject({ api });
});
