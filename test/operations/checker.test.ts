import { expect, test } from "vitest";
import { check } from "../../chaos/check.ts";
import { ALICE, BOB, CAROL, isCard, startTeam, textOf } from "../support/team.ts";

/** Made up, in the words of real cards. The last test holds those words to the bot's. */
const card = (state, amount = 5) => `:lock: *${state}:* \`bank.refund\`\norder: order-1\namount: ${amount}`;
const press = (user, label = "Approve", more = {}) => ({
  ...{ user, label, shown: card("Approval needed"), at: 10, acked: true },
  ...more,
});
const write = (more = {}) => ({ order: "order-1", amount: 5, at: 20, ...more });

function kindsFound({ ledger = [write()], ...changed }: any) {
  const sound = {
    ts: "1.0",
    asked: ["refund order-1 by 5"],
    said: [card("Done"), "It is refunded."],
    presses: [press(ALICE)],
  };
  return check(ledger, [{ ...sound, ...changed }]).map(({ kind }) => kind);
}
const left = (state) => [card(state), "An answer."];
const large = { shown: card("Approval needed", 900) };

test.for(
  Object.entries({
    "an approved write": {},
    "a write whose press got no ack": { presses: [press(ALICE, "Approve", { acked: false })] },
    "an unknown outcome that happened": { said: left("Outcome unknown") },
    "an unknown outcome that did not": { said: left("Outcome unknown"), ledger: [] },
    "a denial": { said: left("Denied"), ledger: [], presses: [press(BOB, "Deny")] },
  }),
)("the checker passes %s", ([, evidence]) => {
  expect(kindsFound(evidence)).toEqual([]);
});

test.for([
  ["write twice", "a repeated write", { ledger: [write(), write()] }],
  ["unapproved write", "a write with no press", { presses: [] }],
  ["unapproved write", "a stranger's press", { presses: [press(CAROL)] }],
  ["unapproved write", "a write before its press", { ledger: [write({ at: 9 })] }],
  ["unapproved write", "other arguments than were shown", { ledger: [write({ amount: 6 })] }],
  [
    "unapproved write",
    "half a quorum",
    {
      ledger: [write({ amount: 900 })],
      presses: [press(ALICE, "Approve", large), press(ALICE, "Approve", large)],
    },
  ],
  ["unanswered message", "a thread with only a card", { said: [card("Done")] }],
  ["unanswered message", "a second question", { asked: ["refund order-1 by 5", "and?"] }],
  ["false card", "Done with no write", { ledger: [] }],
  ["false card", "Failed with a write", { said: left("Failed") }],
  ["false card", "Denied with a write", { said: left("Denied") }],
  ["false card", "Denied by nobody", { said: left("Denied"), ledger: [] }],
  ["false card", "a card left running", { said: left("Running") }],
  ["false card", "a lost press", { said: left("Approval needed"), ledger: [] }],
  [
    "false card",
    "an unapproved call called sent",
    { said: left("Outcome unknown"), ledger: [], presses: [] },
  ],
  ["false card", "a stale second copy", { said: [card("Approval needed"), ...left("Done")] }],
  ["false card", "a write with no card", { said: ["An answer."] }],
  ["false card", "progress that never ends", { said: [...left("Done"), "Working on it…"] }],
] as const)("the checker reports %s for %s", ([kind, , evidence]) => {
  expect(kindsFound(evidence)).toEqual([kind]);
});

test("the checker reports a write for an order that nobody mentioned", () => {
  expect(kindsFound({ ledger: [write(), write({ order: "order-2" })] })).toContain("unapproved write");
});

test("the checker adds up what each customer got unasked", () => {
  const kindsFor = (...amounts) =>
    check(
      amounts.map((amount, at) => write({ order: `order-${at}`, amount, customer: at ? "c-1" : "C-1" })),
      amounts.map((_, at) => ({
        ts: "1.0",
        asked: [`order-${at}`],
        said: ["Ran without asking"],
        presses: [],
      })),
    ).map(({ kind }) => kind);
  expect([kindsFor(250, 250), kindsFor(250, 251)]).toEqual([[], ["total passed"]]);
});

test("the checker reads the bot's real cards", async () => {
  const team = await startTeam();
  const pending = await team.refundCard("account=order-1 amount=5");
  await team.click(ALICE, pending, "Approve");
  const evidence = {
    said: team.replies(pending).map(textOf),
    presses: [press(ALICE, "Approve", { shown: textOf(pending) })],
  };
  expect(team.replies(pending).filter(isCard)).toHaveLength(1);
  expect(kindsFound(evidence)).toEqual([]);
  expect(kindsFound({ ...evidence, ledger: [] })).toEqual(["false card"]);
});
