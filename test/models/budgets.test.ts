import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { startTeam } from "../support/team.ts";

// The stand-in counts 120 tokens for each call.
const loop = ({ toolConfig }) => (toolConfig ? say("In sum.") : call("bank.balance", { account: "a1" }));

test("a run sums up within its budget, and stops at once if one call spends it all", async () => {
  const team = await startTeam({ script: loop, config: { budget: { per_run: 500 } } });
  expect(await team.answerTo("loop")).toMatch(/^In sum\.[^]*budget of 500 tokens/);
  expect(team.model.requests).toHaveLength(4);

  await team.restart({ budget: { per_run: 500 }, helper: { budget: { per_run: 100 } } });
  expect(await team.answerTo("loop")).toMatch(/budget of 100 tokens[^]*budget\.per_run/);
  expect(team.model.requests).toHaveLength(5);
});

test("a day's budget is shared by all processes and kept for each agent, and typed commands outlast it", async () => {
  const team = await startTeam({
    bots: 2,
    script: () => say("Hello."),
    config: { budget: { per_day: 350 }, agents: { other: { channels: ["#finance"] } } },
  });
  await Promise.all([team.answerTo("one"), team.answerTo("two")]);
  await team.restart();
  expect(await team.answerTo("three")).toBe("Hello.");
  expect(await team.answerTo("four")).toMatch(/today's budget of 350 tokens/);
  expect(await team.answerTo("usage")).toMatch(/everywhere: 360 [^]*350 tokens a day, with 0 left/);
  expect(await team.answerTo("five", { channel: "C0FINANCE" })).toBe("Hello.");
});

test("`usage` counts the conversation and the day, with no budget set and across a restart", async () => {
  const team = await startTeam({ script: () => say("Hello.") });
  await team.answerTo("elsewhere");
  const question = await team.ask("here");
  await team.settled();
  await team.restart();
  expect(await team.answerTo("Usage?", { under: question })).toMatch(
    /conversation: 120 \(100 in, of which 0 cached; 20 out\)\n.*everywhere: 240 .*\n.*30 days: 240 .*\n.*none is set/,
  );
  expect(await team.answerTo("usage of the disk")).toBe("Hello.");
});
