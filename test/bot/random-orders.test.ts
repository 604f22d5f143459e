import fc from "fast-check";
import { expect, test } from "vitest";
import { ALICE, BOB, CAROL, DAN, isCard, startTeam, textOf, until } from "../support/team.ts";

const APPROVERS = [ALICE, BOB, CAROL];
const user = fc.constantFrom(...APPROVERS, DAN, "U0GUEST");

/** `age` picks the card: 0 is the newest, and more is one that has been replaced. */
const age = fc.constantFrom(0, 0, 0, 0, 1);
const move = fc.oneof(
  {
    weight: 14,
    arbitrary: fc.record({ press: fc.constant("Approve"), user, age, times: fc.integer({ min: 1, max: 3 }) }),
  },
  {
    weight: 1,
    arbitrary: fc.record({
      press: fc.constantFrom("Deny", "Withdraw my request"),
      user,
      age,
      times: fc.constant(1),
    }),
  },
  { weight: 3, arbitrary: fc.record({ edit: fc.constantFrom(5, 50, 500, 5000), user, age }) },
  { weight: 3, arbitrary: fc.constantFrom({ event: "settle" }, { event: "settle" }, { event: "restart" }) },
);
const story = fc.record({
  amount: fc.constantFrom(50, 500),
  brief: fc.boolean(),
  moves: fc.array(move, { minLength: 4, maxLength: 12 }),
});

/** CI always runs the same cases. For others: `RANDOM_SEED=7 RANDOM_RUNS=500 npx vitest run random-orders`. */
const seed = Number(process.env.RANDOM_SEED ?? 20270101);
const numRuns = Number(process.env.RANDOM_RUNS ?? 24);
if (!Number.isInteger(seed) || !Number.isInteger(numRuns) || numRuns < 1)
  throw new Error("RANDOM_SEED must be a whole number, and RANDOM_RUNS a whole number above 0.");

test(
  "in any order of clicks, edits, expiries, restarts and repeats, a call runs at most once, as approved",
  { timeout: Math.max(120_000, numRuns * 5000) },
  async () => {
    const rules = [
      { tools: ["bank.refund"], when: { amount: { gt: 100 } }, quorum: 2 },
      { tools: ["bank.refund"], when: { amount: { gt: 1000 } }, decision: "deny" },
      { tools: ["bank.refund"], when: { account: { matches: "brief" } }, expires: "150ms" },
    ];
    const team = await startTeam({ config: { approvers: APPROVERS, rules, takeover_after: "1s" } });
    const seen = { ran: 0, edited: 0, expired: 0 };
    let stories = 0;

    await fc.assert(
      fc.asyncProperty(story, async ({ amount, brief, moves }) => {
        const account = `${brief ? "brief" : "lasting"}-${stories++}`;
        const cards = [];
        const keep = ({ kind, message }) =>
          kind === "posted" &&
          isCard(message) &&
          textOf(message).includes(`${account}\n`) &&
          cards.unshift(structuredClone(message));
        team.slack.on("change", keep);
        await team.refundCard(`account=${account} amount=${amount}`, { deliveries: 3 });

        const presses = [];
        for (const step of moves as any[]) {
          const message = cards[step.age] ?? cards[0];
          if (step.event) await (step.event === "restart" ? team.restart() : team.settled());
          else if (step.press) {
            presses.push({ ...step, ts: message.ts });
            await Promise.all(
              Array.from({ length: step.times }, () =>
                team.slack.click({ user: step.user, message, label: step.press }),
              ),
            );
          } else {
            await team.slack.click({ user: step.user, message, label: "Edit…" });
            if (team.slack.modal(step.user)?.callback_id === "edit")
              await team.slack.submit({ user: step.user, values: { amount: `${step.edit}` } });
            if (team.slack.modal(step.user)) await team.slack.closeModal(step.user);
          }
        }
        if (brief)
          await until(() => cards.every((card) => !textOf(team.current(card)).includes("Approval needed")));
        await team.settled();
        team.slack.off("change", keep);

        const ran = team.bank.ledger.filter(({ args }) => args.account === account);
        const states = cards.map((card) => textOf(team.current(card)));
        expect(ran.length).toBeLessThanOrEqual(1);
        expect(states.filter((state) => state.includes("*Done:*"))).toHaveLength(ran.length);
        for (const state of states.slice(1)) expect(state).toContain("Replaced");
        Object.assign(seen, {
          ran: seen.ran + ran.length,
          edited: seen.edited + cards.length - 1,
          expired: seen.expired + Number(states[0].includes("Expired")),
        });
        if (ran.length === 0) return;

        const { args } = ran[0];
        const editors = states.flatMap((state) => /Edited by <@(\w+)>/.exec(state)?.[1] ?? []);
        const votes = presses.filter(
          ({ press, ts, user }) => press === "Approve" && ts === cards[0].ts && APPROVERS.includes(user),
        );
        const voters = new Set(
          votes.map(({ user }) => user).filter((voter) => args.amount <= 100 || !editors.includes(voter)),
        );
        expect(textOf(cards[0])).toContain(`amount: ${args.amount}\n`);
        expect(args.amount).toBeLessThanOrEqual(1000);
        expect(voters.size).toBeGreaterThanOrEqual(args.amount > 100 ? 2 : 1);
      }),
      { seed, numRuns, endOnFailure: true },
    );
    // A short run with another seed may miss a kind of story by chance.
    if (numRuns < 100 && (process.env.RANDOM_SEED || process.env.RANDOM_RUNS)) return;
    for (const times of Object.values(seen)) expect(times).toBeGreaterThan(0);
  },
);

