import { asText, type Json, type JsonObject } from "../core/json.ts";
import type { Call } from "../core/thread.ts";
import { clip } from "../core/words.ts";
import { provenanceOf } from "./dataset.ts";
import { datasetOf, MOST, resultOf, toExhibit } from "./exhibit.ts";

/** A call whose result holds only the rows, columns and text that its table shows. `cut` says if that is less. */
export function shownPart(call: Call): { call: Call; cut: boolean } | undefined {
  const [dataset, table] = [datasetOf(call), toExhibit(resultOf(call))?.table];
  if (!dataset || !table) return undefined;
  const { hints, notes } = dataset;
  const [down, across] = [table.rows.length, table.columns.length];
  // In a transposed table, the heading holds the first field and the first column holds the labels.
  const fields = dataset.fields.slice(0, hints.transpose ? down + 1 : across);
  let cut = fields.length < dataset.fields.length;
  const start = hints.keep === "last" && !hints.transpose ? dataset.rows.length - down : 0;
  const rows = dataset.rows.slice(start, start + (hints.transpose ? across - 1 : down)).map((row) => {
    const cells = fields.map(({ key }) => {
      const text = asText(row[key]);
      if (text.length <= MOST.cell) return [key, row[key]];
      cut = true;
      return [key, clip(text, MOST.cell)];
    });
    // These say how to read the cells, and where they came from.
    const about = { currency: row.currency, ...(hints.link && { [hints.link]: row[hints.link] }) };
    return { ...about, ...Object.fromEntries(cells) } as JsonObject;
  });
  const provenance = rows.map((_, at) =>
    Object.fromEntries(fields.map(({ key }) => [key, provenanceOf(dataset, start + at, key)])),
  );
  const data = { rows, provenance, notes, display: { ...hints, columns: fields } } as Json as JsonObject;
  return {
    call: { ...call, outcome: { status: "done", text: "", data } },
    cut: cut || rows.length < dataset.rows.length,
  };
}
