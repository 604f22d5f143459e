import { z } from "zod";

/** A hint that is invalid is dropped alone, so that the table is still shown. */
const hint = <Shape extends z.ZodType>(shape: Shape) => shape.optional().catch(undefined);
const names = z.array(z.string());

/** Formats that name the unit of the exact value. It is shown in whichever unit suits its size. */
export const MEASURES = ["milliseconds", "seconds", "minutes", "hours", "days", "bytes"] as const;

export const ColumnFormat = z.enum(["money", "price", "fraction", "percent", "number", "text", ...MEASURES]);

const column = z.object({
  key: z.string(),
  label: hint(z.string()),
  format: hint(ColumnFormat),
  unit: hint(z.string()),
  aliases: hint(names),
});

/** The convention that docs/results.md describes. */
export const displayHints = z
  .object({
    title: hint(z.string()),
    columns: hint(z.array(column).min(1)),
    subject: hint(names),
    period: hint(names),
    link: hint(z.string()),
    transpose: hint(z.boolean()),
    keep: hint(z.enum(["first", "last"])),
    chart: hint(
      z.object({
        type: z.enum(["line", "bar"]).catch("line"),
        x: z.string(),
        y: names.min(1),
        series: hint(z.string()),
        title: hint(z.string()),
      }),
    ),
  })
  .catch({});

export type DisplayHints = z.infer<typeof displayHints>;
export type Field = z.infer<typeof column> & { label: string };
