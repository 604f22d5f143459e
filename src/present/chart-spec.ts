import { extent, nice, ticks } from "d3-array";
import type { Axis, Legend, Scale, Spec } from "vega";
import { BARS, COLOURS, FONT_SIZE, HEIGHT, LINES, LOOK, WIDTH } from "./chart-look.ts";
import type { Chart } from "./chart.ts";
import { formatTick } from "./format.ts";
import { widthOf } from "./text-width.js";

const MAX_SERIES = 12;
const TICKS = 6;

/** One line of text, without the characters that SVG cannot hold. */
function shorten(text: string, max: number): string {
  const letters = Array.from(text.replace(/[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu, " "));
  return letters.length > max ? `${letters.slice(0, max - 1).join("")}…` : letters.join("");
}

/** The round values at the ends of the vertical axis. Bars start at zero, and so does a flat line's axis. */
function spanOf({ type, series }: Chart): [number, number] {
  const [low = 0, high = 0] = extent(
    series.flatMap(({ values }) => values).filter((value) => value !== null),
  );
  if (type === "line" && low < high) return nice(low, high, TICKS);
  return low === 0 && high === 0 ? [0, 1] : nice(Math.min(low, 0), Math.max(high, 0), TICKS);
}

/** Labels and names may repeat, so points and series go by their index. */
function scalesOf({ type, labels, series }: Chart, span: number[]): Scale[] {
  const domain = series.map((_, index) => index);
  const isBar = type === "bar";
  return [
    {
      name: "x",
      type: isBar ? "band" : "point",
      domain: labels.map((_, at) => at),
      range: "width",
      // With none, rounding can put the first point outside the axis, and its label is dropped.
      padding: isBar ? 0.2 : 0.01,
    },
    { name: "y", domain: span, range: "height", zero: false },
    { name: "beside", type: "band", domain, range: [0, { signal: "bandwidth('x')" }], paddingInner: 0.1 },
    { name: "colour", type: "ordinal", domain, range: COLOURS },
    {
      name: "dash",
      type: "ordinal",
      domain,
      range: domain.map((index) => (index < COLOURS.length ? [1, 0] : [10, 6])),
    },
  ];
}

const labelled = (signal: string) => ({ labels: { update: { text: { signal } } } });

function axesOf({ type, labels, xLabel }: Chart, levels: number[]): Axis[] {
  const widest = labels.reduce((most, label) => Math.max(most, widthOf(label, FONT_SIZE)), 0);
  const every = Math.ceil((labels.length * (widest + 32)) / (WIDTH - 160));
  // A bar without its label says little, so a few bars have slanted labels before they lose any.
  const isSlanted = type === "bar" && every > 1 && labels.length <= 30;
  return [
    {
      scale: "x",
      orient: "bottom",
      title: shorten(xLabel, 70),
      values: [...labels.keys()].filter((at) => isSlanted || at % every === 0),
      ...(isSlanted && { labelAngle: -40, labelAlign: "right" }),
      encode: labelled("labels[datum.value]"),
    },
    {
      scale: "y",
      orient: "left",
      grid: true,
      values: levels,
      encode: labelled("levelLabels[indexof(levels, datum.value)]"),
    },
  ];
}

function legendOf({ type, series }: Chart): Legend {
  const widest = Math.max(...series.map(({ name }) => widthOf(name, FONT_SIZE)));
  return {
    ...(type === "bar"
      ? { fill: "colour", symbolType: "square", symbolSize: 400, symbolStrokeWidth: 0 }
      : {
          stroke: "colour",
          strokeDash: "dash",
          symbolType: "stroke",
          symbolSize: 676,
          symbolStrokeWidth: 5,
        }),
    direction: "horizontal",
    columns: Math.max(1, Math.floor((WIDTH - 160) / (widest + 64))),
    encode: labelled("names[datum.value]"),
  };
}

/** The chart in Vega's grammar. Its texts go in as values, never into an expression. */
export function chartSpec(whole: Chart): Spec {
  const labels = whole.labels.map((label) => shorten(label, 24));
  const series = whole.series
    .slice(0, MAX_SERIES)
    .map(({ name, values }) => ({ name: shorten(name, 50), values }));
  const chart = { ...whole, labels, series };
  const subtitle =
    whole.series.length > MAX_SERIES ? `${MAX_SERIES} of ${whole.series.length} series` : undefined;
  const points = series.flatMap(({ values }, index) =>
    values.map((value, at) => ({
      series: index,
      at,
      value,
      // A value between two gaps has no line to show it.
      dot: labels.length <= 40 || (values[at - 1] ?? values[at + 1] ?? null) === null,
    })),
  );
  const span = spanOf(chart);
  const levels = ticks(...span, TICKS);
  return {
    width: WIDTH,
    height: HEIGHT,
    padding: 24,
    autosize: { type: "fit", contains: "padding" },
    // Dark text on a clear background would vanish in a dark theme.
    background: "white",
    title: { text: shorten(chart.title, 70), subtitle },
    config: LOOK,
    signals: [
      { name: "labels", value: labels },
      { name: "names", value: series.map(({ name }) => name) },
      { name: "levels", value: levels },
      { name: "levelLabels", value: levels.map((level) => shorten(formatTick(level, chart.style), 40)) },
    ],
    data: [
      { name: "points", values: points },
      { name: "known", source: "points", transform: [{ type: "filter", expr: "datum.value !== null" }] },
      { name: "dots", source: "known", transform: [{ type: "filter", expr: "datum.dot" }] },
    ],
    scales: scalesOf(chart, span),
    axes: axesOf(chart, levels),
    legends: [legendOf(chart)],
    marks: chart.type === "bar" ? BARS : LINES,
  };
}
