import { expect, test } from "vitest";
import { keys } from "../../src/adapters/redis/keys.ts";
import { say } from "../support/gemini-stand-in.ts";
import { filer } from "../support/made-up-filings.ts";
import { ALICE, BOB, buttonsOf, DAN, OPS, textOf, until } from "../support/team.ts";
import { startFinanceTeam } from "./finance-team.ts";

const TODAY = new Date().toISOString().slice(0, 10);

const startWatching = ({ watches = {}, config = {}, ...options }: any = {}) =>
  startFinanceTeam({ ...options, config: { takeover_after: "1s", admins: [ALICE], watches, ...config } });

const news = (team) =>
  team.slack.messages(OPS).filter(({ bot_id, thread_ts, ts }) => bot_id && (thread_ts ?? ts) === ts);

const file = (team, form, accn) => team.pear.filings.unshift({ form, filed: TODAY, accn });

/** Brings every watch's next check forward to now, and waits until all are done. */
async function checkNow(team) {
  const { client } = team.redis;
  for (const key of await client.keys(keys.record("watch:*"))) {
    const watch = JSON.parse(await client.get(key));
    await client.set(key, JSON.stringify({ ...watch, dueAt: 0 }));
    await client.zadd(keys.due, 0, `desk:watch:${watch.id}`);
    await until(async () => JSON.parse(await client.get(key))?.dueAt !== 0);
  }
  await team.settled();
}

test("plain words set up watches with no model, and each event is told once, across restarts and processes", async () => {
  const team = await startWatching({ bots: 2 });
  file(team, "10-Q", "0000000001-00-000001");
  expect(await team.answerTo("Tell me when Pear files a 10-Q, or falls 5% in a day.")).toMatch(
    /PEAR files 10-Q \(checked every 10 minutes\)\n.*PEAR falls 5% in a day \(checked every 15 minutes in US market hours\)[^]*at most 200 price checks a day/,
  );
  team.stock.snapshot.day_change_percent = 7;
  file(team, "8-K", "0000000001-00-000002");
  await checkNow(team);
  expect(news(team)).toEqual([]);

  team.stock.snapshot.day_change_percent = -5.2;
  file(team, "10-Q", "0000000001-00-000003");
  await team.restart();
  await checkNow(team);
  await team.restart();
  team.stock.snapshot.day_change_percent = -6;
  await checkNow(team);
  expect(news(team).map(textOf).sort()).toEqual([
    expect.stringMatching(/^\*\*PEAR\*\* filed: \[10-Q\]\(\S+000000000100000003\S+\) on \S+\nFor <@U0DAN>/),
    expect.stringContaining("is at $131.50, down 5.20% on the day, as of 2025-03-03T15:00:00Z"),
  ]);

  Object.assign(team.stock.closes, { "2025-02-28": 100, "2025-03-03": 99 });
  Object.assign(team.stock, { lows: { "2025-03-03": 94 } });
  team.stock.snapshot.time = "2025-03-04T15:00:00Z";
  await checkNow(team);
  expect(news(team)).toHaveLength(3);
  expect(textOf(news(team)[2])).not.toContain("touched");
  const filed = news(team).find((message) => buttonsOf(message).includes("Show the figures"));
  await team.click(DAN, filed, "Show the figures");
  expect(textOf(team.replies(filed).at(-1))).toContain("income statements, quarterly");
  expect(await team.audit()).toContainEqual(
    expect.objectContaining({ actor: DAN, detail: expect.objectContaining({ basis: "watch" }) }),
  );
});

