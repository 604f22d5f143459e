import { expect, test } from "vitest";
import { lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { startOpenAi, words } from "../support/openai-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";

const reads = (length) => ({ parts: Array.from({ length }, () => use("bank.balance", { account: "a1" })) });

test("a reply that never ends is cut off, whether it is words, thinking or a call, and a long one is not", async () => {
  const piece = "again ".repeat(200);
  const endless = (delta) => ({ deltas: [...Array(200).fill(delta), gate().opened] });
  const { model, requests } = await startOpenAi([
    endless({ content: piece }),
    endless({ reasoning_content: piece }),
    endless({
      tool_calls: [{ function: { name: "bank__balance", arguments: JSON.stringify({ account: piece }) } }],
    }),
    { deltas: [...Array(80).fill({ reasoning: piece, reasoning_content: piece }), ...words("Done.").deltas] },
  ]);
  const team = await startTeam({ config: { model } });
  for (const kind of ["words", "thinking", "calls"]) {
    const answer = await team.answerTo(kind);
    expect(answer).toContain("cut off");
    expect(answer.length).toBeLessThan(4200);
  }
  expect(await team.answerTo("think hard")).toBe("Done.");
  expect(team.bank.ledger).toEqual([]);
  expect(requests[0]).not.toHaveProperty("max_tokens");
});

test("a request makes at most 200 tool calls, and a step that would pass that runs none", async () => {
  const team = await startTeam({ script: ({ toolConfig }) => (toolConfig ? say("In sum.") : reads(70)) });
  expect(await team.answerTo("loop")).toMatch(/^In sum\.[^]*limit of 200 tool calls/);
  expect([team.model.requests.length, team.bank.ledger.length]).toEqual([4, 140]);
});

test("summaries count as model calls", async () => {
  const team = await startTeam({
    config: { model: { name: "gemini-4-neon", summarise_after: "1k" }, helper: { max_model_calls: 8 } },
    script: (request) =>
      request.toolConfig || lastHeard(request).endsWith("Write its summary.") ? say("In sum.") : reads(1),
  });
  team.bank.handlers.balance = () => "word ".repeat(600);
  expect(await team.answerTo("loop")).toContain("limit of 8 model calls");
  expect(team.model.requests).toHaveLength(8);
  expect(team.bank.ledger.length).toBeLessThan(7);
});
