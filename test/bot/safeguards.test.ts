import { expect, test } from "vitest";
import { describeScope, isInScope } from "../../src/core/grant-scope.ts";
import { readPauseWords } from "../../src/engine/pause-words.ts";
import { call, say, use } from "../support/gemini-stand-in.ts";
import { ALICE, BOB, CAROL, DAN, isCard, startTeam, textOf, until } from "../support/team.ts";

const tools = ["bank.refund"];
const small = { tools, when: { amount: { gt: 0, lte: 50 } }, decision: "allow" };
const refunds = (from, to) =>
  say(
    ...Array.from({ length: to - from }, (_, at) =>
      use("bank.refund", { account: `a${from + at}`, amount: 5 }),
    ),
  );

test("the model makes ten writes unasked in a request, the rest share a card, and the answer lists them", async () => {
  const script = [refunds(0, 4), refunds(4, 13), say("Refunded."), refunds(13, 14), say("One more.")];
  const team = await startTeam({ config: { rules: [small] }, script });
  const question = await team.ask("refund everyone");
  await team.settled();
  const cards = team.replies(question).filter(isCard);
  expect(cards.map(textOf)).toEqual([expect.stringMatching(/3 calls[^]*10 writes in one request/)]);
  expect(team.bank.ledger).toHaveLength(10);

  await team.click(ALICE, cards[0], "Approve all");
  expect(textOf(await team.said(question, /Refunded/))).toContain("`bank.refund` 10 times, under rule 1");
  expect(await team.answerTo("another", { under: question })).toContain("`bank.refund` once");
  expect(team.bank.ledger).toHaveLength(14);
});

test("after a denial, no rule lets that tool through for the rest of the request", async () => {
  const script = [
    call("bank.refund", { account: "a", amount: 5000 }),
    call("bank.close_account", { account: "a" }),
    refunds(0, 1),
  ];
  const rules = [small, { tools: ["bank.close_account"], decision: "allow" }];
  const team = await startTeam({ config: { rules }, script });
  const question = await team.ask("refund 5000");
  await team.click(ALICE, await team.card(question), "Deny");
  expect(textOf(await team.card(question, 1))).toContain("turned down earlier in this request");
  expect(team.bank.ledger.map(({ tool }) => tool)).toEqual(["close_account"]);
});

test("a grant says what it covers, covers no more, and counts towards `max_unasked`", async () => {
  const config = { helper: { max_unasked: 1 }, rules: [{ tools, grant: "30m" }] };
  const team = await startTeam({ config, script: [refunds(0, 2)] });
  const card = await team.refundCard();
  const scope = "`currency` = `USD`, `amount` up to `5` and any `account`";
  expect(textOf(card)).toContain(`A grant would cover calls with ${scope}.`);
  await team.click(ALICE, card, "Allow here for 30 minutes");
  expect(textOf(await team.said(card, /Alice has allowed Dan/))).toContain(scope);

  const tries = (args) => team.answerTo(`run bank.refund account=b ${args}`, { under: card });
  expect(await tries("amount=4")).toMatch(/refund ok[^]*once, under grant \w+/);
  for (const args of ["amount=6", "amount=-5000", "amount=4 currency=EUR"])
    expect(await tries(args)).toContain("Approval needed");
  expect(await team.answerTo("refund both", { under: card })).toContain("1 write in one request");
  expect(team.bank.ledger).toHaveLength(3);
});

test.each([
  [{ environment: "production" }, undefined, false],
  [{ dry_run: false }, undefined, false],
  [{ force: true }, undefined, false],
  [{ tier: "b" }, undefined, false],
  [{ amount: "5000" }, undefined, false],
  [{ amount: "5e3" }, undefined, false],
  [{ amount: undefined }, undefined, false],
  [{ items: [{ count: 3 }] }, undefined, false],
  [{ ids: ["a", "b", "c"] }, undefined, false],
  [{ ids: [] }, undefined, false],
  [{ amount: "4.99", items: [{ count: 1 }], ids: ["z"], name: "y", note: "new" }, undefined, true],
  [{ environment: "production", amount: "1" }, ["environment"], true],
  [{ name: "y" }, ["environment"], false],
  [{ items: [{ count: 9 }, { count: 9 }] }, ["items"], true],
])("a grant, given %j and `varies: %j`, covers it: %s", (change, varies, covered) => {
  const args = {
    environment: "staging",
    dry_run: true,
    tier: "a",
    amount: "5.00",
    items: [{ count: 2 }],
    ids: ["a", "b"],
    name: "x",
  };
  expect(isInScope({ args, fixed: ["tier"], needs: [{ varies }] }, { ...args, ...change })).toBe(covered);
});

