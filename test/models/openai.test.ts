import { expect, onTestFinished, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { serveTools } from "../support/listed-tools.ts";
import { OPENAI_KEY, startOpenAi, words } from "../support/openai-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, startTeam } from "../support/team.ts";

const balance = (account, more = {}) => ({
  ...more,
  function: { name: "bank__balance", arguments: JSON.stringify({ account }) },
});
const calls = (...list) => ({ deltas: list.map((each) => ({ tool_calls: [each] })) });
const numberIn = ({ messages }) => Number(messages[1].content.split("\n")[1]);
const NOW = { "retry-after": "0" };

test("with no Google key, an OpenAI-compatible model calls a tool through an approval and a restart", async () => {
  const fragments = ['{"account":"a1",', '"amount":5}'].map((part) => ({
    index: 0,
    function: { arguments: part },
  }));
  const signed = {
    index: 0,
    id: "c1",
    function: { name: "bank__refund" },
    extra_content: { signature: "s" },
  };
  const thought = (more) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
  const { model, requests } = await startOpenAi([
    {
      deltas: [
        thought({ text: "a" }),
        thought({ text: "b", signature: "t" }),
        ...calls(signed, ...fragments).deltas,
      ],
    },
    words("<think>hm", "</think>\nRefun", "ded."),
  ]);
  const settings = {
    temperature: 0,
    thinking: "Low",
    max_output_tokens: "2k",
    headers: { "X-Title": "Team" },
  };
  const team = await startTeam({
    config: { model: { ...model, ...settings, url: `${model.url}/chat/completions/` } },
  });
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  await team.restart();
  await team.click(ALICE, card, "Approve");
  await team.said(question, /^Refunded\./);
  expect(team.bank.calls("refund")).toEqual([{ account: "a1", amount: 5, currency: "USD" }]);
  expect(requests[1]).toMatchObject({
    temperature: 0,
    reasoning_effort: "low",
    max_tokens: 2000,
    headers: { "x-title": "Team" },
  });
  expect(requests[1].messages.slice(2)).toMatchObject([
    {
      reasoning_details: [{ text: "ab", signature: "t" }],
      tool_calls: [{ id: "c1", extra_content: { signature: "s" } }],
    },
    { role: "tool", content: expect.stringContaining("refund ok") },
  ]);
});

test("parallel calls are read however a server numbers them", async () => {
  const dialects = [
    calls(balance("a", { index: 0, id: "1" }), balance("b", { index: 1, id: "2" })),
    calls(balance("a", { index: 0, id: "1" }), balance("b", { index: 0, id: "2" })),
    calls(balance("a"), balance("b")),
    calls(balance("a"), { function: { name: "bank__balance", arguments: { account: "b" } } }),
    calls(
      ...[0, 1].map((index) => ({
        index,
        id: `${index}`,
        function: { name: "bank__balance", arguments: '{"account":' },
      })),
      ...["a", "b"].map((account, index) => ({ index, function: { arguments: `"${account}"}` } })),
    ),
  ];
  const { model } = await startOpenAi((request) => {
    const found = JSON.stringify(request.messages).match(/(?<=ok for )\w/g);
    return found ? words(found.join("")) : dialects[numberIn(request)];
  });
  const team = await startTeam({ config: { model } });
  const answers = await Promise.all(dialects.map((_, number) => team.answerTo(`${number}`)));
  expect(answers.map((answer) => answer.slice(0, 2))).toEqual(dialects.map(() => "ab"));
});

test("each way of failing runs nothing, and is retried or named with its fix", async () => {
  const cases: [any, RegExp, number][] = [
    [{ ...calls(balance("a")), finish: null }, /broke off/, 3],
    [calls({ id: "1", function: { name: "bank__balance", arguments: "{account" } }), /could not be read/, 3],
    [words(" "), /empty reply/, 3],
    [{ ...calls(balance("a")), finish: "length" }, /cut off/, 1],
    [{ ...words("No"), finish: "content_filter" }, /declined to answer/, 1],
    [{ ...calls(balance("a")), error: { code: 403, message: "Flagged" } }, /403: Flagged/, 1],
    [{ status: 429, headers: NOW, body: { error: { message: "Slow down" } } }, /429: Slow down/, 3],
    [{ status: 429, body: { error: { code: "insufficient_quota" } } }, /out of credit/, 1],
    [{ status: 401, body: { detail: `Bad key ${OPENAI_KEY}` } }, /Bad key \[secret\][^]*api_key/, 1],
    [{ status: 404, body: { error: "no such model" } }, /no such model[^]*model: local-llama/, 1],
    [{ status: 400, body: { message: "Over the maximum context length" } }, /to start afresh/, 1],
  ];
  const { model, requests } = await startOpenAi((request) => cases[numberIn(request)][0]);
  const team = await startTeam({ config: { model: { ...model, api_key: `${OPENAI_KEY} ` } } });
  const answers = await Promise.all(cases.map((_, number) => team.answerTo(`${number}`)));
  expect(answers).toEqual(cases.map(([, said]) => expect.stringMatching(said)));
  const attempts = cases.map(
    (_, number) => requests.filter((request) => numberIn(request) === number).length,
  );
  expect(attempts).toEqual(cases.map(([, , expected]) => expected));
  expect(team.bank.ledger).toEqual([]);
});

test("each agent has its own model, and attachments reach an OpenAI-compatible one", async () => {
  const { model, requests } = await startOpenAi([{ ...words("From llama."), usage: null }]);
  const team = await startTeam({
    script: [say("From Gemini.")],
    config: { agents: { local: { model, channels: ["#finance"] } } },
  });
  const files = ["a.png", "b.pdf"].map((name) => ({ name, data: Buffer.from("abc") }));
  expect(await team.answerTo("hi")).toBe("From Gemini.");
  expect(await team.answerTo("hi", { channel: "C0FINANCE", files })).toBe("From llama.");
  expect(requests[0].messages[1].content.slice(1)).toEqual([
    { type: "image_url", image_url: { url: "data:image/png;base64,YWJj" } },
    { type: "file", file: { filename: "b.pdf", file_data: "data:application/pdf;base64,YWJj" } },
  ]);
  expect(await team.answerTo("usage", { channel: "C0FINANCE" })).toMatch(/everywhere: [1-9][\d,]{2,4} /);
});

test("a tool's image follows its result, in a message that may hold one", async () => {
  const server = await serveTools([
    { name: "shot", content: [{ type: "image", mimeType: "image/png", data: "YWJj" }] },
  ]);
  onTestFinished(server.close);
  const { model, requests } = await startOpenAi([calls({ function: { name: "x__shot" } }), words("Seen.")]);
  const team = await startTeam({ config: { model, toolsets: { x: server.toolset } } });
  await team.answerTo("look");
  expect(requests[1].messages.slice(-2)).toMatchObject([
    { role: "tool" },
    { role: "user", content: [{ type: "text" }, { image_url: { url: "data:image/png;base64,YWJj" } }] },
  ]);
});

test("a fallback takes over in the middle of a run, says so, and is asked first for a while", async () => {
  const { model: fallback, requests } = await startOpenAi(() => words("From llama."));
  const team = await startTeam({
    config: { model: { name: "gemini-4-hydrogen", timeout: "500ms", fallback } },
    script: (request) => {
      if (lastHeard(request).endsWith("rude")) return { finish: "SAFETY" };
      return lastHeard(request).endsWith("check")
        ? call("bank.balance", { account: "a1" })
        : say(gate().opened);
    },
  });
  expect(await team.answerTo("rude")).toMatch(/declined to answer/);
  expect(await team.answerTo("check")).toMatch(
    /^From llama\.[^]*gemini-4-hydrogen failed, so local-llama answered/,
  );
  expect(requests[0].messages.at(-1).content).toContain("balance ok");
  await team.answerTo("check");
  expect([team.model.requests.length, requests.length]).toEqual([3, 2]);
});

test("Gemini can carry on from another model's calls, and if both fail, both causes are named", async () => {
  const down = { status: 503, headers: NOW, body: { error: "Loading model" } };
  const { model } = await startOpenAi([calls(balance("a1")), down, down, down]);
  const team = await startTeam({
    config: { model: { ...model, fallback: "gemini-4-neon" } },
    script: [say("From Gemini."), { error: { code: 403, message: "Suspended" } }],
  });
  expect(await team.answerTo("check")).toMatch(/^From Gemini/);
  expect(await team.answerTo("again")).toMatch(/Loading model[^]*fallback model failed too[^]*Suspended/);
});

test("a model's settings are checked at start-up", async () => {
  const team = await startTeam({ bots: 0 });
  const local = { name: "m", url: "http://localhost:1/v1" };
  for (const [config, problem] of [
    [{ model: { name: "m", url: "http://models.invalid/v1" } }, /model\.url: Plain http[^]*allow_http/],
    [{ model: { name: "m", url: "localhost:11434" } }, /model\.url: Write the endpoint's address/],
    [{ model: { name: "m", api_key: "k" } }, /model\.api_key: This goes with `url`/],
    [{ model: { ...local, fallback: "gemini-4-neon" } }, /yml:\d+: model\.fallback: [^]*GOOGLE_API_KEY/],
    [{ budget: { per_day: "plenty" } }, /budget\.per_day: Write a number of tokens/],
  ] as const) {
    await expect(team.restart(config)).rejects.toThrow(problem);
  }
});

test("half a character in a result, or an odd name in a call, is not sent back to be refused", async () => {
  const server = await serveTools([{ name: "cut", content: [{ type: "text", text: "\\ud83d 😀 \ud83d" }] }]);
  onTestFinished(server.close);
  const { model, requests } = await startOpenAi([
    calls({ function: { name: "x__cut" } }, { function: { name: "x.cut" } }),
    words("Seen."),
  ]);
  const team = await startTeam({ config: { model, toolsets: { x: server.toolset } } });
  await team.answerTo("look");
  const [asked, result] = requests[1].messages.slice(2);
  expect.soft(asked.tool_calls.map((each) => each.function.name)).toEqual(["x__cut", "x_cut"]);
  expect(result.content).toContain("\\ud83d 😀 \ufffd");
});
