import { beforeEach, expect, test, vi } from "vitest";
import * as png from "../../src/present/chart-png.ts";
import { PROVIDERS } from "../models/providers.ts";
import { call, declared, say } from "../support/gemini-stand-in.ts";
import { startTeam } from "../support/team.ts";
import { live } from "./doctor.ts";

/** A stand-in cannot read an image, so each one here holds its title as text. */
beforeEach(() => {
  const spy = vi.spyOn(png, "renderChart").mockImplementation(async ({ title }) => Buffer.from(title));
  return () => spy.mockRestore();
});

const NO_SLACK = { SLACK_BOT_TOKEN: "" };
const CHECKS = ["PDF", "image", "long prompt", "tool call", "tool result"];

/** The code word that a request holds, in its words or its files. */
function wordIn(request) {
  const text = JSON.stringify(request).replace(/[\w+/]{32,}/g, (data) =>
    Buffer.from(data, "base64").toString(),
  );
  return /code word is (\w+-\d+)/.exec(text)?.[1];
}
const able = (request) => (wordIn(request) ? say(wordIn(request)) : call("get_code_word", { test: "live" }));
const checksMarked = (marks, mark, model = "") =>
  Object.keys(marks)
    .filter((name) => marks[name] === mark && name.includes(`${model}, `))
    .map((name) => name.split(", ")[1])
    .sort();

test("a model gets every real tool, even where it would search for them, and none of them runs", async () => {
  const script = (request) =>
    wordIn(request) ? able(request) : { parts: [...able(request).parts, ...call("bank.balance").parts] };
  const team = await startTeam({
    bots: 0,
    script,
    config: { model: { name: "gemini-flash-latest", search_tools_above: 1 } },
  });
  const { marks } = await live(team, { env: NO_SLACK });
  expect(checksMarked(marks, "ok")).toEqual(CHECKS);
  expect(team.model.requests.flatMap(declared)).toEqual(
    expect.arrayContaining(["bank__balance", "bank__refund", "bank__close_account"]),
  );
  expect(team.bank.calls("balance")).toEqual([]);
});

test.each([
  [
    "tool call",
    (request) => declared(request).includes("bank__refund") && { error: { code: 400, message: "Bad tool" } },
  ],
  ["tool call", (request) => declared(request).length > 0 && say("I would rather not.")],
  ["tool result", (request) => /functionResponse/.test(JSON.stringify(request)) && say("I got nothing.")],
  [
    "image",
    (request) => /image\/png/.test(JSON.stringify(request)) && { error: { code: 404, message: "Bad image" } },
  ],
  ["PDF", (request) => /application\/pdf/.test(JSON.stringify(request)) && say("I see no file.")],
  ["long prompt", ({ contents }) => contents.length > 9 && say(wordIn(contents.slice(-9)) ?? "I have none.")],
])("only the check %s fails when the model fails at it", async (check, misbehave: any) => {
  const team = await startTeam({ bots: 0, script: (request) => misbehave(request) || able(request) });
  const { marks, said, report } = await live(team, { env: NO_SLACK });
  expect(checksMarked(marks, "FAIL")).toEqual([check]);
  expect(said).toMatch(/Bad tool|Bad image|did not make the call|it answered "I /);
  expect(report).not.toMatch(/Bad |I /);
});

test.each(["chat", "responses", "anthropic"])(
  "a fallback on %s is tried by itself, and covers for nobody",
  async (api) => {
    const script = [];
    const other: any = await PROVIDERS[api](script);
    script.shift = () => {
      const word = wordIn(other.requests.at(-1));
      return word ? { text: [word] } : { calls: [{ name: "get_code_word", args: { test: "live" } }] };
    };
    const team = await startTeam({
      bots: 0,
      script: () => ({ error: { code: 403, message: "No access" } }),
      config: { model: { name: "gemini-flash-latest", fallback: other.model } },
      env: other.env,
    });
    const { marks } = await live(team, { env: NO_SLACK });
    expect(checksMarked(marks, "ok", "(fallback)")).toEqual(CHECKS);
    expect(checksMarked(marks, "FAIL")).toEqual(CHECKS.slice(0, 4));
  },
);
