import { groups } from "d3-array";
import { Decimal } from "decimal.js";
import { filingUrl } from "../edgar/links.ts";
import { formatAmount, formatFraction } from "../format.ts";
import { isFigure } from "../statements/figure.ts";
import type { Column, Display, Row } from "./report.ts";

const MAX_ROWS = 120;
const MAX_WORKED_SUMS = 16;

function cell({ fields, figures }: Row, { key, format }: Column): string {
  const reading = figures?.[key];
  const value = reading ? reading.value : fields[key];
  if (value === null || value === undefined) return "n/a";
  if (typeof value === "string") return value.replace(/[\s|]+/g, " ");
  const mark = isFigure(reading) && reading.derived ? "*" : "";
  if (format === "fraction") return formatFraction(value) + mark;
  if (format === "percent") return `${value.toString()}%`;
  const rounded = new Decimal(value).toDecimalPlaces(4);
  const lacksCent = format === "price" && rounded.decimalPlaces() === 1;
  return `${formatAmount(rounded)}${lacksCent ? "0" : ""}${mark}`;
}

/** A long series is thinned evenly. Its table and chart are drawn from the structured content. */
function table(rows: Row[], { columns, transpose }: Display): string[] {
  const step = Math.ceil(rows.length / MAX_ROWS);
  const shown = rows.filter((_, index) => index % step === 0 || index === rows.length - 1);
  const lines = transpose
    ? columns.map((column) => [column.label, ...shown.map((row) => cell(row, column))])
    : [columns.map(({ label }) => label), ...shown.map((row) => columns.map((column) => cell(row, column)))];
  const thinned = step > 1 ? [`Only one row in ${step} of ${rows.length} is listed here.`] : [];
  return [...lines.map((line) => line.join(" | ")), ...thinned];
}

/** The arithmetic of each derived figure if there are few, and otherwise each formula once. */
function derivations(rows: Row[], columns: Column[]): string[] {
  const all = columns.flatMap(({ key, label }) =>
    rows.flatMap(({ name, figures }) => {
      const reading = figures?.[key];
      return isFigure(reading) && reading.derived ? [{ label, name, ...reading.derived }] : [];
    }),
  );
  if (all.length <= MAX_WORKED_SUMS) {
    return all.map(
      ({ label, name, formula, arithmetic }) => `* ${label}, ${name}: ${formula} = ${arithmetic}`,
    );
  }
  return groups(all, ({ formula }) => formula).map(
    ([formula, uses]) => `* ${[...new Set(uses.map(({ label }) => label))].join(", ")}: ${formula}`,
  );
}

/** For each row, the filings behind its first figure that has any. */
function sources(rows: Row[]): string[] {
  const lines = rows.flatMap(({ name, cik, figures = {} }) => {
    const cited = Object.values(figures)
      .filter(isFigure)
      .find(({ facts }) => facts.length > 0);
    if (!cited || cik === undefined) return [];
    const links = cited.facts.map(({ form, accn }) => `${form} ${filingUrl(cik, accn) ?? "(made up)"}`);
    return [`Source, ${name}: ${[...new Set(links)].join(", ")}`];
  });
  return [...new Set(lines)];
}

export function toText(rows: Row[], display: Display, notes: string[]): string {
  const body = rows.length > 0 ? [...table(rows, display), ...derivations(rows, display.columns)] : [];
  return [display.title, ...body, ...notes.map((note) => `Note: ${note}`), ...sources(rows)].join("\n");
}
