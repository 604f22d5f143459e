import { expect, test } from "vitest";
import { call, lastHeard, say, use } from "../support/gemini-stand-in.ts";
import { gate } from "../support/scratch.ts";
import { ALICE, buttonsOf, DAN, OPS, startTeam, textOf } from "../support/team.ts";
import { blocksOf, filesIn, startFinanceTeam } from "./finance-team.ts";
import { startVendor, VENDOR_KEY } from "./vendor-stand-in.ts";

const MARGINS = { tickers: ["Pear", "Plum"], metrics: ["gross_margin"], period: "quarterly", limit: 8 };
const STATEMENT = "run finance.get_income_statements ticker=pear period=quarterly";
const PRICES = "run finance.get_historical_stock_prices ticker=PEAR start_date=2025-01-01 end_date=2025-01-";

async function repliesTo(team, text, options?) {
  const question = await team.ask(text, options);
  await team.settled();
  return team.replies(question).filter(({ ts }) => ts > question.ts);
}

async function press(team, message, label, user = DAN) {
  await team.click(user, message, label);
  return team.replies(message).at(-1);
}

const contentOf = (team, message) => team.slack.fileData(message.files[0].id).toString();

test("a comparison is one message: checked words, a table that links to filings, a chart, and sources", async () => {
  const answer =
    "In Q4 FY2024, Pear's gross margin was 46.2% and Plum's 71.9%. Pear's was 70.47% too. You hoped for 48.5%.";
  const team = await startFinanceTeam({
    script: [
      call("finance.find_company", { query: "P" }),
      { parts: [use("finance.get_financial_metrics", MARGINS)] },
      say(answer),
    ],
  });
  const [reply, ...more] = await repliesTo(team, "compare Pear's and Plum's margins. I hope for 48.5%");
  expect(more).toEqual([]);
  expect(textOf(reply)).toContain(
    "was 46.2% and Plum's 71.9% (⚠️ unverified). Pear's was 70.47% (⚠️ this is PLUM's) too. You hoped for 48.5%.",
  );
  expect(textOf(reply)).toContain("2 of 4 figures did not match the tool results");
  expect(textOf(reply)).toMatch(/^⚠️[^]*1 figure checked and matched. Not checked: 1 figure taken from/);

  const [{ rows }] = blocksOf(reply, "table");
  expect(rows).toHaveLength(17);
  expect(rows[1].at(-1).elements[0].elements).toEqual([
    { type: "link", text: "46.21%", url: expect.stringContaining("sec.gov/Archives/edgar/data/1/") },
  ]);
  const [{ chart }] = blocksOf(reply, "data_visualization");
  expect(chart.axis_config.y_label).toBe("%");
  expect(chart.series.map(({ name, data }) => [name, data.length, data.at(-1).value])).toEqual([
    ["PEAR", 8, 46.21],
    ["PLUM", 8, 70.47],
  ]);

  await press(team, reply, "Sources");
  const sources = team.replies(reply).slice(1).map(textOf).join("\n");
  expect(sources).toMatch(/46\.2%\tPEAR\tGross margin\tQ4 FY2024, 2024-12-31\t.* \/ /);
  expect(sources).toMatch(/71\.9%.*unverified/);
  expect(sources).toContain("⚠️ this is PLUM's");
  expect(sources).toMatch(/48\.5%.*Said in this thread/);
  expect(sources).toContain("PEAR 10-K filed 2025-02-10");
  expect(contentOf(team, await press(team, reply, "CSV"))).toMatch(
    /^\ufeffCompany,.*\r\nPEAR,Q4 FY2024,.*,0\.4621\r\n/,
  );
});

test("only the tables that an answer rests on are drawn, and the others are a button away", async () => {
  const team = await startFinanceTeam({
    script: [
      {
        parts: [
          use("finance.get_sec_filings", { ticker: "PLUM" }),
          use("finance.get_current_stock_price", { ticker: "PEAR" }),
        ],
      },
      say("Pear trades at $131.50."),
      say("As I said, $131.50, or $140 soon."),
      say("Here it is."),
      say("Hello."),
    ],
  });
  const [reply] = await repliesTo(team, "price?");
  expect(blocksOf(reply, "table")).toEqual([]);
  expect(buttonsOf(reply)).toEqual(["Sources", "Table: Plum Corp (PLUM): SEC filings"]);
  expect(textOf(await press(team, reply, buttonsOf(reply)[1]))).toContain("10-K\t2025-02-10");

  expect(await team.answerTo("again?", { under: reply })).toContain("$131.50, or $140 (⚠️ unverified) soon");
  expect(await team.answerTo("can I have the filings as CSV?", { under: reply })).toBe(
    "Here it is.\nPlum-Corp-PLUM-SEC-filings.csv",
  );
  const [plain] = await repliesTo(team, "hi", { under: reply });
  expect(plain.blocks).toMatchObject([{ type: "markdown", text: "Hello." }]);
});

