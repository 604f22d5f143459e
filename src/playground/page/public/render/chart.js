import { h, svg } from "../dom.js";

/** @import { Block } from "../../../block-kit/blocks.ts" */
/** @import { Attributes } from "../dom.js" */

/**
 * @typedef {Extract<Block, { type: "data_visualization" }>} ChartBlock
 * @typedef {Extract<ChartBlock["chart"], { type: "pie" }>} Pie
 * @typedef {Exclude<ChartBlock["chart"], Pie>} Plot
 */

const [WIDTH, HEIGHT] = [440, 200];
const PLOT = { left: 44, right: WIDTH - 8, top: 10, bottom: HEIGHT - 24 };
const CHARACTER_WIDTH = 6.5;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
/** @param {number} index */
const colour = (index) => `series-${index % 12}`;
/** @param {(string | number)[]} words */
const tooltip = (...words) => svg("title", {}, words.join(" · "));

/**
 * Axis ticks: round numbers whose range includes all the values and zero.
 * @param {number[]} values
 */
function ticksFor(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low || 1) / 4;
  const step =
    [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough) ??
    rough;
  const first = Math.floor(low / step);
  return Array.from(
    { length: Math.max(2, Math.ceil(high / step) - first + 1) },
    (_, index) => (first + index) * step,
  );
}

/** @param {Plot} chart */
function plot({ type, series, axis_config: { categories } }) {
  const ticks = ticksFor(series.flatMap(({ data }) => data.map(({ value }) => value)));
  const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
  const slot = (PLOT.right - PLOT.left) / categories.length;
  /** @param {number} index */
  const x = (index) => PLOT.left + slot * (index + 0.5);
  /** @param {number} value */
  const y = (value) => PLOT.bottom - ((value - low) / (high - low)) * (PLOT.bottom - PLOT.top);
  const labelEvery = Math.ceil(
    (Math.max(...categories.map(({ length }) => length + 1)) * CHARACTER_WIDTH) / slot,
  );
  const width = (slot * 0.7) / series.length;

  /**
   * @param {Plot["series"][number]} series
   * @param {number} order
   */
  function marks({ name, data }, order) {
    const points = categories.flatMap((label) => data.filter((point) => point.label === label));
    /**
     * @param {"rect" | "circle"} tag
     * @param {(value: number, index: number) => Attributes} place
     */
    const each = (tag, place) =>
      points.map(({ label, value }, index) => svg(tag, place(value, index), tooltip(name, label, value)));
    if (type === "bar")
      return each("rect", (value, index) => ({
        x: x(index) - slot * 0.35 + order * width,
        y: Math.min(y(value), y(0)),
        width: width * 0.9,
        height: Math.abs(y(value) - y(0)),
        rx: 2,
      }));
    const line = points.map(({ value }, index) => `${x(index)},${y(value)}`).join(" ");
    return [
      type === "area" &&
        svg("polygon", { points: `${x(0)},${y(0)} ${line} ${x(points.length - 1)},${y(0)}` }),
      svg("polyline", { points: line }),
      each("circle", (value, index) => ({ cx: x(index), cy: y(value), r: 3 })),
    ];
  }

  return [
    ticks.map((tick) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, compact.format(tick)),
    ]),
    categories.map(
      (label, index) =>
        index % labelEvery === 0 &&
        svg("text", { x: x(index), y: HEIGHT - 6, "text-anchor": "middle" }, label),
    ),
    series.map((one, order) => svg("g", { class: colour(order) }, marks(one, order))),
  ];
}

/** @param {Pie} chart */
function pie({ segments }) {
  const pathLength = segments.reduce((sum, { value }) => sum + value, 0);
  const ring = {
    cx: WIDTH / 2,
    cy: HEIGHT / 2,
    r: 72,
    pathLength,
    transform: `rotate(-90 ${WIDTH / 2} ${HEIGHT / 2})`,
  };
  let start = 0;
  return segments.map(({ label, value }, index) => {
    const arc = { "stroke-dasharray": `${value} ${pathLength}`, "stroke-dashoffset": -start };
    start += value;
    return svg("circle", { ...ring, ...arc, class: `slice ${colour(index)}` }, tooltip(label, value));
  });
}

/** @param {ChartBlock} block */
export function renderChart({ title, chart }) {
  const names =
    chart.type === "pie" ? chart.segments.map(({ label }) => label) : chart.series.map(({ name }) => name);
  const axes =
    chart.type === "pie"
      ? ""
      : [chart.axis_config.y_label, chart.axis_config.x_label].filter(Boolean).join(" by ");
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("strong", {}, title), h("small", {}, axes)),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
      chart.type === "pie" ? pie(chart) : plot(chart),
    ),
    h(
      "ul",
      {},
      names.map((name, index) => h("li", { class: colour(index) }, h("span", {}, name))),
    ),
  );
}
