import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { FILESYSTEM_SERVER, gate, scratchFolder } from "../support/scratch.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, isCard, startTeam, textOf, until } from "../support/team.ts";

const REFUND = { account: "a1", amount: 5 };

test("reads run at once, a move waits across a restart, and a click moves the file once", async () => {
  const documents = scratchFolder();
  mkdirSync(join(documents, "invoices"));
  writeFileSync(join(documents, "a.txt"), "Invoice");
  const files = {
    command: process.execPath,
    args: [FILESYSTEM_SERVER, documents],
    tools: ["list_directory", "read_*", "move_file"],
    read_only: ["list_directory", "read_*"],
  };
  const team = await startTeam({
    config: { toolsets: { files } },
    script: [
      call("files.list_directory", { path: "." }),
      say(
        "It belongs in invoices.",
        use("files.move_file", { source: "a.txt", destination: "invoices/a.txt" }),
      ),
      say("Filed it."),
    ],
  });

  const question = await team.ask("tidy the folder");
  const card = await team.card(question);
  expect(lastHeard(team.model.requests[1])).toContain("[FILE] a.txt");
  expect(team.replies(question).map(textOf)[0]).toBe("It belongs in invoices.");
  expect(textOf(card)).toMatch(
    /files\.move_file[^]*source: a\.txt[^]*destination: invoices\/a\.txt[^]*Why:[^]*Asked by <@U0DAN>/,
  );
  expect(card.notified).toEqual(expect.arrayContaining([ALICE, BOB]));
  expect(buttonsOf(card).slice(0, 2)).toEqual(["Approve", "Deny"]);
  expect(readdirSync(join(documents, "invoices"))).toEqual([]);

  await team.restart();
  await team.click(ALICE, card, "Approve");
  expect(readdirSync(join(documents, "invoices"))).toEqual(["a.txt"]);
  expect(textOf(team.replies(question).at(-1))).toMatch(/^Filed it\./);
  expect(textOf(team.current(card))).toMatch(/Done[^]*Approved by <@U0ALICE>/);
  expect(buttonsOf(team.current(card))).toEqual([]);
});

test("the tool gets the arguments on the card, defaults included, and who asked and approved", async () => {
  const team = await startTeam();
  const card = await team.refundCard();
  expect(textOf(card)).toContain("currency: USD");
  expect(JSON.stringify(card.blocks.at(-1))).not.toContain('a1"');
  await team.click(BOB, card, "Approve");
  expect(team.bank.ledger).toEqual([
    {
      tool: "refund",
      args: { ...REFUND, currency: "USD" },
      meta: expect.objectContaining({
        "countersign/call_id": expect.any(String),
        "countersign/requester": { kind: "person", id: DAN },
        "countersign/approvers": [BOB],
      }),
    },
  ]);
});

test("twenty clicks at once on two processes run the call once", async () => {
  const team = await startTeam({ bots: 2 });
  const card = await team.refundCard();
  await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      team.slack.click({ user: index % 2 ? ALICE : BOB, message: card, label: "Approve" }),
    ),
  );
  await team.settled();
  expect(team.bank.calls("refund")).toHaveLength(1);
  expect(team.replies(card).filter((reply) => textOf(reply).includes("refund ok"))).toHaveLength(1);
  expect([ALICE, BOB].flatMap((user) => team.slack.ephemerals(user))).toHaveLength(19);
});

test("when Approve races Deny, the card, the thread and the tool agree on the winner", async () => {
  const team = await startTeam({ bots: 2 });
  const cards = await Promise.all(
    Array.from({ length: 10 }, (_, index) => team.refundCard(`account=race${index} amount=1`)),
  );
  const clicks = [
    { user: ALICE, label: "Approve" },
    { user: BOB, label: "Deny" },
  ];
  await Promise.all(
    cards.flatMap((message, index) =>
      (index % 2 ? clicks : clicks.toReversed()).map((click) => team.slack.click({ ...click, message })),
    ),
  );
  await team.settled();
  for (const [index, card] of cards.entries()) {
    const runs = team.bank.calls("refund").filter(({ account }) => account === `race${index}`).length;
    expect(textOf(team.current(card))).toMatch([/Denied by <@U0BOB>/, /Done/][runs]);
    expect(textOf(team.replies(card).at(-1))).toMatch([/Bob denied it/, /refund ok/][runs]);
  }
});

