import { createRequire } from "node:module";
import type { ChartConfiguration, ChartItem } from "chart.js";
import type { Chart } from "./chart.ts";
import { formatTick } from "./format.ts";

const WIDTH = 1400;
const HEIGHT = 760;
const FONT = "Countersign Charts";
const MAX_SERIES = 12;
/** Okabe and Ito's colours, which people with colour blindness can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/** Loaded on first use, since the canvas is a large native module that most runs never need. */
async function load() {
  const [{ createCanvas, GlobalFonts }, { Chart: Painter }] = await Promise.all([
    import("@napi-rs/canvas"),
    import("chart.js/auto"),
  ]);
  // The font comes from a package, because a slim container has none of its own.
  const require = createRequire(import.meta.url);
  GlobalFonts.registerFromPath(require.resolve("dejavu-fonts-ttf/ttf/DejaVuSans.ttf"), FONT);
  Painter.defaults.font = { ...Painter.defaults.font, family: `"${FONT}", sans-serif`, size: 20 };
  Painter.defaults.color = "#1d1c1d";
  return { createCanvas, Painter };
}
let libraries: ReturnType<typeof load> | undefined;

const shorten = (text: string, max: number): string =>
  text.length > max ? `${text.slice(0, max - 1)}…` : text;

function configure({
  type,
  title,
  xLabel,
  labels,
  series,
  style,
}: Chart): ChartConfiguration<"line" | "bar"> {
  const datasets = series.slice(0, MAX_SERIES).map(({ name, values }, index) => ({
    label: shorten(name, 50),
    data: values,
    borderColor: COLOURS[index % COLOURS.length],
    backgroundColor: COLOURS[index % COLOURS.length],
    borderDash: index < COLOURS.length ? [] : [10, 6],
    borderWidth: type === "line" ? 3 : 0,
    // A value between two gaps has no line to show it.
    pointRadius: values.map((_, at) =>
      labels.length <= 40 || ((values[at - 1] ?? null) === null && (values[at + 1] ?? null) === null) ? 4 : 0,
    ),
  }));
  const omitted = series.length > MAX_SERIES ? ` (${MAX_SERIES} of ${series.length} series)` : "";
  return {
    type,
    data: { labels: labels.map((label) => shorten(label, 24)), datasets },
    options: {
      responsive: false,
      animation: false,
      layout: { padding: 24 },
      plugins: {
        title: { display: true, text: shorten(title, 70) + omitted, font: { size: 26, weight: "normal" } },
        legend: { position: "bottom", labels: { boxWidth: 20, padding: 20 } },
      },
      scales: {
        x: {
          title: { display: true, text: xLabel },
          grid: { display: false },
          ticks: { maxRotation: 0, autoSkipPadding: 40 },
        },
        y: { ticks: { maxTicksLimit: 8, callback: (value) => formatTick(Number(value), style) } },
      },
    },
  };
}

/** Draws a chart of any length, with its first twelve series. */
export async function renderChart(chart: Chart): Promise<Buffer> {
  const { createCanvas, Painter } = await (libraries ??= load());
  const canvas = createCanvas(WIDTH, HEIGHT);
  const painter = new Painter(canvas as unknown as ChartItem, configure(chart));
  try {
    // Dark text on a clear background would vanish in a dark theme.
    const context = canvas.getContext("2d");
    context.globalCompositeOperation = "destination-over";
    context.fillStyle = "white";
    context.fillRect(0, 0, WIDTH, HEIGHT);
    return await canvas.encode("png");
  } finally {
    painter.destroy();
  }
}