test("the check and the tables are an agent's to turn off, and without finance the check is off", async () => {
  const script = () => [call("finance.get_financial_metrics", MARGINS), say("It was 12.34%.")];
  const off = await startFinanceTeam({
    script: script(),
    config: { helper: { figure_check: false, tables: false } },
  });
  expect(await off.answerTo("margins?")).toBe("It was 12.34%.\nUsed `finance.get_financial_metrics`");
  const other = await startTeam({ script: [say("It was 12.34%.")] });
  expect(await other.answerTo("margins?")).toBe("It was 12.34%.");
});

test("a typed run is drawn, with derived quarters marked, and the model still hears its result", async () => {
  const team = await startFinanceTeam({ script: [say("Noted.")] });
  const [reply, ...more] = await repliesTo(team, STATEMENT);
  expect(more).toEqual([]);
  expect(textOf(reply)).toMatch(/^Pear Inc\. \(PEAR\): income statements, quarterly\nPeriod\tQ4 FY2024/);
  expect(textOf(reply)).toMatch(/Revenue\t\$94\.93B\*\t\$93\.56B\t[^]*\* Worked out[^]*Not reported: /);
  const [{ chart }] = blocksOf(reply, "data_visualization");
  expect([chart.axis_config.y_label, chart.series[0].data.at(-1).value]).toEqual(["USD billions", 94.93]);

  const sources = await team.answerTo("Sources", { under: reply });
  expect(sources).toMatch(/\$94\.93B\tPEAR\tRevenue\tQ4 FY2024, 2024-12-31\t.*Revenues: .* = /);
  expect(sources).toMatch(
    /\$93\.56B\tPEAR\tRevenue\tQ3 FY2024, 2024-09-30\t\S*Revenues\t10-Q filed 2024-11-01/,
  );
  expect(contentOf(team, (await repliesTo(team, "CSV please", { under: reply }))[0])).toContain(
    "Revenue,94930000000,",
  );
  await team.answerTo("what does that mean?", { under: reply });
  expect(lastHeard(team.model.requests[0])).toContain("94,930");
  expect(await team.answerTo("csv")).toContain("There is no table in this thread");
});

test("in a thread of a direct message, csv and sources mean that thread's table", async () => {
  const team = await startFinanceTeam();
  const channel = team.slack.dm(DAN);
  const [pear] = await repliesTo(team, STATEMENT, { channel });
  await repliesTo(team, STATEMENT.replace("pear", "plum"), { channel });
  expect(await team.answerTo("csv", { channel, under: pear })).toContain("PEAR");
  expect(await team.answerTo("sources", { channel, under: pear })).not.toContain("PLUM");
  expect(await team.answerTo("csv", { channel })).toContain("PLUM");
});

