import { convert } from "convert";
import { z } from "zod";
import { defineTool } from "../define-tool.ts";
import { findPair } from "./find-unit.ts";

const RATES = new Map([
  ["mph", "mi/h"],
  ["kph", "km/h"],
  ["kmh", "km/h"],
  ["knot", "nmi/h"],
  ["knots", "nmi/h"],
  ["mpg", "mi/gal"],
  ["bps", "b/s"],
  ["kbps", "kb/s"],
  ["mbps", "Mb/s"],
  ["gbps", "Gb/s"],
]);

/** The library's month has 30 days and its year 365, which would make a year more than twelve months. */
const MONTHS = new Map(
  Object.entries({ month: 1, year: 12, decade: 120, century: 1200, millennium: 12_000 }),
);

/** With the full names of the units, as they were understood. */
type Converted = { value: number; from: string; to: string };

const unit = z.string().trim().min(1).max(60);

export const convertUnits = defineTool({
  name: "convert_units",
  description:
    "Converts length, area, volume, mass, temperature, time, data, energy, power, pressure and more, " +
    "and rates such as km/h or MB/s. Gallons, pints and cups are US unless called imperial. No currencies.",
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: {
    value: z.number(),
    from: unit.describe("A name or symbol, such as miles, °F or GiB"),
    to: unit,
  },
  run({ value, from, to }) {
    const converted = convertQuantity(value, splitRate(from), splitRate(to));
    if (!Number.isFinite(converted.value)) throw new Error("The result is too large to represent.");
    // Twelve digits hide the noise of binary fractions, but whole numbers (bytes) have none.
    const result = Number.isSafeInteger(converted.value)
      ? converted.value
      : Number(converted.value.toPrecision(12));
    return {
      text: `${value} ${from} = ${result} ${to} (${converted.from} to ${converted.to})`,
      data: { ...converted, value: result },
    };
  },
});

function splitRate(text: string): string[] {
  // A capital B is bytes: MBps is eight times Mbps.
  const spelt = /^[kmg]?Bps$/i.test(text) && text.endsWith("Bps") ? text.replace("ps", "/s") : text;
  return (RATES.get(spelt.toLowerCase()) ?? spelt).split(/\/| per /i);
}

function convertQuantity(value: number, from: string[], to: string[]): Converted {
  const [[fromTop = "", fromBottom], [toTop = "", toBottom]] = [from, to];
  if (from.length > 2 || to.length > 2) throw new Error("A rate can have only one divisor, as in km/h.");
  if (fromBottom === undefined && toBottom === undefined) return convertPlain(value, fromTop, toTop);
  if (fromBottom === undefined || toBottom === undefined) {
    throw new Error("A rate converts only to another rate, as in km/h to m/s.");
  }
  const [top, bottom] = [scale(fromTop, toTop), scale(fromBottom, toBottom)];
  return {
    value: (value * top.value) / bottom.value,
    from: `${top.from} per ${bottom.from}`,
    to: `${top.to} per ${bottom.to}`,
  };
}

/** The size of one step, which for temperatures leaves out the offset between their zeros. */
function scale(from: string, to: string): Converted {
  const one = convertPlain(1, from, to);
  return { ...one, value: one.value - convertPlain(0, from, to).value };
}

function convertPlain(value: number, from: string, to: string): Converted {
  const [source, target] = findPair(from, to);
  const [months, targetMonths] = [MONTHS.get(source.name), MONTHS.get(target.name)];
  const converted: number =
    months && targetMonths ? (value * months) / targetMonths : convert(value, source.id).to(target.id);
  // Subtracting the offset leaves noise where there should be zero, as in 32 °F.
  const tidy = source.measure === "temperature" ? Number(converted.toFixed(11)) : converted;
  return { value: tidy, from: source.name, to: target.name };
}
