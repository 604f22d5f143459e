import { expect, test } from "vitest";
import { allHeard, call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { DAN, startTeam } from "../support/team.ts";

const HOUR = 3_600_000;

test("a conversation that outlives the retention loses what is older, summaries too, and keeps the rest", async () => {
  const team = await startTeam({
    config: {
      model: { name: "gemini-4-neon", summarise_after: "1k" },
      rules: [{ tools: ["bank.refund"], decision: "allow" }],
    },
    script(request) {
      const heard = lastHeard(request);
      if (heard.endsWith("Write its summary.")) return say("They spoke of something ancient.");
      return heard.endsWith("order 17") ? call("bank.balance", { account: "a17" }) : say("Yes.");
    },
  });
  const channel = team.slack.dm(DAN);
  await team.answerTo("ancient ".repeat(600), {
    channel,
    files: [{ name: "old.txt", data: Buffer.from("A relic.") }],
  });
  await team.answerTo("order 17", { channel });
  const before = team.model.requests.at(-1);
  expect(allHeard(before)).toContain("something ancient");

  const { client } = team.redis;
  const [log] = await client.keys("*:log:slack:dm:*");
  for (const [index, entry] of (await client.lrange(log, 0, -1)).entries()) {
    const at = Date.now() - (index < 2 ? 31 * 24 : 2) * HOUR;
    await client.lset(log, index, JSON.stringify({ ...JSON.parse(entry), at }));
  }
  await team.answerTo("and now?", { channel });
  await team.restart();
  await team.answerTo("and then?", { channel });
  for (const request of team.model.requests.slice(-2))
    expect(JSON.stringify(request.contents)).toMatch(/order 17.*balance ok for a17.*Yes\..*and now\?/);
  expect((await client.lrange(log, 0, -1)).join()).not.toContain("ancient");
  expect(await client.pttl(log)).toBeGreaterThan(0);

  const holdsFile = async () => (await client.mget(await client.keys("*:record:*"))).includes("A relic.");
  expect(await holdsFile()).toBe(true);
  // Nor does the log point to the card of a write that asked nobody, and whose outcome is unknown.
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  await team.answerTo("run bank.refund account=a amount=1", { channel });
  expect(await client.keys("*:approval:*")).toHaveLength(1);
  await team.cli("forget", DAN);
  expect(await client.keys("*:approval:*")).toEqual([]);
  expect(await holdsFile()).toBe(false);
});
