import { expect, test } from "vitest";
import { allHeard, call, declared, GEMINI_KEY, say } from "../support/gemini-stand-in.ts";
import { inRepository, launch } from "../support/scratch.ts";
import { BOB, startTeam } from "../support/team.ts";

const REPORT = {
  ticker: "BAKE",
  filing_type: "10-K",
  filing_date: "2026-02-01",
  url: "https://filings.example/bake-2025",
  text: `Our ovens cost more to run than they did, and we have no plan to spend $75 million on new ones.

(in millions) | 2025 | 2024
Flour | 1,874 | 1,645
Wages | 912 | 1,030
Ovens | 233 | 207

Savings on deliveries lowered the expense ratio by 36 basis points. Rent came to $4.1 billion.`,
};
const read = call("bank.balance", { account: "report" });

async function startAnalyst(script, config: any = {}, options = {}) {
  const helper = { figure_check: true, ...config.helper };
  const team = await startTeam({ script, config: { ...config, helper }, ...options });
  team.bank.handlers.balance = ({ account }) =>
    JSON.stringify(account === "report" ? REPORT : { account, sales: 5150 });
  return team;
}

test("the model finds a document's figures again without seeing them, and code compares", async () => {
  const answer = [
    "Ingredients took $1.87 billion last year, 13.9% more than before.",
    "The payroll was $1.03 billion, having grown 11%.",
    "Thanks to cheaper vans it fell 36 bps. The new ovens will cost $75 million.",
  ];
  const reply = [
    "1 | 1 | 1,874 million | right | Flour | 2025",
    "2 | 1 | 1,874 / 1,645 - 1 | right | Growth in flour <!channel> | 2025",
    "3 | 1 | 912 million | right | Wages | 2025",
    "4 | 1 | 912 / 1,030 - 1 | opposite | Growth in wages | 2025",
    "5 | 1 | 36 bps | right | Delivery savings | 2025",
    "6 | none",
  ];
  const team = await startAnalyst([read, say(answer.join("\n")), say(reply.join("\n"))]);
  const under = await team.ask("What did it cost to run in 2025?");
  const { text } = await team.said(under, /did not match/);
  expect(text).toContain("3 of 6 figures did not match");
  expect(await team.answerTo("usage", { under })).toContain("This conversation: 360");

  const asked = team.model.requests[2];
  expect(declared(asked)).toEqual([]);
  expect(allHeard(asked)).toMatch(
    /Flour \| 1,874[^]*to run in 2025\?[^]*took \$⟦1⟧ billion last year, ⟦2⟧% more/,
  );
  expect(allHeard(asked)).not.toMatch(/1\.87|13\.9|1\.03/);

  const rows = (await team.answerTo("sources", { under })).split("\n");
  expect(rows.slice(2, 8)).toEqual([
    "$1.87 billion\tBAKE\tFlour\t2025\t10-K filed 2026-02-01",
    "13.9%\tBAKE\tGrowth in flour channel\t2025\t1,874 / 1,645 - 1",
    "$1.03 billion\tBAKE\tWages\t2025\t⚠️ this is for 2024; a second reading gives $0.912 billion",
    "11%\tBAKE\tGrowth in wages\t2025\t⚠️ a second reading gives 11.5% the other way: 912 / 1,030 - 1",
    expect.stringMatching(/^36 bps\tBAKE.*10-K filed 2026-02-01$/),
    expect.stringMatching(/^\$75 million.*⚠️/),
  ]);
});

test("a follow-up is read with the questions before it, and half a line is not read at all", async () => {
  const cut = {
    ...say("1 | 1 | 1,645 million | right | Flour | 2024\n2 | 1 | 1,030 million"),
    finish: "MAX_TOKENS",
  };
  const answer = say("Ingredients took $1.87 billion. The payroll was $912 million.");
  const team = await startAnalyst([read, say("Shall I go on?"), answer, cut]);
  const under = await team.ask("What did it cost to run in 2024?");
  await team.settled();
  await team.slack.edit({
    channel: under.channel,
    ts: under.ts,
    text: "<@U0BOT> What did it cost to run in FY2024?",
  });
  await team.settled();
  expect(await team.answerTo("Yes", { under })).toMatch(
    /gives \$1.645 billion\)\. The payroll was \$912 million(?! \(⚠️ [^)]*second)[^]*rules alone checked 1 figure/,
  );
  expect(allHeard(team.model.requests[3])).toMatch(
    /an earlier question">\n.*What did it cost to run in FY2024/,
  );
});

test("the fallback model reads if the first fails", async () => {
  const busy = { error: { code: 400 } };
  const script = [read, say("Baking took $233 million."), busy, say("1 | 1 | 233 million | right")];
  const team = await startAnalyst(script, { model: { name: "gemini-a", fallback: "gemini-b" } });
  expect(await team.answerTo("Ovens?")).toContain("1 figure checked and matched.");
  expect(team.model.requests[3].url).toContain("gemini-b");
});

