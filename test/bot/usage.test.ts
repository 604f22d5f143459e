import { expect, test } from "vitest";
import { startOnCall } from "../oncall/stage.ts";
import { say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, startTeam } from "../support/team.ts";

test("`usage` breaks down by agent and person, in money, and says how long approvals waited", async () => {
  const team = await startTeam({
    script: () => say("Hello."),
    config: {
      admins: [BOB],
      currency: "eur",
      prices: { "gemini-flash-latest": { input: 1000, output: 5000 } },
      agents: { other: { channels: ["#finance"], model: "gemini-pro-latest" } },
    },
  });
  await team.answerTo("one");
  await team.answerTo("two", { channel: "C0FINANCE" });
  await team.answerTo("three", { user: CAROL });
  await team.click(ALICE, await team.refundCard(), "Approve");
  await team.restart();

  const all = await team.answerTo("usage", { user: BOB, channel: team.slack.dm(BOB) });
  expect(all).toMatch(/`helper`: 240 tokens, €0.40\n.*`other`: 120 tokens\n/);
  expect(all).toMatch(/`Dan`: 240 tokens, €0.20 without 120 tokens that have no price\n.*`Carol`: 120/);
  expect(all).toMatch(/`helper`: 1 decided, half within \d+ seconds?/);
  const own = await team.answerTo("usage", { user: CAROL, channel: team.slack.dm(CAROL) });
  expect(own).toContain("`Carol`: 120");
  expect(own).not.toContain("Dan");
});

test("`usage` breaks down by alert", async () => {
  const team = await startOnCall({ script: () => say("It is the deploy.") });
  await team.alert();
  expect(await team.answerTo("usage")).toMatch(/By alert[^]*`HighErrorRate`: 120 tokens/);
});

test("an attempt that the model spoils is counted, and one that it refuses is not", async () => {
  const team = await startTeam({ script: [{ error: { code: 503 } }, say("Hello."), say(""), say("Hello.")] });
  const used = async () =>
    Number(/everywhere: ([\d,]+)/.exec(await team.answerTo("usage"))[1].replace(",", ""));
  await team.answerTo("one");
  expect(await used()).toBe(120);
  await team.answerTo("two");
  expect(await used()).toBeGreaterThan(500);
});
