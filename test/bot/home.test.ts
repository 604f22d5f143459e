import { expect, test } from "vitest";
import { say, use } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, startTeam, textOf, until } from "../support/team.ts";

function screens(team) {
  const press = async (user, view, label) => {
    await team.slack.click({ user, view, label });
    await team.settled();
  };
  return {
    home: (user) => textOf(team.slack.home(user)),
    window: (user) => textOf(team.slack.modal(user)),
    inHome: (user, label) => press(user, team.slack.home(user), label),
    inWindow: (user, label) => press(user, team.slack.modal(user), label),
    open: async (...users) => {
      for (const user of users) await team.slack.openHome(user);
      await until(() => users.every((user) => team.slack.home(user)));
      await team.settled();
    },
  };
}

test("Home counts all that waits, soonest to expire first, with a row and a link for each card", async () => {
  const rules = [
    { tools: ["bank.refund"], when: { account: "urgent" }, expires: "1h" },
    { tools: ["bank.refund"], when: { account: "many" }, quorum: 2, expires: "2h" },
  ];
  const many = Array.from({ length: 85 }, (_, amount) => use("bank.refund", { account: "many", amount }));
  const team = await startTeam({ config: { rules }, script: [say(...many)] });
  const { home, window, inHome, inWindow, open } = screens(team);
  await team.slack.type({
    user: DAN,
    channel: team.slack.dm(DAN),
    text: "run bank.refund account=first amount=1",
  });
  await team.settled();
  await Promise.all(Array.from({ length: 10 }, (_, amount) => team.refundCard(`account=a amount=${amount}`)));
  await team.refundCard("account=urgent amount=1");
  await team.card(await team.ask("refund them all"));
  await open(BOB);

  expect(home(BOB)).toMatch(/Waiting for you \(13\)\n.*urgent[^]*85 calls[^]*account=first[^]*1 to 10 of 13/);
  const drawn = JSON.stringify(team.slack.home(BOB));
  expect(drawn.match(/\|Go to the card>/g)).toHaveLength(10);
  expect(drawn).toContain(`/archives/${team.slack.dm(BOB)}/`);

  const { value } = (team.slack.home(BOB).blocks[2] as any).accessory;
  await team.slack.click({ user: BOB, view: team.slack.home(BOB), label: "Review", value });
  await inHome(BOB, "Next");
  expect(home(BOB)).toContain("11 to 13 of 13");
  await inWindow(BOB, "Approve all");
  expect(window(BOB)).toContain("1 of 2, by <@U0BOB>");
  expect(home(BOB)).toContain("11 to 12 of 12");
});

test("windows and Home follow every change, whoever makes it and on whichever process", async () => {
  const rules = [
    { tools: ["bank.refund"], quorum: 2 },
    { tools: ["bank.close_account"], grant: "30m" },
  ];
  const team = await startTeam({ config: { rules }, bots: 0 });
  await Promise.all([team.addBot({}, "ingress"), team.addBot({}, "worker")]);
  const { home, window, inHome, inWindow, open } = screens(team);
  await open(BOB, DAN);
  const card = await team.refundCard();
  await team.settled();
  await inHome(BOB, "Review");
  expect(window(BOB)).toMatch(/2 people from[^]*still needs another approval/);

  await team.click(CAROL, card, "Details");
  await inWindow(CAROL, "Approve");
  expect(window(CAROL)).toContain("Only <@U0ALICE> or <@U0BOB> can approve this.");
  await team.slack.closeModal(CAROL);

  await team.click(ALICE, card, "Approve");
  expect(window(BOB)).toMatch(/1 of 2, by <@U0ALICE>[^]*last approval that it needs/);
  await inWindow(BOB, "Approve");
  expect(window(BOB)).toContain("Done");
  expect(buttonsOf(team.slack.modal(BOB))).toEqual([]);
  expect(home(BOB)).toContain("Nothing waits");
  expect(home(DAN)).toContain("Nothing that you asked for");

  await team.slack.closeModal(BOB);
  await team.refundCard("account=a2 amount=5");
  await team.settled();
  await inHome(DAN, "Open");
  await inWindow(DAN, "Edit…");
  await team.slack.submit({ user: DAN, values: { amount: "6" } });
  await team.settled();
  expect(window(DAN)).toContain("Replaced");
  expect(home(BOB)).toMatch(/Waiting for you\n.*amount=6/);
  await inHome(BOB, "Review");
  await inWindow(BOB, "Give a reason and deny…");
  await team.slack.submit({ user: BOB, values: { reason: "Offer credit." } });
  await team.settled();
  expect(window(BOB)).toMatch(/Denied by <@U0BOB>[^]*Offer credit/);

  await team.slack.closeModal(BOB);
  await team.answerTo("run bank.close_account account=a1");
  await inHome(BOB, "Review");
  await inWindow(BOB, "Allow here for 30 minutes");
  expect(home(DAN)).toContain("may call");
  await inHome(BOB, "Revoke");
  expect(home(DAN)).not.toContain("may call");

  await team.slack.type({ user: DAN, channel: team.slack.dm(DAN), text: "remember that I own checkout" });
  await team.settled();
  expect(home(DAN)).toContain("own checkout");
  await inHome(DAN, "Forget");
  expect(home(DAN)).not.toContain("own checkout");
  expect(team.logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("Home lists the writes that a pause holds, approved or allowed", async () => {
  const rules = [{ tools: ["bank.close_account"], decision: "allow" }];
  const team = await startTeam({ config: { rules, admins: [ALICE] } });
  const { home, open } = screens(team);
  await open(DAN);
  await team.answerTo("pause", { user: ALICE });
  expect(home(DAN)).toContain("All writes are paused");
  await team.slack.click({ user: BOB, message: await team.refundCard(), label: "Approve" });
  await team.ask("run bank.close_account account=a9");
  await until(() => home(DAN).match(/Held while writes are paused/g)?.length === 2);
  await team.ask("resume", { user: ALICE });
  await until(() => !/paused/.test(home(DAN)) && team.bank.ledger.length === 2);
});
