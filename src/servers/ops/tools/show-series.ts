import { isoTime, knownPoints, type Series } from "../series.ts";

const SAMPLES = 12;

type Named = { name: string; points: Series["points"] };

const show = (value: number | null | undefined): string =>
  typeof value === "number"
    ? String(Number.isInteger(value) ? value : Number(value.toPrecision(6)))
    : "no data";

const at = (time = 0): string => isoTime(time).replace(".000", "");

export const describeSeries = ({ name, points }: Named): string => `${name}: ${describePoints(points)}`;

/** A row for each point, with the display hints that chart them. */
export function charted(title: string, all: Named[], { format = "number", overTime = true } = {}) {
  return {
    rows: all.flatMap(({ name, points }) =>
      points.map(({ time, value }) => ({ series: name, time: isoTime(time), value })),
    ),
    display: {
      title,
      subject: ["series"],
      period: ["time"],
      columns: [{ key: "series" }, { key: "time" }, { key: "value", format }],
      chart: overTime
        ? { type: "line", x: "time", y: ["value"], series: "series" }
        : { type: "bar", x: "series", y: ["value"] },
    },
  };
}

/** A series in words, for a model: its extremes, its largest step, and enough points to show its shape. */
function describePoints(points: Series["points"]): string {
  const known = knownPoints(points);
  const last = points.at(-1);
  if (!last || points.length === 1 || known.length === 0) return show(last?.value);
  const values = known.map(({ value }) => value);
  const highest = Math.max(...values);
  const extremes =
    `first ${show(points[0]?.value)}, min ${show(Math.min(...values))}, ` +
    `max ${show(highest)} at ${at(known[values.indexOf(highest)]?.time)}, last ${show(last.value)} at ${at(last.time)}`;
  const steps = values.map((value, index) => Math.abs(value - (values[index - 1] ?? value)));
  const largest = steps.indexOf(Math.max(...steps));
  if (largest === 0 || points.length <= 2) return extremes;

  const stride = Math.ceil(points.length / SAMPLES);
  const samples = points.filter((_, index) => (points.length - 1 - index) % stride === 0);
  return (
    `${extremes}; largest step ${show(values[largest - 1])} to ${show(values[largest])} at ${at(known[largest]?.time)}; ` +
    `evenly from ${at(samples[0]?.time)}: ${samples.map(({ value }) => show(value)).join(", ")}`
  );
}
