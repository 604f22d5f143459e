import { expect, onTestFinished, test, vi } from "vitest";
import utils from "../../../src/servers/utils/index.ts";
import { connectBundled } from "../../support/bundled-client.ts";

test("the configured zone is the declared default, and decides what today is", async () => {
  vi.setSystemTime("2027-03-01T20:00:00Z");
  onTestFinished(() => void vi.useRealTimers());
  const { data, tools } = await connectBundled(utils, { timezone: "Asia/Tokyo" });

  expect(await data("current_time")).toMatchObject({ time: "2027-03-02T05:00:00+09:00", weekday: "Tuesday" });
  expect((await data("convert_time", { time: "Tomorrow at 3 PM", to: "utc" })).time).toBe(
    "2027-03-03T06:00:00+00:00",
  );
  const tool = (await tools()).find(({ name }) => name === "current_time");
  expect(tool?.inputSchema.properties?.timezone).toMatchObject({ default: "Asia/Tokyo" });
});

test.each([
  ["2027-07-01 3pm", "new york", "europe/london", "2027-07-01T20:00:00+01:00"],
  ["2027-03-20 15:00", "EST", "London", "2027-03-20T19:00:00+00:00"],
  ["2027-01-01T12:00:00Z", "Tokyo", "Kolkata", "2027-01-01T17:30:00+05:30"],
  ["2027-01-01 12am", "UTC+2", "GMT-3:30", "2026-12-31T18:30:00-03:30"],
  ["1798761600", "UTC", "UTC", "2027-01-01T00:00:00+00:00"],
])("%s in %s, seen from %s", async (time, from, to, expected) => {
  const { data } = await connectBundled(utils);
  expect((await data("convert_time", { time, from, to })).time).toBe(expected);
});

test.each([
  ["2027-03-14 02:30", "America/New_York", "does not exist"],
  ["2027-11-07 01:30", "America/New_York", "2027-11-07T01:30:00-04:00 or 2027-11-07T01:30:00-05:00"],
  ["2027-02-30", "UTC", "Cannot read"],
  ["03/04/2027", "UTC", "Write it like"],
  ["25:00", "UTC", "Cannot read"],
  ["noon", "IST", "ambiguous"],
  ["noon", "Mars/Olympus", "Europe/London"],
])("refuses %s in %s", async (time, from, cause) => {
  const { error } = await connectBundled(utils);
  expect(await error("convert_time", { time, from })).toContain(cause);
});

test("a day across a clock change is 23 hours", async () => {
  const { data } = await connectBundled(utils, { timezone: "New York" });
  const start = "2027-03-13 12:00";
  expect((await data("add_time", { time: start, days: 1 })).time).toBe("2027-03-14T12:00:00-04:00");
  expect((await data("add_time", { time: start, hours: 24 })).time).toBe("2027-03-14T13:00:00-04:00");
  expect(await data("time_between", { start, end: "2027-03-14 12:00" })).toMatchObject({
    days: 1,
    total_seconds: 23 * 3600,
  });
});

test("a month after 31 January is the end of February, and signs can mix", async () => {
  const { data } = await connectBundled(utils);
  expect((await data("add_time", { time: "2027-01-31", days: -1, months: 1 })).time).toMatch(/^2027-02-27/);
});