test("a move between two looks is told once its day's low is known, and a split is not", async () => {
  const team = await startWatching();
  await team.answerTo("watch PEAR falls 5%");
  const lookOn = async (day) => {
    team.stock.snapshot.time = `${day}T15:00:00Z`;
    await checkNow(team);
  };
  await lookOn("2025-03-03");
  await lookOn("2025-03-04");
  const closes = { "2025-02-28": 100, "2025-03-03": 99, "2025-03-04": 50, "2025-03-05": 50 };
  Object.assign(team.stock, { closes, lows: { "2025-03-03": 95, "2025-03-05": 45 } });
  for (const day of ["2025-03-06", "2025-03-06", "2025-03-07"]) await lookOn(day);
  expect(news(team).map(textOf)).toEqual([
    expect.stringContaining("since 2025-03-03 could not be read"),
    expect.stringMatching(
      /^.*touched \$95.00 on 2025-03-03, down 5.00% on the day, and closed at \$99.00.\n.*\$45.00 on 2025-03-05.*\nFor/,
    ),
  ]);
  expect(team.market.requests.filter(({ pathname }) => pathname === "/prices")).toHaveLength(3);
});

test("a watch checks by itself at its interval, and stops paying at the daily cap, which it says once", async () => {
  const team = await startWatching({
    watches: { prices_every: "10ms", market_hours_only: false, daily_cap: 3 },
  });
  await team.ask("watch $pear moves 5%");
  await until(() => news(team).length > 0);
  await checkNow(team);
  expect(team.market.requests).toHaveLength(3);
  expect(news(team).map(textOf)).toEqual([expect.stringContaining("cap on paid price checks, 3 in 1 day")]);
  await team.said(await team.ask("watches"), /Its last check failed/);
});

test("a watch that has lost its timer gets it back when a worker starts", async () => {
  const team = await startWatching();
  await team.answerTo("watch PEAR files a 10-Q");
  await team.settled();
  const { client } = team.redis;
  const [key] = await client.keys(keys.record("watch:*"));
  const { id, dueAt } = JSON.parse(await client.get(key));
  const timer = async () => Number(await client.zscore(keys.due, `desk:watch:${id}`));
  await until(async () => (await timer()) === dueAt);
  await client.zrem(keys.due, `desk:watch:${id}`);
  await team.restart();
  await expect.poll(timer).toBe(dueAt);
});

test("a digest has each company's price and new reports, and says what it could not get", async () => {
  const team = await startWatching({ watches: { zone: "Europe/London" } });
  expect(await team.answerTo("send me a morning digest of Pear and plum at 7:30am")).toContain(
    "Digest of PEAR and PLUM (weekdays at 7:30, Europe/London)",
  );
  file(team, "8-K", "0000000001-00-000002");
  await team.restart();
  await checkNow(team);
  await checkNow(team);
  expect(news(team).map(textOf)).toEqual([
    expect.stringMatching(
      /PEAR\*\*: \$131\.50, up 1\.00%.*Filed: \[8-K\].*\n.*PLUM\*\*: no price\. No new reports[^]*Invalid TICKER/,
    ),
    expect.stringMatching(/PEAR\*\*: \$131\.50.*No new reports/),
  ]);
});