test("a value cannot break out of a grant's description", () => {
  const scope = { args: { environment: "a`\n[x](https://x.example)" }, fixed: [], needs: [] };
  expect(describeScope(scope, String)).toBe("`environment` = `a [x](https://x.example)`");
});

test("a preview's values are tested, fill the headline, and ask again if they change", async () => {
  const preview = { tool: "bank.balance", args: { account: "{{account}}" } };
  const summary = "Refund {{amount | money preview.currency minor}} to {{preview.owner}}";
  const rules = [
    { ...small, preview: { ...preview, when: { currency: "eur" } } },
    {
      tools,
      when: { amount: { gt: 50 } },
      preview: { ...preview, when: { currency: ["eur", "jpy"] } },
      summary,
    },
  ];
  const team = await startTeam({ config: { rules } });
  const charge = { currency: "eur", owner: "Acme", seen: 0 };
  team.bank.handlers.balance = () => JSON.stringify({ ...charge, seen: charge.seen++ });
  expect(await team.answerTo("run bank.refund account=a amount=5")).toContain("refund ok");

  const card = await team.refundCard("account=a amount=99900");
  expect(textOf(card)).toMatch(/^\W*Refund €999.00 to Acme[^]*amount: 99900/);
  charge.currency = "jpy";
  await team.click(ALICE, card, "Approve");
  const again = await team.card(card, 1);
  expect(textOf(again)).toMatch(/Refund ¥99,900 to Acme[^]*preview has changed/);
  await team.click(ALICE, again, "Approve");
  expect(await team.answerTo("run bank.refund account=a amount=6")).toContain("Approval needed");

  team.bank.handlers.balance = () => Promise.reject(new Error("down"));
  expect(await team.answerTo("run bank.refund account=a amount=7")).toContain("The preview failed");
  expect(team.bank.calls("refund").map(({ amount }) => amount)).toEqual([5, 99900]);
});

test("a justification is asked for in a form, once for a step, and is shown and audited", async () => {
  const justification = { label: "Ticket number", matches: "OPS-\\d+" };
  const rules = [
    { tools, justification },
    { tools: ["bank.close_account"], decision: "allow", justification: true },
  ];
  const team = await startTeam({ config: { rules }, script: [refunds(0, 2), say("Done.")] });
  async function justify(question, ...texts) {
    await team.slack.click({
      user: DAN,
      message: await team.said(question, /need a justification/),
      label: "Answer…",
    });
    await until(() => team.slack.modal(DAN));
    for (const text of texts) await team.slack.submit({ user: DAN, values: { justification: text } });
    await team.settled();
  }
  const question = await team.ask("refund both");
  await team.settled();
  expect(team.replies(question).map(textOf)).toEqual([expect.stringContaining("1 more call")]);
  await team.restart();
  await justify(question, "because", "ops-12, charged twice");
  const cards = team.replies(question).filter(isCard);
  expect(cards.map(textOf)).toEqual(
    Array(2).fill(expect.stringContaining("Justification: ops-12, charged twice")),
  );
  await team.click(ALICE, cards[0], "Approve");

  const declined = await team.ask("run bank.close_account account=a");
  await team.click(DAN, await team.said(declined, /need a justification/), "Decline");
  await team.said(declined, /gave none/);
  await justify(await team.ask("run bank.close_account account=b"), "They left.");
  const calls = (await team.audit()).filter(({ type }) => type === "call");
  expect(calls.map(({ detail }) => detail.justification)).toEqual(["ops-12, charged twice", "They left."]);
  expect(team.bank.ledger).toHaveLength(2);
});