test("a streaming answer never shows an unchecked figure, even one that arrives in halves", async () => {
  const [middle, end] = [gate<object>(), gate<object>()];
  const team = await startFinanceTeam({
    script: [
      call("finance.get_financial_metrics", MARGINS),
      say("In Q4 FY2024, Pear's gross margin was 46.2% and Plum's was 71", middle.opened, end.opened),
    ],
  });
  const shown: string[] = [];
  team.slack.on("change", ({ message }) => message?.bot_id && shown.push(textOf(message)));

  const question = await team.ask("margins?");
  await team.said(question, /and Plum's/);
  middle.open({ text: ".9% in all markets " });
  const draft = await team.said(question, /in all/);
  expect(draft.stream).toBeDefined();
  expect(textOf(draft)).toContain("was …% and Plum's was …");
  expect(shown.filter((text) => /46|71|\.9/.test(text))).toEqual([]);

  end.open({ text: "together." });
  await team.said(question, /46\.2% and Plum's was 71\.9% \(⚠️ unverified\)/);
  expect(shown.filter((text) => /71\.9%(?! \(⚠️)/.test(text))).toEqual([]);
});

test("Slack draws twenty points, and a longer series is an image", async () => {
  const team = await startFinanceTeam();
  const twenty = await repliesTo(team, `${PRICES}20`);
  expect([twenty.length, blocksOf(twenty[0], "data_visualization").length]).toEqual([1, 1]);

  const [table, image] = await repliesTo(team, `${PRICES}30`);
  expect(blocksOf(table, "data_visualization")).toEqual([]);
  expect(textOf(table)).toContain("the first 5 of 30 rows");
  expect(contentOf(team, image).slice(1, 4)).toBe("PNG");
  expect(
    contentOf(team, await press(team, table, "CSV"))
      .trim()
      .split("\n"),
  ).toHaveLength(31);
});

test("each part appears once, though Slack's answers to the post and the upload are lost", async () => {
  const team = await startFinanceTeam();
  team.slack.fail("chat.postMessage", { drop: true, applied: true });
  team.slack.fail("files.completeUploadExternal", { drop: true, applied: true });
  const replies = await repliesTo(team, `${PRICES}21`);
  expect(replies.map((reply) => blocksOf(reply, "table").length)).toEqual([1, 0]);
  expect(filesIn(replies)).toHaveLength(1);
});

test("where Slack refuses tables and charts, they arrive once as text and an image", async () => {
  const team = await startFinanceTeam();
  team.allowRefusals = true;
  const when = (args) => JSON.stringify(args).includes("data_visualization");
  team.slack.fail("chat.postMessage", { error: "invalid_blocks", times: 2, when });
  team.slack.fail("files.getUploadURLExternal", { status: 500 });
  const replies = await repliesTo(team, STATEMENT);
  expect(replies.map(textOf)).toEqual([
    expect.stringMatching(/Revenue +\$94\.93B\*[^]*\[CSV\]/),
    "chart.png",
  ]);
});

test("buttons work under the slash command's answer, and their ids carry nothing to another channel", async () => {
  const team = await startFinanceTeam();
  await team.slack.typeCommand({ user: DAN, channel: OPS, text: STATEMENT });
  await team.settled();
  const [reply] = team.slack.messages(OPS);
  expect(contentOf(team, await press(team, reply, "CSV", ALICE))).toContain("94930000000");

  const { call: id, thread } = (await team.audit()).find(({ type }) => type === "call");
  const elsewhere = { user: ALICE, channel: team.slack.dm(ALICE) };
  expect(await team.answerTo(`table ${id} ${thread}`, elsewhere)).toContain("not kept here");
});

test("any tool's list is a table that hides nothing, fits Slack, and pings nobody", async () => {
  const team = await startTeam({
    script: [
      call("bank.balance", { account: "a" }),
      say("| a | b |\n|---|---|\n| c | d |\n[table: bank__balance]"),
    ],
  });
  const entries = Array.from({ length: 150 }, (_, id) => ({
    id,
    memo: `<!channel> ${"long ".repeat(id < 30 ? 90 : 1)}`,
  }));
  team.bank.handlers.balance = () => JSON.stringify({ status: "frozen", entries });
  const [reply, ...more] = await repliesTo(team, "run bank.balance account=a");
  expect(more).toEqual([]);
  expect(blocksOf(reply, "table")[0].rows[1][1]).toEqual({
    type: "raw_text",
    text: expect.stringMatching(/^<!channel> long/),
  });
  expect(textOf(reply)).toMatch(
    /Status: frozen\nThis shows the first \d+ of 150 rows, and the start of long values/,
  );

  const besideModelsOwn = await repliesTo(team, "entries?");
  expect(besideModelsOwn.map((each) => blocksOf(each, "table").length)).toEqual([0, 1]);
});

test("a secret in a table is masked, even where it is a link", async () => {
  const team = await startTeam();
  const hook = `https://hooks.slack.com/services/${"T".repeat(24)}`;
  team.bank.handlers.balance = () => JSON.stringify([{ name: "alerts", hook }]);
  const [reply] = await repliesTo(team, "run bank.balance account=a");
  expect(textOf(reply)).toContain("alerts\thttps://[masked]");
  expect(JSON.stringify(reply)).not.toContain("TTTT");
});

test("a typed run shows the images that its tool returned", async () => {
  const data = Buffer.from("made-up image").toString("base64");
  const url = await startVendor({ get_stock_prices: [{ type: "image", mimeType: "image/png", data }] });
  const vendor = { url, headers: { "x-api-key": VENDOR_KEY }, tools: ["*"], read_only: ["*"] };
  const team = await startTeam({ config: { toolsets: { vendor } } });
  const replies = await repliesTo(team, "run vendor.get_stock_prices ticker=PEAR");
  expect(filesIn(replies)).toHaveLength(1);
  expect(contentOf(team, replies.at(-1))).toBe("made-up image");
});