test("beside a document, the rules' word on data is not overturned", async () => {
  const sales = call("bank.balance", { account: "a1" });
  const answer = say("Revenue was 5,150 in 2025. Revenue was 5,150 in 2024.");
  const team = await startAnalyst([read, sales, answer, say("1 | 2 | 4700 | right\n2 | 2 | 5150 | right")]);
  const rows = [
    { year: 2025, revenue: 5150 },
    { year: 2024, revenue: 4700 },
  ];
  team.bank.handlers.balance = ({ account }) => JSON.stringify(account === "a1" ? rows : REPORT);
  expect(await team.answerTo("Revenue?")).toMatch(
    /5,150 in 2025. Revenue was 5,150 \(⚠️ this is 2025's\) in 2024[^]*Not checked: 1 figure/,
  );
});

test("if the model fails or may not be asked, the rules' marks stand, and the answer says so", async () => {
  const wrong = say("Flour was $1,645 million in 2025.");
  const team = await startAnalyst([
    read,
    wrong,
    { error: { code: 400 } },
    read,
    wrong,
    read,
    wrong,
    read,
    wrong,
  ]);
  const byRule = /\(⚠️ this is for 2024\)[^]*rules alone checked 1 figure/;
  expect(await team.answerTo("Flour?")).toMatch(byRule);
  await team.restart({ helper: { figure_check: true }, budget: { per_run: 600 } });
  expect(await team.answerTo("Flour?")).toMatch(byRule);
  await team.restart({ helper: { figure_check: true, max_model_calls: 2 } });
  expect(await team.answerTo("Flour?")).toMatch(byRule);
  await team.restart({ helper: { figure_check: true, cross_check: false } });
  expect(await team.answerTo("Flour?")).toMatch(/for 2024\) in 2025.\nUsed/);
  expect(team.model.requests).toHaveLength(9);
});

test("the model is not asked about data alone, nor about what came before `new`", async () => {
  const sales = call("bank.balance", { account: "a1" });
  const script = [sales, say("Sales were 5,151."), read, say("Read."), say("Baking took $207 million.")];
  const team = await startAnalyst(script);
  const under = await team.ask("Sales?");
  await team.said(under, /unverified/);
  await team.answerTo("Read the report", { under });
  await team.answerTo("new", { under });
  expect(await team.answerTo("Ovens?", { under })).not.toContain("rules alone");
  expect(team.model.requests).toHaveLength(5);
});

test("it is shown no secret, and no result that the asker may not read", async () => {
  const rules = [
    { tools: ["bank.balance"], when: { account: "merger" }, requesters: { not: [BOB] }, decision: "deny" },
  ];
  const merger = call("bank.balance", { account: "merger" });
  const script = [
    merger,
    say("Read."),
    read,
    say("Baking took $207 million."),
    say("1 | none"),
    say("It is $640 million."),
    say("1 | 1 | 640 million | right | Price of Millers"),
  ];
  const team = await startAnalyst(script, { rules });
  team.bank.handlers.balance = ({ account }) =>
    JSON.stringify(
      account === "merger"
        ? { url: "https://filings.example/draft", text: "We will pay $640 million for Millers." }
        : { ...REPORT, text: `${REPORT.text} ${GEMINI_KEY}` },
    );
  const under = await team.ask("Read the draft", { user: BOB });
  await team.settled();
  // What it does not find may be in the result that it was not shown.
  expect(await team.answerTo("Ovens?", { under })).not.toContain("does not find");
  const heard = allHeard(team.model.requests[4]);
  expect(heard).toContain("Flour | 1,874");
  expect(heard).not.toMatch(new RegExp(`Millers|${GEMINI_KEY}`));

  await team.answerTo("The price?", { under, user: BOB });
  expect(await team.answerTo("sources", { under, user: BOB })).toContain("Price of Millers");
  expect(await team.answerTo("sources", { under })).toMatch(/\$640 million(\t–){3}\tA tool's result/);
});

test("a script scores the check with the config's model", async () => {
  const team = await startTeam({ script: () => say("1 | none"), bots: 0 });
  const args = ["--import", "tsx", "scripts/measure-figure-check.ts", team.file];
  const { stdout } = await launch(args, { cwd: inRepository(""), env: team.env }).ended;
  const [alone, withModel] = [...stdout.matchAll(/([\d.]+)% false alarms/g)].map(([, share]) =>
    Number(share),
  );
  expect(withModel).toBeGreaterThan(alone!);
  expect(stdout).toContain("With gemini-flash-latest");
});