const refund = fc.record({
  amount: fc.constantFrom(-500, 0.1, 30, 49.9, 50, 100, 150),
  spelling: fc.constantFrom("acct ", "ACCT", " Acct  "),
  user: fc.constantFrom(DAN, CAROL),
});
const round = fc.record({
  refunds: fc.array(refund, { minLength: 2, maxLength: 4 }),
  pressers: fc.constantFrom([ALICE], [BOB], [ALICE, BOB], [BOB, ALICE], [ALICE, BOB]),
  restart: fc.constantFrom(...Array(11).fill(false), true),
});

test(
  "in any order of racing calls, clicks and restarts, no total is passed without the approval that it needs",
  { timeout: Math.max(120_000, numRuns * 5000) },
  async () => {
    const tools = ["bank.refund"];
    const totals = { refunded: { tools, sum: "amount", by: "account", per: "1h" } };
    const rules = [
      { tools, totals: { refunded: { lte: 100 } }, decision: "allow" },
      { tools, totals: { refunded: { gt: 250 } }, quorum: 2 },
    ];
    const team = await startTeam({ bots: 2, config: { totals, rules, takeover_after: "1s" } });
    const needsSeen = new Set();
    let [stories, calls] = [0, 0];

    await fc.assert(
      fc.asyncProperty(fc.array(round, { minLength: 3, maxLength: 4 }), async (rounds) => {
        const [story, asked] = [`-${stories++}`, []];
        for (const { refunds, pressers, restart } of rounds) {
          const waiting = asked.flatMap(team.replies).filter((reply) => textOf(reply).includes("[Approve]"));
          await Promise.all([
            ...waiting.flatMap((message) =>
              pressers.map((user) => team.slack.click({ user, message, label: "Approve" })),
            ),
            ...refunds.map(async ({ amount, spelling, user }) => {
              const args = `account="${spelling}${story}" amount=${amount} note=n${calls++}`;
              asked.push(await team.ask(`run bank.refund ${args}`, { user }));
            }),
          ]);
          if (restart) await team.restart().then(() => team.addBot());
          await team.settled();
        }

        // The audit has the calls in the order in which they started.
        const isOurs = (args) => args.account.endsWith(story);
        const started = (await team.audit()).filter(
          ({ type, detail }) => type === "call" && isOurs(detail.args),
        );
        expect(team.bank.calls("refund").filter(isOurs)).toHaveLength(started.length);
        let cents = 0;
        for (const { detail } of started) {
          cents += Math.max(0, Math.round(detail.args.amount * 100));
          const needed = Number(cents > 100_00) + Number(cents > 250_00);
          expect(detail.approvers.length).toBeGreaterThanOrEqual(needed);
          needsSeen.add(needed);
        }
      }),
      { seed, numRuns: Math.ceil(numRuns / 4), endOnFailure: true },
    );
    if (numRuns >= 100 || !(process.env.RANDOM_SEED || process.env.RANDOM_RUNS))
      expect(needsSeen.size).toBe(3);
  },
);