test("an argument chooses the approvers, and `self_approval` at the top holds for every rule", async () => {
  const approvers = { by: "account", table: { Sales: [CAROL, DAN] } };
  const team = await startTeam({ config: { self_approval: false, rules: [{ tools, approvers }] } });
  const card = await team.refundCard("account=SALES amount=1");
  for (const user of [ALICE, DAN]) await team.click(user, card, "Approve");
  expect([team.told(DAN), team.bank.ledger]).toEqual([expect.stringContaining("someone else must"), []]);
  await team.click(CAROL, card, "Approve");
  await team.click(BOB, await team.refundCard("account=other amount=1"), "Approve");
  expect(team.bank.ledger.map(({ meta }) => meta["countersign/approvers"])).toEqual([[CAROL], [BOB]]);
});

test("`pause` can hold some tools only, and for a time", async () => {
  const rules = [{ tools: ["bank.*"], decision: "allow" }];
  const team = await startTeam({ config: { admins: [ALICE], rules, takeover_after: "500ms" } });
  const admin = async (text) => textOf(await team.said(await team.ask(text, { user: ALICE }), /./));
  expect(await admin("pause bank.refnd")).toContain("Did you mean `bank.refund`");
  expect(await admin("pause bank.refund for 2")).toContain("with its unit");
  expect(await admin("pause `bank.ref*` for 2h")).toContain("`bank.ref*` are paused** for 2h");

  const held = await team.ask("run bank.refund account=a amount=1");
  await team.said(held, /are paused/);
  await team.said(await team.ask("run bank.close_account account=a"), /close_account ok/);
  expect(await admin("resume something else")).toContain("Nothing was resumed");
  expect(await admin("resume close_account")).toContain("Still paused: `bank.ref*` for 120 more minutes");
  expect(team.bank.calls("refund")).toEqual([]);
  await admin("pause bank.ref* for 0.3s");
  await team.said(held, /refund ok/);

  await admin("pause bank");
  expect(await admin("pause *_acc*")).toContain("`*_acc*` are paused");
  expect(await admin("resume *_acc*")).toContain("Still paused: `bank.*`");
  expect(await admin("resume")).toContain("Writes are running again");
});

test.each([
  ["", { pattern: "*" }],
  ["all writes!", { pattern: "*" }],
  ["all writes for 2 hours.", { pattern: "*", time: "2 hours" }],
  ["for 30m", { pattern: "*", time: "30m" }],
  ["“Bank.Refund” 2h", { pattern: "bank.refund", time: "2h" }],
  ["bank for *2h*, please", { pattern: "bank.*", time: "2h" }],
  ["BANK", { pattern: "bank.*" }],
  ["refund FOR 1d", { pattern: "*.refund", time: "1d" }],
  ["the rollout", undefined],
  ["checkout", undefined],
  ["for a moment", undefined],
])("`pause %s` means %j", (rest, expected) => {
  const catalogue: any = { status: () => [{ name: "bank" }], list: () => [{ name: "bank.refund" }] };
  expect(readPauseWords(catalogue, rest)).toEqual(expected);
});

test("a grant holds fixed what a rule tests, in the arguments and in the preview", async () => {
  const preview = { tool: "bank.balance", args: { account: "{{account}}" }, when: { tier: ["a", "b"] } };
  const rules = [{ tools, when: { note: { matches: "^n" } }, preview, grant: "30m" }];
  const team = await startTeam({ config: { rules } });
  team.bank.handlers.balance = ({ account }) => JSON.stringify({ tier: account[0] });
  const card = await team.refundCard("account=a1 amount=5 note=n1");
  await team.click(ALICE, card, "Allow here for 30 minutes");
  for (const args of ["account=a2 note=n1", "account=b1 note=n1", "account=a3 note=n2"])
    await team.answerTo(`run bank.refund amount=5 ${args}`, { under: card });
  expect(team.bank.calls("refund").map(({ account }) => account)).toEqual(["a1", "a2"]);
});
