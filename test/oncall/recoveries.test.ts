import { expect, test } from "vitest";
import { readPost } from "../../src/features/alerts/read-post.ts";
import { replay } from "../../src/features/alerts/replay-posts.ts";
import { textOf, until } from "../support/team.ts";
import { ALERTS, labelsOf, startOnCall } from "./stage.ts";

/** Each entry is a post's text, or `{ text, under, edit, green }`, where `under` and `edit` are indexes. */
async function overAfter(...entries) {
  const posts = entries.map((entry, index) => {
    const { text = entry, under, edit, green = false } = entry;
    const place = { channel: "C1", thread: `${under ?? edit ?? index}`, message: `${edit ?? index}` };
    return { id: `${index}`, at: index + 1, place, edited: edit !== undefined, botId: "B1", text, green };
  });
  const { over } = await replay(posts as any, { channel: "C1", resolved_words: [], fold_for: 1e9 } as any);
  return over.map(({ first }) => first.at - 1);
}

test.each([
  ["Disk full on db-1", { text: "Resolved: Disk full on db-1", under: 0 }],
  ["Disk full on db-1", { text: "Resolved by Bob", under: 0 }],
  ["Disk full on db-1", { text: ":white_check_mark: Disk full on db-1", edit: 0 }],
  ["Disk full on db-1", { text: "Disk full on db-1", green: true }],
  ["Disk full on db-1", "Disk full on db-1 - Resolved"],
  ["Disk full on db-1", "Disk full on db-1 has recovered after 5 minutes"],
  ["Alarm api-5xx changed state to ALARM", "Alarm api-5xx changed state to OK"],
  ["CloudWatch Alarm | Slow\n*Alarm State*\nALARM", "CloudWatch Alarm | Slow\n*Alarm State*\nOK"],
  ["Slow\nState change: OK -> ALARM", "Slow\nState change: ALARM -> OK"],
  ["Slow\nPrevious state: OK\nCurrent state: ALARM", "Slow\nPrevious state: ALARM\nCurrent state: OK"],
  ['ALARM: "Slow" in EU', 'OK: "Slow" in EU'],
  ["[P1] [Triggered on {host:a1}] CPU high", "[P1] [Recovered on {host:a1}] CPU high"],
  ["** PROBLEM Service Alert: web/HTTP is CRITICAL **", "** RECOVERY Service Alert: web/HTTP is OK **"],
  ["Problem: High load on db-1", "Resolved in 5m 3s: High load on db-1"],
  ["Monitor is DOWN: Shop", "Monitor is UP: Shop. It was down for 3 minutes."],
  ["[shop] [🔴 Down] timeout", "[shop] [✅ Up] timeout"],
  ["Incident #0.k3 is ongoing\nSlow search", "Incident #0.k3 stopped\nSlow search"],
  ["Connection failed Service nginx", "Connection succeeded Service nginx"],
  ["shop.example is down", "shop.example is up"],
  ["Incident #12 opened: Slow search", "Incident #12 closed: Slow search"],
  ["Slow search\nSeverity: high | Status: Open", "Slow search\nSeverity: high | Status: Resolved"],
  ["[FIRING:1] Down\n• alertname: Down\n• service: cart", "Resolved: Down on cart"],
])("%j is ended by %j", async (firing, recovery) => {
  expect(await overAfter("Queue is long on mq-2", "Backup failed")).toEqual([]);
  expect(await overAfter(firing, "Queue is long on mq-2", recovery)).toEqual([0]);
});

test.each([
  "Host db could not be resolved",
  "Checkout has not recovered",
  "Connection closed by db-1",
  "Recovered from a panic in checkout",
  "Error rate is up 30%",
  "RECOVERY FAILED on db-1",
  "Search is OK but checkout fails",
  "Slow changed state from OK to ALARM",
  "Slow\nOld state: OK\nNew state: ALARM",
  "Checkout is not OK",
  "Circuit breaker\nBreaker state: closed",
])("%j is an alert", (text) => {
  expect(readPost({ id: "1", place: {}, text } as any, [])[0].status).toBe("firing");
});

test("a recovery ends only the alert that it names", async () => {
  const grafana = (state, name) => `[${state}] Slow\nLabels:\n- alertname = Slow\n- service.name = ${name}`;
  const [cart, payments] = [grafana("FIRING:1", "cart"), grafana("FIRING:1", "payments")];
  expect(await overAfter(cart, payments, grafana("RESOLVED", "payments"))).toEqual([1]);
  expect(await overAfter("Slow\nqueue-name=cart", "Resolved: Slow\nqueue-name=mail")).toEqual([]);
  expect(await overAfter("Checkout is down", "Resolved: Checkout is slow")).toEqual([]);
  expect(await overAfter("Slow on web-1", "Slow on web-2", "Resolved: Slow")).toEqual([]);
  expect(await overAfter("Slow", { text: "✅ Acknowledged by Bob", under: 0 })).toEqual([]);
  expect(await overAfter(`${cart}\n${payments}`, { text: "Resolved: cart", under: 0 })).toHaveLength(1);
});

test("after a recovery, or anything that may be one, the return is looked at again", async () => {
  const team = await startOnCall();
  const text = "Triggered: Disk full on db-1";
  const first = await team.post({ text });
  await team.post({ text: "Acknowledged by Bob", threadTs: first.ts });
  await team.post({ text: "Resolved", threadTs: first.ts }, "B0OTHER");
  expect(team.replies(await team.post({ text }))).toEqual([]);

  await team.post({ text: "Resolved: Disk full on db-1", threadTs: first.ts });
  expect(team.thread(first)).toContain("Alert resolved");
  const second = await team.post({ text });
  await team.post({ text: "Behoben", threadTs: second.ts });
  expect(team.thread(second)).toMatch(/^(?![^]*Alert resolved)[^]*Declare incident/);

  const third = await team.post({ text });
  await team.post({ attachments: [{ title: "Disk full on db-1", color: "#2eb886" }] });
  await team.post({ text: "Re-triggered", threadTs: third.ts });
  expect(team.thread(third)).toMatch(/Declare incident[^]*Alert resolved[^]*Declare incident/);
});

test("after its own outage the bot triages what fires, closes what ended, and lists what came and went", async () => {
  const team = await startOnCall({ bots: 0 });
  const bot = await team.addBot();
  const old = await team.post({ text: "Triggered: Queue is long" });
  await bot.stop();
  const missed = (text, threadTs?) =>
    team.slack.postAsApp({ botId: "B0ALERTS", channel: ALERTS, text, threadTs });
  await missed("Resolved", old.ts);
  const brief = await missed("Triggered: Disk full");
  await missed("Recovered: Disk full");
  const live = await missed(`[FIRING:1] ${labelsOf().alertname} (checkout)`);
  await team.addBot();

  await team.said(live, /33% of requests/);
  await team.said(old, /Alert resolved/);
  const list = await until(() => team.posts()[0]);
  expect(textOf(list)).toMatch(/^\W*1 alert came and went unseen[^]*Disk full/);
  expect(team.replies(brief)).toEqual([]);
});
