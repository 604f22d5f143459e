import { expect, test } from "vitest";
import { keys } from "../../src/adapters/redis/keys.ts";
import { call, say, use } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, buttonsOf, CAROL, DAN, startTeam, textOf, until } from "../support/team.ts";
import { startShop } from "../toolsets/shop-server.ts";

test("an edit that would leave too few approvers is warned of first, and the advice works", async () => {
  const rules = [{ tools: ["bank.refund"], when: { amount: { gt: 100 } }, quorum: 2 }];
  const team = await startTeam({ config: { rules } });
  const { slack } = team;
  await team.click(BOB, await team.refundCard("account=a amount=500"), "Edit…");
  expect(textOf(slack.modal(BOB))).toContain("Too few people would be left");

  const card = await team.refundCard();
  for (const form of ["Edit…", "Give a reason and deny…"]) {
    await team.click(CAROL, card, form);
    expect(textOf(slack.modal(CAROL))).toContain("Only <@U0ALICE> or <@U0BOB>");
  }
  await team.click(BOB, card, "Edit…");
  expect(textOf(slack.modal(BOB))).not.toContain("Too few");
  await slack.submit({ user: BOB, values: { amount: "200", currency: "1" } });
  expect(textOf(slack.modal(BOB))).toContain("Too few people would be left");
  await slack.submit({ user: BOB });
  await team.said(card, /Withdraw or deny it. Then <@U0DAN> can ask again/);

  expect(textOf(await team.card(card, 1))).toMatch(/amount: 200[^]*currency: EUR/);
  await team.click(DAN, await team.card(card, 1), "Withdraw my request");
  const again = await team.refundCard("account=a1 amount=200", { under: card });
  for (const user of [ALICE, BOB]) await team.click(user, again, "Approve");
  expect(team.bank.calls("refund")).toMatchObject([{ amount: 200 }]);
});

test("a form has a fitting input for each argument, and each error in words under its own field", async () => {
  const shop = await startShop();
  const nullable = (schema) => ({ anyOf: [schema, { type: "null" }] });
  shop.tools[1].inputSchema = {
    type: "object",
    $defs: { Size: { enum: ["small", "large"] } },
    properties: {
      item: { type: "string" },
      item_count: nullable({ type: "integer", minimum: 1 }),
      size: nullable({ $ref: "#/$defs/Size" }),
      gift: { type: ["boolean", "null"] },
      to: { type: "array", items: { type: "string", format: "email" } },
      letter: { type: "string" },
    },
  };
  const letter = Array.from({ length: 400 }, (_, line) => `  line ${line} of the letter\n`).join("");
  const team = await startTeam({
    config: { toolsets: { shop: shop.toolset() } },
    script: [call("shop.buy", { item: "pen", item_count: 1, size: "small", letter }), say("Bought.")],
  });
  const card = await team.card(await team.ask("buy"));
  await team.click(BOB, card, "Edit…");
  const input = (id) => (team.slack.modal(BOB).blocks.find(({ block_id }) => block_id === id) as any).element;
  const labels = (id) => input(id).options.map(({ text }) => text.text);
  expect(labels("size")).toEqual(["small", "large", "None"]);
  expect(labels("gift")).toEqual(["true", "false", "None"]);

  const { errors } = await team.slack.submit({
    user: BOB,
    values: { item_count: "0", to: "a@b.example, bob" },
  });
  expect(errors).toEqual({ item_count: "This must be 1 or more.", to: "“item 2” must be an email address." });

  const part = input("letter (part 2)").initial_value.replace("line 150 ", "LINE 150 ").trim();
  await team.slack.submit({ user: BOB, values: { size: "2", "letter (part 2)": part } });
  await team.click(ALICE, await team.card(card, 1), "Approve");
  expect(shop.calls.at(-1).args).toEqual({
    item: "pen",
    item_count: 1,
    size: null,
    letter: letter.replace("line 150 ", "LINE 150 "),
  });
});

