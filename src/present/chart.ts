import { Decimal } from "decimal.js";
import { z } from "zod";
import type { JsonObject } from "../core/json.ts";
import { getOrInsert } from "../core/maps.ts";
import { currencyOf, fieldOf, numberOf, readDataset, textsOf, type ToolResult } from "./dataset.ts";
import { whenOf } from "./figures/periods.ts";
import { NumberStyle } from "./format.ts";

export const Chart = z.object({
  type: z.enum(["line", "bar"]),
  title: z.string(),
  xLabel: z.string(),
  labels: z.array(z.string()),
  /** Each has one value for each label, with null for a gap. Fractions have become percentages. */
  series: z.array(z.object({ name: z.string(), values: z.array(z.number().nullable()) })),
  style: NumberStyle,
});
export type Chart = z.infer<typeof Chart>;

const FISCAL_PERIOD = /^(?:TTM )?(?:Q[1-4] )?FY\d{4}\b/;
const ZONED_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** The points in order, each with a label no longer than it needs to be. */
function axis(points: string[]): { points: string[]; labels: string[]; suffix: string } {
  if (!points.every((point) => ZONED_TIME.test(point) && !Number.isNaN(Date.parse(point)))) {
    const end = (point: string): number => whenOf([point]).order ?? 0;
    const ordered = points.every((point) => FISCAL_PERIOD.test(point))
      ? points.toSorted((a, b) => end(a) - end(b))
      : points.every((point) => /^\d{4}\b/.test(point))
        ? points.toSorted()
        : points;
    return { points: ordered, labels: ordered, suffix: "" };
  }
  const ordered = points.toSorted((a, b) => Date.parse(a) - Date.parse(b));
  const times = ordered.map((point) => new Date(point).toISOString().replace("T", " "));
  const day = times[0]?.slice(0, 10) ?? "";
  const oneDay = times.every((time) => time.startsWith(day));
  const end = [10, 16].find(
    (length) => new Set(times.map((time) => time.slice(0, length))).size === times.length,
  );
  const labels = times.map((time) => (oneDay ? time.slice(11, end ? 16 : 19) : time.slice(0, end ?? 19)));
  return { points: ordered, labels, suffix: oneDay ? ` (${day}, UTC)` : " (UTC)" };
}

/** The chart that a result's hints ask for, or undefined if there is none or it would have one point. */
export function toChart(result: ToolResult): Chart | undefined {
  const dataset = readDataset(result);
  const hint = dataset?.hints.chart;
  if (!dataset || !hint) return undefined;
  const fields = hint.y.map((key) => fieldOf(dataset, key));
  const groupOf = (row: JsonObject): string[] => textsOf(row, hint.series ? [hint.series] : []);
  const drawn = new Map<string, Map<string, number>>();
  const xs = new Set<string>();
  for (const row of dataset.rows) {
    const [x] = textsOf(row, [hint.x]);
    if (x === undefined) continue;
    xs.add(x);
    const group = groupOf(row);
    for (const { key, label, format } of fields) {
      const value = numberOf(row[key]);
      if (value === undefined) continue;
      const name = [...group, ...(fields.length > 1 || group.length === 0 ? [label] : [])].join(": ");
      const values = getOrInsert(drawn, name, () => new Map());
      values.set(x, format === "fraction" ? Decimal.mul(value, 100).toNumber() : value);
    }
  }
  // One point for each series, as when companies are compared in their latest year, is a bar for each.
  const isSnapshot =
    hint.series !== undefined &&
    fields.length === 1 &&
    drawn.size > 1 &&
    [...drawn.values()].every(({ size }) => size === 1);
  if (drawn.size === 0 || (xs.size < 2 && !isSnapshot)) return undefined;

  const { format, unit } = fields[0] ?? {};
  const currencies = [...new Set(dataset.rows.map(currencyOf))];
  const isMoney = format === "money" || format === "price";
  // Amounts in different currencies cannot share an axis.
  if (isMoney && currencies.length > 1) return undefined;
  const { points, labels, suffix } = axis([...xs]);
  const measure = fields.map(({ label }) => label).join(", ");
  const groups = new Set(dataset.rows.flatMap(groupOf));
  const absent = fields.length === 1 ? [...groups].filter((name) => !drawn.has(name)) : [];
  const title = hint.title ?? dataset.hints.title ?? measure;
  const bars = [...drawn].flatMap(([name, values]) =>
    [...values].map(([x, value]) => ({ label: `${name} ${x}`, value })),
  );
  return {
    type: isSnapshot ? "bar" : hint.type,
    title: absent.length > 0 ? `${title} (none for ${absent.join(", ")})` : title,
    xLabel: fieldOf(dataset, hint.x).label + suffix,
    labels: isSnapshot ? bars.map(({ label }) => label) : labels,
    series: isSnapshot
      ? [{ name: measure, values: bars.map(({ value }) => value) }]
      : [...drawn].map(([name, values]) => ({
          name,
          values: points.map((point) => values.get(point) ?? null),
        })),
    style: {
      format: format === "fraction" ? "percent" : format,
      unit,
      currency: isMoney ? currencies[0] : undefined,
    },
  };
}
