import { expect, test } from "vitest";
import utils from "../../../src/servers/utils/index.ts";
import { connectBundled } from "../../support/bundled-client.ts";

test.each([
  [1, "mile", "km", 1.609344],
  [1, " Miles ", "KM", 1.609344],
  [32, "°F", "c", 0],
  [100, "degrees Celsius", "fahrenheit", 212],
  [6, "’", "”", 72],
  [1, "TiB", "bytes", 1099511627776],
  [1, "GB", "Mb", 8000],
  [90, "mins", "hrs", 1.5],
  [2, "years", "months", 24],
  [1200, "GB/year", "GB per month", 100],
  [1, "ha", "m^2", 10000],
  [36, "km/h", "meters per second", 10],
  [60, "MPH", "kph", 96.56064],
  [100, "Mbps", "MBps", 12.5],
  [1, "C/min", "F/h", 108],
])("%d %s in %s is %d", async (value, from, to, expected) => {
  const { data } = await connectBundled(utils);
  expect((await data("convert_units", { value, from, to })).value).toBe(expected);
});

test.each([
  ["kg", "km", "kg (mass) to km (length)"],
  ["kilomter", "m", 'nearest is "kilometer"'],
  ["USD", "EUR", "Currencies are not supported"],
  ["gb", "mb", "Write the units in full"],
  ["km/h", "km", "only to another rate"],
])("refuses %s to %s", async (from, to, cause) => {
  const { error } = await connectBundled(utils);
  expect(await error("convert_units", { value: 1, from, to })).toContain(cause);
});