test("a shared card says which calls each vote and denial is for, and why", async () => {
  const calls = [1, 2, 3, 4, 5, 6].map((amount) => use("bank.refund", { account: "a", amount }));
  const rules = [{ tools: ["bank.refund"], quorum: 2 }];
  const team = await startTeam({ config: { rules }, script: [say(...calls)] });
  const { slack } = team;
  const card = await team.card(await team.ask("refund"));
  await team.click(ALICE, card, "Pick…");
  expect((await slack.submit({ user: ALICE })).errors).toEqual({
    "calls-0": expect.stringContaining("Tick"),
  });
  const { options } = (slack.modal(ALICE).blocks.at(-1) as any).element;
  await slack.submit({ user: ALICE, values: { "calls-0": [1, 2, 3, 5].map((at) => options[at].value) } });
  await team.click(BOB, card, "Details");
  await slack.click({ user: BOB, view: slack.modal(BOB), label: "Give a reason and deny…" });
  await slack.submit({ user: BOB, values: { reason: "Paid already." } });
  await team.settled();
  expect(textOf(team.current(card))).toMatch(
    /Calls 2–4, 6: .*\n.*\n.*1 of 2, by <@U0ALICE>[^]*Call 1: Denied by <@U0BOB>[^]*Call 1: Paid already/,
  );
  expect(textOf(slack.modal(BOB))).toContain("Paid already.");

  await team.click(CAROL, card, "Details");
  await slack.click({ user: CAROL, view: slack.modal(CAROL), label: "Approve", value: options[2].value });
  await team.settled();
  expect(textOf(slack.modal(CAROL))).toMatch(/Call 3[^]*Only <@U0ALICE> or <@U0BOB> can approve[^]*Call 4/);
});

test("a justification form says what is wrong, and its buttons go when its call ends", async () => {
  const justification = { label: "Ticket number", matches: "OPS-1" };
  const team = await startTeam({ config: { rules: [{ tools: ["bank.refund"], justification }] } });
  const asking = await team.said(
    await team.ask("run bank.refund account=a amount=1"),
    /need a justification/,
  );
  await team.click(DAN, asking, "Answer…");
  expect((await team.slack.submit({ user: DAN, values: { justification: "because" } })).errors).toEqual({
    justification: expect.stringContaining("does not look right for “Ticket number”"),
  });
  await team.ask("stop", { under: asking });
  await until(() => buttonsOf(team.current(asking)).length === 0);
  expect(textOf(team.current(asking))).toContain("needs no answer");
});

test("a run whose approval cannot be read ends and says so, after a click or with none", async () => {
  const team = await startTeam({ damaged: true });
  const { client } = team.redis;
  const cards = [await team.refundCard(), await team.refundCard()];
  await team.settled();
  for (const key of await client.keys(keys.record("approval:*"))) await client.set(key, "not JSON");
  await team.click(ALICE, cards[0], "Approve");
  await team.said(cards[0], /stored approval cannot be read, so it did not run/);
  await team.restart();
  await team.said(cards[1], /stored approval cannot be read/);
  await team.settled();
  for (const index of ["pending*", "waiting-for:*", "asked-by:*"])
    expect(await client.keys(`*:${index}`)).toEqual([]);
  const copies = await client.keys("*slack:copies:*");
  expect(copies).toHaveLength(2);
  for (const key of copies) await until(async () => (await client.ttl(key)) > 0);
  expect(team.bank.ledger).toEqual([]);
});

test("answering an old card does not start the expiry of a later unknown outcome", async () => {
  const team = await startTeam();
  const { client } = team.redis;
  team.bank.handlers.refund = (_args, connection) => connection.drop();
  const cards = [];
  for (const _ of [1, 2]) {
    cards.push(await team.refundCard());
    await team.click(ALICE, cards.at(-1), "Approve");
    await until(() => /Outcome unknown/.test(textOf(team.current(cards.at(-1)))));
  }
  const [marker] = await client.keys(keys.record("doubt:*"));
  await team.click(ALICE, team.current(cards[0]), "It did not");
  expect(await client.pttl(marker)).toBe(-1);
  await team.click(ALICE, team.current(cards[1]), "It did not");
  expect(await client.pttl(marker)).toBeGreaterThan(0);
});
