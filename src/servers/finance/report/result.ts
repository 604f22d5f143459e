import { SAMPLE_COMPANY } from "../edgar/sample-company.ts";
import type { Reading } from "../statements/figure.ts";
import { provenanceOf, remarksOn } from "./provenance.ts";
import type { Excerpt, Report, Row } from "./report.ts";
import { toText } from "./text.ts";
import type { CallToolResult } from "../../sdk.ts";

const DECIMAL_PLACES = 8;
const MADE_UP = `${SAMPLE_COMPANY.ticker} is a made-up company, and none of its figures or filings is real.`;

function mapFigures<Value>({ figures = {} }: Row, map: (reading: Reading) => Value): Record<string, Value> {
  const mapped: Record<string, Value> = {};
  for (const [key, reading] of Object.entries(figures)) mapped[key] = map(reading);
  return mapped;
}

const toNumber = ({ value }: Reading): number | null =>
  value?.toDecimalPlaces(DECIMAL_PLACES).toNumber() ?? null;

export function toResult({ rows, display, notes: given = [] }: Report): CallToolResult {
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
  const unreported =
    absent.length > 0 ? [`Not reported: ${absent.map(({ label }) => label).join(", ")}.`] : [];
  const shown = { ...display, columns };
  return {
    content: [{ type: "text", text: toText(rows, shown, [...notes, ...unreported]) }],
    structuredContent: {
      rows: rows.map((row) => ({ ...row.fields, ...mapFigures(row, toNumber) })),
      provenance: rows.map((row) => mapFigures(row, (reading) => provenanceOf(reading, row))),
      notes: [...notes, ...unreported],
      display: shown,
    },
  };
}

export function excerptResult({ title, fields, text, notes }: Excerpt): CallToolResult {
  const head = [title, ...notes.map((note) => `Note: ${note}`), `Source: ${fields.url}`].join("\n");
  return {
    content: [{ type: "text", text: `${head}\n\n${text}` }],
    structuredContent: { ...fields, text, notes },
  };
}