test("a read beside a write runs at once, and the model hears of both together", async () => {
  const team = await startTeam({
    script: [say(use("bank.refund", REFUND), use("bank.balance", { account: "a1" })), say("Both done.")],
  });
  const card = await team.card(await team.ask("refund and check"));
  await team.settled();
  expect(team.bank.ledger.map(({ tool }) => tool)).toEqual(["balance"]);
  await team.click(ALICE, card, "Approve");
  expect(lastHeard(team.model.requests[1])).toMatch(/refund ok[^]*balance ok/);
});

test("a write that is approved does not wait for a slow read beside it", async () => {
  const team = await startTeam({
    script: [say(use("bank.balance", { account: "a1" }), use("bank.refund", REFUND)), say("Both done.")],
  });
  const slow = gate();
  team.bank.handlers.balance = () => slow.opened;
  const card = await team.card(await team.ask("refund and check"));
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await until(() => /Done/.test(textOf(team.current(card))));
  slow.open();
  await team.said(card, /Both done/);
});

test("the thread talks while a card waits, and the outcome reaches the model later, for the first requester", async () => {
  const team = await startTeam({
    script: [
      call("bank.refund", REFUND),
      say("It waits."),
      call("bank.balance", { account: "a1" }),
      say("Refunded."),
    ],
  });
  const card = await team.card(await team.ask("refund a1"));
  expect(await team.answerTo("any news?", { under: card, user: CAROL })).toBe("It waits.");
  expect(JSON.stringify(team.model.requests[1].contents)).toContain("Still waiting");

  await team.click(ALICE, card, "Approve");
  expect(lastHeard(team.model.requests[2])).toMatch(/earlier call of bank\.refund[^]*refund ok[^]*refund a1/);
  expect(team.bank.ledger.at(-1).meta["countersign/requester"].id).toBe(DAN);
  expect(textOf(team.replies(card).at(-1))).toMatch(/^Refunded/);
  const [, second, third] = team.model.requests;
  expect(third.contents.slice(0, second.contents.length)).toEqual(second.contents);
});

test("several cards in a turn settle one by one", async () => {
  const team = await startTeam({
    script: [
      say(use("bank.refund", REFUND), use("bank.close_account", { account: "a1" })),
      say("One of two."),
    ],
  });
  const question = await team.ask("refund and close");
  const [refund, close] = [await team.card(question), await team.card(question, 1)];
  await team.click(ALICE, close, "Approve");
  expect(team.bank.ledger.map(({ tool }) => tool)).toEqual(["close_account"]);
  expect(textOf(team.current(refund))).toContain("Approval needed");
  expect(team.model.requests).toHaveLength(1);
  await team.click(BOB, refund, "Deny");
  expect(lastHeard(team.model.requests[1])).toMatch(/Not run\. Bob denied it[^]*close_account ok/);
});

test("a waiting call gets no second card, nor does a denied one until a person asks again", async () => {
  const refund = use("bank.refund", REFUND);
  const reordered = use("bank.refund", { currency: "USD", amount: 5, account: "a1" });
  const team = await startTeam({
    script: [
      say(refund, reordered),
      say(refund),
      say("It waits."),
      say(refund),
      say("It was denied."),
      say(refund),
    ],
  });
  const card = await team.card(await team.ask("refund a1"));
  await team.answerTo("do it!", { under: card });
  await team.click(ALICE, card, "Deny");
  expect(team.replies(card).filter(isCard)).toHaveLength(1);
  expect(lastHeard(team.model.requests[2])).toContain("already waiting");
  expect(lastHeard(team.model.requests[4])).toContain("turned down");

  await team.answerTo("please try again", { under: card });
  expect(team.replies(card).filter(isCard)).toHaveLength(2);
});

