import { filingUrl } from "../edgar/links.ts";
import type { Fact } from "../statements/facts.ts";
import { isFigure, type Reading } from "../statements/figure.ts";
import type { Column, Row } from "./report.ts";

const MAX_NOTES = 30;

function cite({ concept, unit, form, filed, accn }: Fact, cik: number): Record<string, unknown> {
  return { concept, unit, form, filed, accession_number: accn, url: filingUrl(cik, accn) };
}

/** Where a figure came from, or why there is none. A derived figure cites its first input, then all. */
export function provenanceOf(reading: Reading, { cik, fields }: Row): Record<string, unknown> {
  if (!isFigure(reading)) return { missing: reading.reason };
  const { facts, derived, notes } = reading;
  const source: Record<string, unknown> = { currency: fields.currency, ...derived };
  if (notes.length > 0) source.notes = notes;
  if (!facts[0] || cik === undefined) return source;
  if (derived) {
    source.inputs = facts.map((fact) => ({
      value: fact.val,
      start: fact.start,
      end: fact.end,
      ...cite(fact, cik),
    }));
  }
  return { ...cite(facts[0], cik), ...source };
}

/** One sentence for each distinct remark on the figures, with the lines and rows that it applies to. */
export function remarksOn(rows: Row[], columns: Column[]): string[] {
  const places = new Map<string, Map<string, string[]>>();
  for (const { name = "", figures = {} } of rows) {
    for (const { key, label } of columns) {
      const reading = figures[key];
      if (!reading) continue;
      for (const remark of isFigure(reading) ? reading.notes : [reading.reason]) {
        if (remark === "not reported") continue;
        const lines = places.get(remark) ?? new Map<string, string[]>();
        places.set(remark, lines.set(label, [...(lines.get(label) ?? []), name]));
      }
    }
  }
  // A restatement concerns one figure, so wider remarks go first, and survive the cut.
  const remarks = [...places]
    .sort(([a], [b]) => Number(a.startsWith("restated")) - Number(b.startsWith("restated")))
    .map(([remark, lines]) => {
      const names = [...new Set([...lines.values()].flat())];
      const where = names.length === rows.length && rows.length > 1 ? "" : ` (${names.join(", ")})`;
      return `${[...lines.keys()].join(", ")}${where}: ${remark}.`;
    });
  if (remarks.length <= MAX_NOTES) return remarks;
  return [
    ...remarks.slice(0, MAX_NOTES),
    `${remarks.length - MAX_NOTES} more notes are left out. Ask for fewer periods.`,
  ];
}
