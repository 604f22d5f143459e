import type { DataVisualizationBlock } from "@slack/types";
import { clip } from "../../../core/words.ts";
import type { Chart } from "../../../present/index.ts";

const MOST = { series: 12, points: 20, label: 20, title: 50 };

const SCALES = [
  [1e9, "billions"],
  [1e6, "millions"],
] as const;

/** Slack prints values as they come, so large ones are scaled and the axis names the unit. */
function axisOf({ series, style: { format, unit, currency } }: Chart): { scale: number; label: string } {
  const largest = Math.max(...series.flatMap(({ values }) => values.map((value) => Math.abs(value ?? 0))));
  const [scale, name] = SCALES.find(([size]) => largest >= size) ?? [1, undefined];
  return { scale, label: [format === "percent" ? "%" : (currency ?? unit), name].filter(Boolean).join(" ") };
}

/** Slack's own chart, or undefined if that cannot hold it: too many points, a gap, or names that would look alike. */
export function chartBlock(chart: Chart): DataVisualizationBlock | undefined {
  const short = (text: string): string => clip(text, MOST.label).trim() || "–";
  const categories = chart.labels.map(short);
  const names = chart.series.map(({ name }) => short(name));
  const fits =
    categories.length <= MOST.points &&
    names.length <= MOST.series &&
    [categories, names].every((list) => new Set(list).size === list.length) &&
    chart.series.every(({ values }) => !values.includes(null));
  if (!fits) return undefined;

  const { scale, label } = axisOf(chart);
  const series = chart.series.map(({ name, values }) => ({
    name: short(name),
    data: categories.map((category, index) => ({
      label: category,
      value: Number(((values[index] ?? 0) / scale).toPrecision(6)),
    })),
  }));
  const titled = (text: string): string | undefined => clip(text, MOST.title) || undefined;
  return {
    type: "data_visualization",
    title: titled(chart.title) ?? "Chart",
    chart: {
      type: chart.type,
      series,
      axis_config: { categories, x_label: titled(chart.xLabel), y_label: titled(label) },
    },
  };
}
