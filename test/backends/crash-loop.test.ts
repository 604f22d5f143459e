import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { lastHeard, say } from "../support/gemini-stand-in.ts";
import { startTeam, textOf } from "../support/team.ts";

test("a request that kills its worker every time is set aside, and a slow one beside it is still answered", async () => {
  let bot;
  let crashes = 0;
  const team = await startTeam({
    bots: 0,
    config: { takeover_after: "1s" },
    // The pauses are the model's: the slow answer is always under way when the other request strikes.
    async script(request) {
      if (!lastHeard(request).includes("poison")) return sleep(1500, say("A slow answer."));
      await sleep(300);
      crashes++;
      await bot.kill();
      bot = await team.spawnBot();
      return say("Too late.");
    },
  });
  bot = await team.spawnBot();
  const [slow, poison] = [await team.ask("think hard"), await team.ask("poison")];

  await expect
    .poll(() => team.replies(poison).map(textOf).join(), { timeout: 50_000 })
    .toMatch(/set it aside/);
  await team.settled();
  expect(crashes).toBe(5);
  expect(team.replies(poison).map(textOf)).toEqual([expect.stringContaining("5 times in a row")]);
  expect(team.replies(slow).map(textOf)).toEqual(["A slow answer."]);
  expect(await team.answerTo("run bank.balance account=a1", { under: poison })).toContain("balance ok");
});
