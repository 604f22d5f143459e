import type { Answer } from "../../define-tool.ts";
import { SAMPLE_COMPANY } from "../edgar/sample-company.ts";
import type { Reading } from "../statements/figure.ts";
import { provenanceOf, remarksOn } from "./provenance.ts";
import type { Excerpt, Report, Row } from "./report.ts";
import { toText } from "./text.ts";

const DECIMAL_PLACES = 8;
const MADE_UP = `${SAMPLE_COMPANY.ticker} is a made-up company, and none of its figures or filings is real.`;

function mapFigures<Value>({ figures = {} }: Row, map: (reading: Reading) => Value): Record<string, Value> {
  return Object.fromEntries(Object.entries(figures).map(([key, reading]) => [key, map(reading)]));
}

const toNumber = ({ value }: Reading): number | null =>
  value?.toDecimalPlaces(DECIMAL_PLACES).toNumber() ?? null;

export function reportAnswer({ rows, display, notes: given = [] }: Report): Answer {
  const madeUp = rows.some(({ cik }) => cik === SAMPLE_COMPANY.cik) ? [MADE_UP] : [];
  const notes = [...madeUp, ...given, ...remarksOn(rows, display.columns)];
  // Rows keep every field, but a line that no period reports is not worth showing.
  const columns = display.columns.filter(({ key }) =>
    rows.some(
      ({ fields, figures }) => (figures?.[key] ? figures[key].value : (fields[key] ?? null)) !== null,
    ),
  );
  const absent = display.columns.filter(
    (column) =>
      !columns.includes(column) &&
      rows.some((row) => row.figures?.[column.key]) &&
      !notes.join().includes(column.label),
  );
  if (absent.length > 0) notes.push(`Not reported: ${absent.map(({ label }) => label).join(", ")}.`);
  const shown = { ...display, columns };
  return {
    text: toText(rows, shown, notes),
    data: {
      rows: rows.map((row) => ({ ...row.fields, ...mapFigures(row, toNumber) })),
      provenance: rows.map((row) => mapFigures(row, (reading) => provenanceOf(reading, row))),
      notes,
      display: shown,
    },
  };
}

export function excerptAnswer({ title, fields, text, notes }: Excerpt): Answer {
  const head = [title, ...notes.map((note) => `Note: ${note}`), `Source: ${fields.url}`].join("\n");
  return { text: `${head}\n\n${text}`, data: { ...fields, text, notes } };
}