test("two watches that mean the same are one, and a company's name removes it", async () => {
  const team = await startWatching({ filers: [filer("FIGS", [], { cik: 3, name: "Fig Farms Inc." })] });
  await team.answerTo("watch Fig Farms files an 8-K");
  await team.answerTo("watch FIGS files an 8-K");
  await team.answerTo("watch PEAR files a 10-Q or 8-K");
  await team.answerTo("watch Pear Inc. files an 8-K or 10q");
  await team.answerTo("watch digest of PEAR and PLUM at 8:30");
  await team.answerTo("watch digest of plum and pear at 8:30am");
  expect((await team.answerTo("watches")).match(/^- `/gm)).toHaveLength(3);
  expect(await team.answerTo("unwatch Pear Inc.")).toMatch(/^No longer watching[^]*PEAR files/);
  expect(await team.answerTo("unwatch Quince")).toContain("no such watch");
});

test("watches are listed, and removed by their owner or an admin, or when their owner leaves", async () => {
  const team = await startWatching({ watches: { per_person: 3 } });
  for (const wish of ["PEAR rises 2%", "pear rises 2%", "PEAR falls 2%", "PEAR moves 3%"])
    await team.answerTo(`watch ${wish}`);
  expect(await team.answerTo("watch PEAR moves 4%")).toContain("can have 3 at most");
  const listed = await team.answerTo("watches", { user: BOB });
  const ids = listed.match(/(?<=^- `)\w+/gm);
  expect([ids.length, listed]).toEqual([3, expect.stringContaining("for Dan")]);
  expect(await team.answerTo("watches", { user: BOB, channel: team.slack.dm(BOB) })).toContain(
    "Nothing is watched",
  );

  expect(await team.answerTo(`unwatch ${ids[0]}`, { user: BOB })).toContain("Only its owner or an admin");
  expect(await team.answerTo("unwatch all", { user: BOB })).toContain("no such watch");
  expect(await team.answerTo(`unwatch \`${ids[0]}\``, { user: ALICE })).toMatch(
    /No longer watching[^]*rises 2%/,
  );
  await team.slack.openHome(DAN);
  await until(() => /Your watches[^]*PEAR falls 2%/.test(textOf(team.slack.home(DAN) ?? {})));
  expect(await team.answerTo("unwatch $Pear")).toMatch(/falls 2%[^]*moves 3%/);

  const [own] = /(?<=^- `)\w+/m.exec(
    await team.answerTo("watch PEAR falls 9%", { channel: team.slack.dm(DAN) }),
  );
  expect(await team.answerTo(`unwatch ${own}`)).toMatch(/^No longer watching(?![^]*PEAR)/);

  await team.answerTo("watch PEAR rises 1%");
  team.slack.updatePerson(DAN, { deleted: true } as any);
  await team.restart();
  await checkNow(team);
  expect(news(team)).toEqual([]);
  expect(await team.answerTo("watches", { user: BOB })).toContain("Nothing is watched");
});

test("what cannot be watched is refused with its cause, and the rest is set up", async () => {
  const rules = [{ tools: ["finance.get_sec_filings"], requesters: [BOB], decision: "deny" }];
  const team = await startWatching({ env: { FINANCIAL_DATASETS_API_KEY: "" }, config: { rules } });
  expect(await team.answerTo("watch PEAR files or drops 5%")).toMatch(
    /PEAR files anything[^]*Not watching\*\* PEAR falls 5%.*FINANCIAL_DATASETS_API_KEY/,
  );
  expect(await team.answerTo("watch Quince files")).toContain("lists no company");
  expect(await team.answerTo("watch PLUM files", { user: BOB })).toContain("The rules forbid");
  expect(await team.answerTo("watch PEAR falls 5% in a week")).toContain("Say what to watch");
});

test("the model can only offer a watch, which starts when a person presses its button", async () => {
  const team = await startWatching({ script: [say("Press this: `watch PEAR falls 5%`")] });
  const question = await team.ask("keep an eye on Pear for a 5% dip");
  const offer = await team.said(question, /Press this/);
  expect(JSON.stringify(team.model.requests[0])).toContain("You cannot watch anything yourself");
  expect(await team.answerTo("watches")).toContain("Nothing is watched");
  await team.click(BOB, offer, "watch PEAR falls 5%");
  expect(await team.answerTo("watches")).toMatch(/PEAR falls 5%.*for Bob/);
});

test("only a person can start a watch", async () => {
  const schedules = { sly: { every: "1h", channel: OPS, owner: DAN, prompt: "tell me when PEAR falls 5%" } };
  const team = await startWatching({ config: { schedules } });
  await until(() =>
    team.slack
      .messages(OPS)
      .flatMap(team.replies)
      .concat(news(team))
      .map(textOf)
      .join()
      .includes("Only a person"),
  );
  expect(team.market.requests).toEqual([]);
});
