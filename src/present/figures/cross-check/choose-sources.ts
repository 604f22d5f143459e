import { sum } from "d3-array";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { groupBy } from "../../../core/maps.ts";
import { dataOf, LINK_KEYS, linkOf, readDataset, textsOf, type ToolResult } from "../../dataset.ts";
import { toTable } from "../../table.ts";
import type { Evidence } from "../evidence.ts";
import { BETWEEN_PASSAGES, Source } from "./source.ts";

/** The newest sources are shown, up to this many characters in all. */
const MOST_CHARACTERS = 100_000;
const TEXT_KEYS = ["title", "passage", "text", "content", "body"];
const NAME_KEYS = ["company", "ticker", "filing_type", "filing_date", "date"];

type Part = { name: string; text: string; numbers: Evidence[]; isDocument: boolean };

const linksIn = (record: JsonObject): (string | undefined)[] => textsOf(record, LINK_KEYS).map(linkOf);

/** A document is text with a link. Its passages stay together. */
function documentsIn(result: ToolResult, numbers: Evidence[]): Part[] {
  const records = [dataOf(result), ...(readDataset(result)?.rows ?? [])].filter(isObject);
  const byLink = groupBy(numbers, ({ prose, match }) => prose && match.url);
  return [...groupBy(records, (record) => linksIn(record).join()).values()].flatMap((same) => {
    const [first = {}] = same;
    const own = linksIn(first).flatMap((link) => (link && byLink.get(link)) || []);
    if (own.length === 0 || textsOf(first, TEXT_KEYS).length === 0) return [];
    const text = same
      .map((record) => textsOf(record, ["section", ...TEXT_KEYS]).join("\n"))
      .join(BETWEEN_PASSAGES);
    return { name: textsOf(first, NAME_KEYS).join(", "), text, numbers: own, isDocument: true };
  });
}

function tablesIn(result: ToolResult, numbers: Evidence[]): Part[] {
  const table = toTable(result, { exact: true });
  if (!table) return [];
  const rows = [
    table.columns.map(({ label }) => label),
    ...table.rows.map((row) => row.map(({ raw }) => raw)),
  ];
  const text = [...rows.map((cells) => cells.join(" | ")), ...table.notes].join("\n");
  return [{ name: table.title ?? "A table", text, numbers, isDocument: false }];
}

/**
 * The documents and tables of some results, oldest first, or none if there is no document. `evidence` is what was
 * gathered from those results.
 */
export function chooseSources(results: readonly (ToolResult | undefined)[], evidence: Evidence[]): Source[] {
  const byResult = groupBy(evidence, ({ match }) => match.result);
  const parts: Part[] = [];
  let left = MOST_CHARACTERS;
  for (const [index, result] of [...results.entries()].reverse()) {
    const numbers = byResult.get(index);
    if (!result || !numbers) continue;
    const documents = documentsIn(result, numbers);
    const own = documents.length > 0 ? documents : tablesIn(result, numbers);
    const fresh = own.filter(({ text }) => !parts.some((each) => each.text === text));
    const size = sum(fresh, ({ text }) => text.length);
    if (size > left) continue;
    left -= size;
    parts.unshift(...fresh);
  }
  const shown = parts.some(({ isDocument }) => isDocument) ? parts : [];
  return shown.map(({ name, text, numbers }) => new Source(name, text, numbers));
}
