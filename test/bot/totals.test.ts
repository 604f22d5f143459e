import { expect, test } from "vitest";
import { countCall, readTotals, uncount } from "../../src/engine/gate/totals.ts";
import { defineIndex } from "../../src/storage/index.ts";
import { say, use } from "../support/gemini-stand-in.ts";
import { openStorage } from "../support/storage.ts";
import { ALICE, BOB, CAROL, isCard, startTeam, textOf } from "../support/team.ts";

const tools = ["bank.refund"];
const refunded = { tools, sum: "amount", by: ["requester", "account"], per: "24h" };
const small = (lte) => ({ id: "small", tools, totals: { refunded: { lte } }, decision: "allow" });
const amounts = (team) => team.bank.calls("refund").map(({ amount }) => amount);

test("a total is exact, is kept by requester and argument, and counts what may have happened", async () => {
  const team = await startTeam({ config: { totals: { refunded }, rules: [small(0.3)] } });
  const refund = (account, amount, options?) =>
    team.answerTo(`run bank.refund account="${account}" amount=${amount}`, options);

  expect(await refund("DE 12", 0.1)).toContain("Ran without asking: `bank.refund` once, under rule `small`");
  expect(await refund("de12", -50)).toContain("refund ok");
  const denied = await team.refundCard("account=DE12 amount=1000.25");
  expect(textOf(denied)).toContain("0.1 so far. This call adds 1,000.25, which makes *1,000.35*");
  await team.click(ALICE, denied, "Deny");
  expect(await refund(" De 1 2", 0.2)).toContain("refund ok");
  expect(await refund("DE12", 0.01)).toContain("Approval needed");
  expect(await refund("DE12", 0.3, { user: CAROL })).toContain("refund ok");
  expect(await refund(" ", 0.1)).toMatch(/Approval needed[^]*not known/);

  team.bank.handlers.refund = (_args, connection) => connection.drop();
  expect(await refund("lost", 0.3)).toContain("Outcome unknown");
  expect(await refund("lost", 0.1)).toContain("0.3 so far");
});

test("`only: unasked` leaves out approved calls, and without `sum` calls are counted", async () => {
  const totals = { refunded: { tools, per: "1h", only: "unasked" } };
  const team = await startTeam({
    config: { totals, rules: [{ ...small(2), when: { amount: { lte: 50 } } }] },
  });
  await team.click(ALICE, await team.refundCard("account=a amount=500"), "Approve");
  for (const amount of [1, 2, 3]) await team.answerTo(`run bank.refund account=a amount=${amount}`);
  expect(amounts(team)).toEqual([500, 1, 2]);
});

test("a call with no amount asks whatever allows it, and is refused under a `deny` on its total", async () => {
  const totals = { refunded: { ...refunded, sum: "note" } };
  const allow = { tools: "bank.refund", decision: "allow" };
  const team = await startTeam({ config: { totals, rules: [allow] } });
  const line = "run bank.refund account=a amount=1";
  expect(await team.answerTo(line)).toMatch(/Approval needed[^]*cannot count this call/);
  const limit = { tools: "bank.refund", totals: { refunded: { gt: 100 } }, decision: "deny" };
  await team.restart({ totals, rules: [allow, limit] });
  expect(await team.answerTo(line)).toContain("must give a number as `note`");
  expect(amounts(team)).toEqual([]);
});

test("threads that race on two processes stop at the limit, and the losers ask", async () => {
  const team = await startTeam({ bots: 2, config: { totals: { refunded }, rules: [small(200)] } });
  const asked = await Promise.all(
    Array.from({ length: 12 }, (_, index) => team.ask(`run bank.refund account=a amount=50 note=n${index}`)),
  );
  await team.settled();
  expect(amounts(team)).toEqual([50, 50, 50, 50]);
  expect(asked.flatMap(team.replies).filter(isCard)).toHaveLength(8);
});

test("the previews of a shared card race on one total, and all are read", async () => {
  const calls = Array.from({ length: 20 }, (_, n) => use("bank.refund", { account: `a${n}`, amount: 1 }));
  const totals = { reads: { tools: "bank.balance", per: "1h" } };
  const rules = [{ tools, preview: { tool: "bank.balance", args: { account: "{{account}}" } } }];
  const team = await startTeam({ config: { totals, rules }, script: [say(...calls)] });
  expect(await team.answerTo("refund them all")).toContain("[Approve all]");
  expect(team.bank.calls("balance")).toHaveLength(20);
});

test("a shared card shows its sum, and the calls that pass a total ask again for its quorum", async () => {
  const calls = [1, 2, 3, 4, 5, 6].map((note) =>
    use("bank.refund", { account: "a", amount: 100, note: `n${note}` }),
  );
  const rules = [{ id: "large", tools, totals: { refunded: { gt: 500 } }, quorum: 2 }];
  const team = await startTeam({
    config: { totals: { refunded }, rules },
    script: [say(...calls), say("Done.")],
  });
  const question = await team.ask("refund them");
  const card = await team.card(question);
  expect(textOf(card)).toContain("These 6 calls add 600, which makes *600*");

  await team.click(ALICE, card, "Approve all");
  const again = await team.card(question, 1);
  expect(textOf(again)).toMatch(/500 so far[^]*a total now needs more approval[^]*rule `large`[^]*2 people/);
  await team.click(ALICE, again, "Approve");
  expect(amounts(team)).toHaveLength(5);
  await team.click(BOB, again, "Approve");
  expect(amounts(team)).toHaveLength(6);
});

test("a total is shown in the money of its card's headline", async () => {
  const totals = { refunded: { ...refunded, by: "currency" } };
  const rules = [{ tools, summary: "Refund {{amount | money currency minor}}" }];
  const team = await startTeam({ config: { totals, rules } });
  const card = await team.refundCard("account=a amount=99900 currency=EUR");
  expect(textOf(card)).toContain("€0.00 so far. This call adds €999.00");
});

test("a stored total slides, gives back what was never sent, and is unknown while it is damaged", async () => {
  const store = await openStorage();
  const total = { name: "t", tools, sum: "amount", by: [], per: 60_000 };
  const read = async (at = Date.now(), amount: any = 0) =>
    (await readTotals(store, [total], { args: { amount }, requester: [], at } as any))[0];
  async function add(amount) {
    const { guards, changes, counted } = countCall([await read(Date.now(), amount)], { approved: true });
    expect(await store.commit(guards, changes)).toEqual({ ok: true });
    expect(await store.commit(guards, changes)).toMatchObject({ ok: false });
    return counted[0];
  }
  const [first, second, third] = [await add(1), await add("20.50"), await add([300, -7, 4000])];
  const sumAfter = async ({ at }) => (await read(at + total.per + 1)).before?.toFixed();
  expect(await Promise.all([{ at: 0 }, first, second, third].map(sumAfter))).toEqual([
    "4321.5",
    "4320.5",
    "4300",
    "0",
  ]);

  await store.write(...uncount([second]));
  expect(await Promise.all([first, second].map(sumAfter))).toEqual(["4300", "4300"]);

  const damaged = { at: third.at + 1 };
  await store.write(defineIndex({ key: () => `total:${first.key}`, ttl: 60_000 })().add("?", damaged.at));
  await expect.poll(() => Date.now() > damaged.at).toBe(true);
  await add(5);
  expect(await Promise.all([first, third, damaged].map(sumAfter))).toEqual([undefined, undefined, "5"]);
});
