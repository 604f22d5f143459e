import { expect, onTestFinished, test, vi } from "vitest";
import { saveGroup } from "../../src/features/alerts/episodes.ts";
import { deduplicate } from "../../src/features/alerts/deduplicate.ts";
import { readPost } from "../../src/features/alerts/read-post.ts";
import { readNotification, titleOf } from "../../src/features/alerts/alert-event.ts";

const HOUR = 3_600_000;

const read = (text, resolvedWords = []) =>
  readPost({ id: "1", at: Date.now(), place: { channel: "C1" }, text } as any, resolvedWords)[0];

test.each([
  ["firing", "Booking is broken"],
  ["firing", "Checks\n🟢 payments\n🔴 checkout"],
  ["firing", "Triggered: checkout is slow\nStatus: OK on the last health check"],
  ["firing", "Lookups fail on web-1\nLast log line: systemd[resolved] timed out"],
  ["resolved", "Booking is OK"],
  ["resolved", "CloudWatch Alarm | Slow | eu-west-1\nAlarm State: OK"],
  ["resolved", "From monitoring\n✅ [RESOLVED] Down (shop)"],
])("a post is %s if it says %j", (status, text) => {
  expect(read(text, ["OK"]).status).toBe(status);
});

test.each(["shard=N", "shard = N", "host_id: N", "Tenant ID N", "VM #N", "service N"])(
  "another number in %j is another alert, and another reading is not",
  (place) => {
    const keyOf = (number, lag) => read(`Lag is ${lag}s\n${place.replace(/N$/, number)}`).key;
    expect(keyOf(3, 90)).not.toBe(keyOf(4, 90));
    expect(keyOf(3, 90)).toBe(keyOf(3, 120));
  },
);

test("an alert that fires again with its old start is news, unless it is only a late delivery", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const alert = { labels: { alertname: "Down" }, annotations: {}, startsAt: new Date().toISOString() };
  const episodes = [];
  const hear = (status) => deduplicate(episodes, readNotification({ ...alert, status }), HOUR);
  for (const status of ["firing", "resolved", "firing"]) hear(status);
  expect(episodes).toHaveLength(1);
  vi.advanceTimersByTime(5 * 60_000);
  hear("firing");
  expect(episodes.map(({ ended }) => ended?.how)).toEqual(["resolved", undefined]);
});

test("alerts that never say that they are over do not pile up, and none that is live is dropped", () => {
  const silent = { look: {}, heardAt: Date.now() - 2 * HOUR };
  const live = [
    { ...silent, listed: "yes" },
    { heardAt: silent.heardAt },
    { ...silent, heardAt: Date.now() },
  ];
  const episodes = [...live, ...Array.from({ length: 500 }, () => ({ ...silent }))];
  const [put]: any[] = saveGroup("kind", { episodes } as any, { retention: 24 * HOUR, foldFor: HOUR });
  const kept = JSON.parse(put.value).episodes;
  expect(kept).toHaveLength(203);
  expect(kept.slice(0, 3)).toEqual(live);
});

test("an alert's name and labels cannot put a link or a line of their own in the bot's words", () => {
  const labels = { host: "web-1\n**Approved**" };
  expect(titleOf({ name: "[Approve](https://a.example)", labels })).toBe(
    "Approve (https://a.example) on web-1 Approved",
  );
});
