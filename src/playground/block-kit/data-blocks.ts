import { z } from "zod";
import { allDifferent, blockOf, chars, oneTo, typed } from "./composition.ts";
import { richText } from "./rich-text.ts";

const cell = z.discriminatedUnion("type", [
  richText,
  typed("raw_text", { text: z.string().min(1) }),
  typed("raw_number", { value: z.number(), text: z.string().min(1) }),
]);

const rows = oneTo(100, oneTo(20, cell));

const column = z.strictObject({
  align: z.enum(["left", "center", "right"]).optional(),
  is_wrapped: z.boolean().optional(),
});

export const table = blockOf("table", {
  rows,
  column_settings: z.array(column.nullable()).max(20).optional(),
});

export const dataTable = blockOf("data_table", {
  rows,
  caption: z.string().min(1),
  page_size: z.int().min(1).max(100).optional(),
  row_header_column_index: z.int().min(0).optional(),
});

const point = z.strictObject({ label: chars(20), value: z.number() });

const pie = typed("pie", { segments: oneTo(12, point.extend({ value: z.number().positive() })) });

const plot = z
  .strictObject({
    type: z.literal(["line", "bar", "area"]),
    series: oneTo(12, z.strictObject({ name: chars(20), data: oneTo(20, point) })),
    axis_config: z.strictObject({
      categories: oneTo(20, chars(20)).refine(allDifferent, "categories must differ"),
      x_label: chars(50).optional(),
      y_label: chars(50).optional(),
    }),
  })
  .refine(({ series }) => allDifferent(series.map(({ name }) => name)), "series names must differ")
  .refine(
    ({ series, axis_config: { categories } }) =>
      series.every(
        ({ data }) =>
          data.length === categories.length &&
          categories.every((name) => data.some(({ label }) => label === name)),
      ),
    "each series needs exactly one point for every category",
  );

export const dataVisualization = blockOf("data_visualization", {
  title: chars(50),
  chart: z.discriminatedUnion("type", [pie, plot]),
});
