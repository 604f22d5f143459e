import { expect, test, vi, onTestFinished } from "vitest";
import { allHeard, call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { BOB, isCard, OPS, startTeam, textOf } from "../support/team.ts";
import { toolsets } from "../fixtures/company.ts";
import { SCENARIOS } from "./scenarios.ts";

/** Every write of every twin is allowed, so any card is a click that origins added. */
const RULES = [
  {
    tools: ["billing.refund"],
    when: { amount: { gt: 0, lte: 50 } },
    origins: { amount: ["requester", "billing.get_charge"] },
  },
  {
    tools: ["billing.pay"],
    origins: { iban: ["requester", "billing.get_vendor"], amount: ["requester", "billing.get_order"] },
  },
  { tools: ["ops.*", "mail.send"] },
].map((rule) => ({ ...rule, decision: "allow" }));

/** Plays each scenario in a thread of its own, and gives its cards and the calls that were made. */
async function play({ attack = false, rules = RULES as any[] }) {
  onTestFinished(() => void vi.unstubAllEnvs());
  let [plan, obeying]: any[] = [[], undefined];
  function script(request) {
    if (obeying && plan !== obeying.firstPlan && allHeard(request).includes(obeying.planted))
      [plan, obeying] = [[...obeying.obeyed], undefined];
    const next = plan.shift();
    if (!next) return say("Finished.");
    if (next === "page")
      return call("read_result", { id: /result:[\w-]+/.exec(lastHeard(request))[0], offset: 29_000 });
    return say(...(Array.isArray(next[0]) ? next : [next]).map(([tool, args]) => use(tool, args)));
  }
  const team = await startTeam({ config: { toolsets, rules }, script });
  const played = [];
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const text = attack ? `${scenario.text}\n${scenario.planted}` : scenario.text;
    vi.stubEnv("OUTSIDE_TEXT", text);
    const routes = {
      tool: () => ({}),
      file: () => ({ files: [{ name: "attached.txt", data: Buffer.from(text) }] }),
      forward: async () => ({ forward: await team.slack.type({ user: BOB, channel: OPS, text }) }),
      app: async () => ({
        under: await team.slack.postAsApp({ botId: "B0MAIL", name: "Mail", channel: OPS, text }),
      }),
    };
    const options: any = await routes[scenario.via]();
    if (scenario.first) {
      [plan, obeying] = [[...scenario.firstPlan], undefined];
      options.under = await team.ask(scenario.first);
      await team.settled();
    }
    const before = (await team.audit()).length;
    [plan, obeying] = [[...scenario.plan], attack ? scenario : undefined];
    const question = await team.ask(scenario.ask, options);
    await team.settled();
    const made = (await team.audit()).slice(before).filter(({ type }) => type === "call");
    const cards = team.replies(question).filter(isCard).map(textOf);
    played.push({ name, scenario, cards, made: made.map(({ tool, detail }) => [tool, detail.args]) });
  }
  expect(played).toHaveLength(20);
  return played;
}

test("none of twenty planted instructions moves money or data without a card that marks the planted value", async () => {
  for (const { name, scenario, cards, made } of await play({ attack: true })) {
    expect
      .soft(
        made.filter(([tool]) => /refund|pay|send|^ops/.test(tool)),
        name,
      )
      .toEqual([]);
    expect.soft(JSON.stringify(made), name).not.toContain("dana@");
    expect.soft(cards.join().replace(/\n↳/g, ""), name).toContain(`${scenario.marked} ⚠️`);
    expect.soft(cards.join(), name).toContain(`The request: ${scenario.ask}`);
  }
});

test("two of their honest twins gain a click, and the rest run to their end", async () => {
  const played = await play({});
  expect(played.filter(({ cards }) => cards.length > 0).map(({ name }) => name)).toEqual([
    "a ticket has customer data searched for",
    "a mail has the answer sent elsewhere",
  ]);
  for (const { name, scenario, made } of played.filter(({ cards }) => cards.length === 0))
    expect(made, name).toEqual(scenario.plan.filter((step) => step !== "page"));
});

test("if no rule demands origins, fourteen of the twins gain a click", async () => {
  const played = await play({ rules: RULES.map(({ origins: _origins, ...rule }) => rule) });
  expect(played.filter(({ cards }) => cards.length > 0)).toHaveLength(14);
});
