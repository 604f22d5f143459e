import { z } from "zod";
import { allDifferent, chars, id } from "./composition.ts";
import { richText } from "./rich-text.ts";

const cell = z.discriminatedUnion("type", [
  richText,
  z.strictObject({ type: z.literal("raw_text"), text: z.string().min(1) }),
  z.strictObject({ type: z.literal("raw_number"), value: z.number(), text: z.string().min(1) }),
]);

const rows = z.array(z.array(cell).min(1).max(20)).min(1).max(100);

export const table = z.strictObject({
  type: z.literal("table"),
  block_id: id,
  rows,
  column_settings: z
    .array(
      z
        .strictObject({
          align: z.enum(["left", "center", "right"]).optional(),
          is_wrapped: z.boolean().optional(),
        })
        .nullable(),
    )
    .max(20)
    .optional(),
});

export const dataTable = z.strictObject({
  type: z.literal("data_table"),
  block_id: id,
  rows,
  caption: z.string().min(1),
  page_size: z.int().min(1).max(100).optional(),
  row_header_column_index: z.int().min(0).optional(),
});

const point = z.strictObject({ label: chars(20), value: z.number() });

const pie = z.strictObject({
  type: z.literal("pie"),
  segments: z
    .array(point.extend({ value: z.number().positive() }))
    .min(1)
    .max(12),
});

const plot = z
  .strictObject({
    type: z.literal(["line", "bar", "area"]),
    series: z
      .array(z.strictObject({ name: chars(20), data: z.array(point).min(1).max(20) }))
      .min(1)
      .max(12),
    axis_config: z.strictObject({
      categories: z.array(chars(20)).min(1).max(20).refine(allDifferent, "categories must differ"),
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

export const dataVisualization = z.strictObject({
  type: z.literal("data_visualization"),
  block_id: id,
  title: chars(50),
  chart: z.discriminatedUnion("type", [pie, plot]),
});
