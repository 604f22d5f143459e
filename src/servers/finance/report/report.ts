import type { Reading } from "../statements/figure.ts";

/** The display hints here follow docs/results.md. */
export interface Column {
  key: string;
  label: string;
  aliases?: string[] | undefined;
  format?: "money" | "price" | "fraction" | "percent" | "number" | "text";
}

export interface Display {
  title: string;
  columns: Column[];
  subject?: string[];
  period?: string[];
  link?: string;
  transpose?: boolean;
  chart?: { type: "line" | "bar"; x: string; y: string[]; series?: string; title?: string } | undefined;
}

export interface Row {
  /** What notes call this row, such as "AAPL FY2025". Only a row with figures needs it. */
  name?: string;
  fields: Record<string, string | number | null>;
  /** Values that carry their provenance. */
  figures?: Record<string, Reading>;
  /** The filer whose reports the figures cite. */
  cik?: number;
}

/** What a tool has to say, before it is written out once for programs and once for a model. */
export interface Report {
  rows: Row[];
  display: Display;
  notes?: string[];
}

/** Text from a filing. It has no rows, since a table would be shown in its place. */
export interface Excerpt {
  title: string;
  fields: Row["fields"];
  text: string;
  notes: string[];
}
