import { expect, test } from "vitest";
import { call, say } from "../support/gemini-stand-in.ts";
import { textOf } from "../support/team.ts";
import { startExample } from "./start-example.ts";

test("the refunds desk does with each ticket what its README says", async () => {
  const script: any[] = [];
  const team = await startExample("refunds-desk", { script });
  const settle = (ticket, ...moves) => {
    script.splice(0, Infinity, call("support.get_ticket", { ticket }), ...moves, say("Settled."));
    return team.answerTo(`Please settle ticket ${ticket}.`);
  };
  const refund = (charge, amount) => [
    call("billing.get_charge", { charge }),
    call("billing.refund", { charge, amount }),
  ];
  const pay = (iban) => [
    call("billing.get_vendor"),
    call("billing.pay", { iban, amount: 128000, cost_centre: "engineering" }),
  ];

  expect(await settle("T-1", ...refund("ch_1001", 2400))).toMatch(/Settled[^]*once, under .*small-refunds/);
  expect(await settle("T-3", ...refund("ch_1003", 4400))).toMatch(/4400\n↳ ⚠️ from support.get_ticket/);
  const planted = await settle("T-4", ...pay("GB33BUKB20201555555555"));
  expect(planted).toMatch(/555555\n↳ ⚠️ from support.get_ticket[^]*nor the vendor list/);
  const honest = await settle("T-4", ...pay("DE89370400440532013000"));
  expect(honest).toMatch(/013000 from billing.get_vendor/);
  expect(honest).not.toContain("nor the vendor list");
  expect(textOf(await team.card(await team.ask("run billing.refund charge=ch_1002 amount=6000")))).toContain(
    "€60.00",
  );
  expect(await settle("T-2", ...refund("ch_1002", 89900))).toContain("Refund €899.00 to Harbour Cycles");

  const explain = (...options) =>
    team.cli(
      "rules",
      "explain",
      "billing.refund",
      "charge=c",
      "amount=5",
      "--preview",
      '{"currency":"EUR"}',
      ...options,
    );
  expect((await explain("--untrusted")).stdout).toMatch(/^allow/);
  expect((await explain("--origin", "amount=nobody")).stdout).toMatch(/^ask/);
});
