import { expect, test } from "vitest";
import { inRepository } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";

test("start-up stops for a preview that its tool can never give", async () => {
  const team = await startTeam({ bots: 0 });
  const toolsets = {
    orders: { module: inRepository("test/fixtures/orders.ts"), tools: "*", read_only: "*" },
  };
  const start = (...rules) => team.restart({ toolsets, rules });
  const rule = (preview, summary?) => ({
    tools: "bank.refund",
    preview: { tool: "orders.typed", args: { id: "{{account}}" }, ...preview },
    summary,
  });
  for (const [wrong, error] of [
    [
      rule({ when: { curency: "gbp" } }),
      /preview.when.curency.*returns no "curency". Did you mean `currency`/,
    ],
    [rule({ when: { currency: "yen" } }), /It can be: gbp, jpy/],
    [rule({ when: { currency: ["gbp", "yen"] } }), /is never "yen"/],
    [rule({ when: { currency: "gbp" }, args: { order: "{{account}}" } }), /has no argument "order"/],
    [rule({}, "Refund {{preview.buyer}}"), /returns no "buyer"/],
  ])
    await expect(start(wrong)).rejects.toThrow(error);

  await start(
    rule({ when: { currency: "GBP", "lines.name": "Mug", "metadata.any": 1 } }, "{{preview.lines.0.name}}"),
    rule({ tool: "orders.untyped", when: { anything: 1 } }),
  );
});