test("anyone else who clicks is told privately why not", async () => {
  const team = await startTeam();
  const card = await team.refundCard();
  for (const label of ["Approve", "Deny"]) await team.click(CAROL, card, label);
  expect(team.slack.ephemerals(CAROL).map(textOf)).toEqual([
    "Only <@U0ALICE> or <@U0BOB> can approve this.",
    "Only <@U0ALICE> or <@U0BOB> can deny this.",
  ]);
  expect(textOf(team.current(card))).toContain("Approval needed");
  expect(team.bank.ledger).toEqual([]);
});

test("bad arguments and unlisted tools never reach a person or the server", async () => {
  const team = await startTeam({
    script: [
      say(
        use("bank.refund", { account: "a1", amount: "lots" }),
        use("bank.unlisted"),
        use("bank.refund", { account: "a1", amount: 2 ** 60 }),
      ),
      say("No luck."),
    ],
  });
  expect(await team.answerTo("go")).toBe("No luck.");
  expect(lastHeard(team.model.requests[1])).toMatch(
    /`amount` must be a number[^]*no tool `bank__unlisted`[^]*too large to send exactly/,
  );
  expect(team.model.requests[0].tools[0].functionDeclarations.map(({ name }) => name)).toEqual([
    "bank__balance",
    "bank__close_account",
    "bank__refund",
  ]);
  expect(team.bank.ledger).toEqual([]);
});

test("a card shows that its call is running, and then that it failed and why", async () => {
  const team = await startTeam();
  const slow = gate();
  team.bank.handlers.refund = () =>
    slow.opened.then(() => Promise.reject(new Error("The account is frozen")));
  const card = await team.refundCard();
  await team.slack.click({ user: ALICE, message: card, label: "Approve" });
  await until(() => /Running[^]*Approved by <@U0ALICE>/.test(textOf(team.current(card))));
  slow.open();
  await team.settled();
  expect(textOf(team.current(card))).toMatch(/Failed[^]*The account is frozen/);
  expect(textOf(team.replies(card).at(-1))).toMatch(/failed[^]*The account is frozen/);
});

test("a long argument is one click away, in full", async () => {
  const note = Array.from({ length: 9000 }, (_, line) => `line ${line} 日本`).join("\n");
  const team = await startTeam({ script: [call("bank.refund", { ...REFUND, note })] });
  const card = await team.card(await team.ask("refund"));
  expect(textOf(card)).toContain("Some of this is cut");

  await team.click(ALICE, card, "Details");
  let seen = textOf(team.slack.modal(ALICE));
  while (buttonsOf(team.slack.modal(ALICE)).includes("Next")) {
    await team.slack.click({ user: ALICE, view: team.slack.modal(ALICE), label: "Next" });
    seen += `\n${textOf(team.slack.modal(ALICE))}`;
  }
  expect(seen.match(/^line \d+ 日本$/gm).join("\n")).toBe(note);
});

test("a card that no approver can see goes to them, and every copy keeps in step", async () => {
  const team = await startTeam();
  for (const channel of [team.slack.dm(DAN), "C0PRIVATE"]) {
    const card = await team.refundCard(undefined, { channel });
    await team.settled();
    const copies = [ALICE, BOB].map((user) => team.slack.messages(team.slack.dm(user)).at(-1));
    await team.click(ALICE, copies[0], "Approve");
    for (const copy of [card, ...copies]) expect(textOf(team.current(copy))).toContain("Done");
    expect(textOf(team.replies(card).at(-1))).toContain("refund ok");
  }
  await team.refundCard();
  await team.settled();
  expect(team.slack.messages(team.slack.dm(ALICE))).toHaveLength(2);
});

test("a thread expires after its retention, but never while a card waits", async () => {
  const team = await startTeam({ config: { retention: "1h" } });
  const card = await team.refundCard();
  await team.answerTo("help", { under: card });
  const [log] = await team.redis.client.keys("*:log:slack:C0OPS*");
  const lifetimes = async () =>
    Promise.all(
      [
        log,
        ...(await team.redis.client.keys("*:record:approval:*")),
        ...(await team.redis.client.keys("*:log:slack:copies:*")),
      ].map((key) => team.redis.client.ttl(key)),
    );
  expect(await lifetimes()).toEqual([-1, -1, -1]);
  await team.click(ALICE, card, "Deny");
  for (const seconds of await lifetimes()) expect(seconds).toBeCloseTo(3600, -2);
});
