import { expect, test } from "vitest";
import { startClaude } from "../support/claude-stand-in.ts";
import { say } from "../support/gemini-stand-in.ts";
import { startOpenAi, words } from "../support/openai-stand-in.ts";
import { startResponses } from "../support/responses-stand-in.ts";
import { ALICE, startTeam } from "../support/team.ts";

const refusal = (status, message) => ({
  status,
  headers: { "retry-after": "0" },
  body: { error: { message } },
});
const files = [{ name: "shot.png", data: Buffer.from("abc") }];
const hasImage = (request) => JSON.stringify(request).includes("image_url");

test.each([startClaude, startResponses])("a call waits through a restart, with %o", async (start) => {
  const { model, env } = await start([
    { calls: [{ name: "bank__refund", args: { account: "a1", amount: 5 } }] },
    { text: ["Refunded."] },
  ]);
  const team = await startTeam({ config: { model: model.name }, env });
  const question = await team.ask("refund a1");
  const card = await team.card(question);
  await team.restart();
  await team.click(ALICE, card, "Approve");
  await team.said(question, /^Refunded\./);
  expect(team.bank.calls("refund")).toHaveLength(1);
});

test("a model that refuses tools as such has none blamed, and is quoted, by `doctor` too", async () => {
  const { model, requests } = await startOpenAi(({ tools }) =>
    tools ? refusal(400, "No tools here") : words("OK"),
  );
  const reasoner = { model: { ...model, name: "gpt-6" }, channels: ["#finance"], toolsets: ["bank"] };
  const team = await startTeam({ config: { model, agents: { reasoner } } });
  expect(await team.answerTo("hi")).toContain("400: No tools here");
  expect(requests).toHaveLength(3);
  expect(await team.answerTo("hi", { channel: "C0FINANCE" })).toMatch(
    /use \/v1\/responses[^]*api: responses/,
  );
  expect(team.logs.filter(({ tool }) => tool)).toEqual([]);
  expect(JSON.stringify(await team.cli("doctor"))).toMatch(/No tools here[^]*api: responses/);
});

test("a tool that is left out is named with the provider's words", async () => {
  const { model } = await startOpenAi(({ tools }) =>
    JSON.stringify(tools).includes("bank__refund") ? refusal(400, "No\n`refunds`") : words("OK"),
  );
  const team = await startTeam({ config: { model } });
  expect(await team.answerTo("hi")).toMatch(/bank\.refund.*It said: `?No refunds/);
});

test.each([
  [404, "No endpoints found that support image input"],
  [500, "Internal error"],
])("a text-only model that answers %i to a screenshot goes on without it", async (status, message) => {
  const { model, requests } = await startOpenAi((request) =>
    hasImage(request) ? refusal(status, message) : words("Fine."),
  );
  const team = await startTeam({ config: { model } });
  const question = await team.ask("what is this?", { files });
  await team.said(question, new RegExp(`^Fine[^]*did not see them.*${message}`));
  const before = requests.length;
  expect(await team.answerTo("and now?", { under: question })).toBe("Fine.");
  expect(requests).toHaveLength(before + 1);
});

test("an outage is not blamed on a screenshot", async () => {
  let failures = 3;
  const { model, requests } = await startOpenAi(() =>
    failures-- > 0 ? refusal(500, "Down") : words("Seen."),
  );
  const team = await startTeam({ config: { model } });
  expect(await team.answerTo("what is this?", { files })).toBe("Seen.");
  failures = 6;
  const question = await team.ask("and this?", { files });
  await team.said(question, /500: Down/);
  expect(await team.answerTo("again", { under: question })).toBe("Seen.");
  expect(hasImage(requests.at(-1))).toBe(true);
});

test("Gemini's glitches are retried, and named if they last", async () => {
  const [malformed, unsigned, other] = ["MALFORMED_RESPONSE", "MISSING_THOUGHT_SIGNATURE", "OTHER"].map(
    (finish) => ({ finish }),
  );
  const team = await startTeam({ script: [malformed, unsigned, say("Fine."), other, other, other] });
  expect(await team.answerTo("hi")).toBe("Fine.");
  expect(await team.answerTo("hi")).toContain("could not finish its reply (OTHER)");
  expect(team.model.requests).toHaveLength(6);
});
