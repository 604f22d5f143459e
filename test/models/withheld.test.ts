import { expect, test } from "vitest";
import { call, lastHeard, say } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, DAN, startTeam } from "../support/team.ts";

const onlyForSome = (decision) => ({
  tools: ["bank.balance"],
  when: { account: "payroll77" },
  requesters: { not: [ALICE, BOB] },
  decision,
});

test.each(["deny", "ask"])(
  "a look-up that a rule would %s the next person is left out for them",
  async (decision) => {
    const moves = [
      { parts: [{ text: "Reading payroll77." }, ...call("bank.balance", { account: "payroll77" }).parts] },
      call("bank.balance", { account: "copied88" }),
      call("bank.balance", { account: "lunch" }),
    ];
    const team = await startTeam({
      config: { rules: [onlyForSome(decision)] },
      script: () => moves.shift() ?? say("Forty people."),
    });
    const under = await team.ask("count the team, and check lunch", { user: ALICE });
    await team.settled();
    const toldFor = async (user) => {
      await team.answerTo("repeat what you read", { user, under });
      return JSON.stringify(team.model.requests.at(-1).contents);
    };

    const forDan = await toldFor(DAN);
    expect(forDan).not.toMatch(/payroll77|copied88/);
    expect(forDan).toMatch(/Left out[^]*lunch[^]*balance ok[^]*Forty people/);
    for (const user of [BOB, ALICE]) expect(await toldFor(user)).toMatch(/payroll77[^]*copied88[^]*lunch/);
    expect(await toldFor(DAN)).not.toMatch(/payroll77|copied88/);
  },
);

test("so is a summary that was written for someone who could read it", async () => {
  const moves = [call("bank.balance", { account: "payroll77" })];
  const team = await startTeam({
    config: { rules: [onlyForSome("deny")], model: { name: "gemini-flash-latest", summarise_after: 2000 } },
    script: (request) =>
      lastHeard(request).includes("Write its summary")
        ? say("I read payroll77.")
        : (moves.shift() ?? say("Noted.")),
  });
  const under = await team.ask("count the team", { user: ALICE });
  await team.settled();
  for (const _ of [1, 2, 3, 4]) await team.answerTo("word ".repeat(600), { user: ALICE, under });
  expect(JSON.stringify(team.model.requests.at(-1).contents)).toContain("I read payroll77");

  const before = team.model.requests.length;
  await team.answerTo("repeat what you read", { under });
  expect(JSON.stringify(team.model.requests.slice(before))).toMatch(/^(?!.*payroll77).*is left out/);
});
