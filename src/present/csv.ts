import { stringify, type Options } from "csv-stringify/sync";
import type { Table } from "./table.ts";

/** A negative amount sent as text is no formula, and would be spoilt by escaping. */
const keepNegative = (value: string): string | { value: string; escape_formulas: false } =>
  /^-\d+(?:\.\d+)?(?:e[+-]\d+)?$/.test(value) ? { value, escape_formulas: false } : value;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export const SPREADSHEET_SAFE: Options = {
  // Without the byte order mark, Excel reads UTF-8 as a legacy encoding.
  bom: true,
  escape_formulas: true,
  record_delimiter: "windows",
  // Some locales split at semicolons and tabs, which would start a new, unescaped cell.
  quoted_match: /[;\t\r\n]/,
  cast: { boolean: String, string: keepNegative },
};

/** A table's exact values. */
export function toCsv({ columns, rows }: Table): string {
  return stringify(
    [columns.map(({ label }) => label), ...rows.map((row) => row.map(({ raw }) => raw))],
    SPREADSHEET_SAFE,
  );
}
