import { sum } from "d3-array";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { groupBy } from "../../../core/maps.ts";
import { dataOf, LINK_KEYS, linkOf, readDataset, textsOf, type ToolResult } from "../../dataset.ts";
import { toTable } from "../../table.ts";
import type { Evidence } from "../evidence.ts";

/** A document or a table, as the model that fills the blanks is shown it. */
export interface Source {
  name: string;
  text: string;
  isDocument: boolean;
  /** The numbers that a formula may take from it, by their `digitsOf`. */
  numbers: Map<string, Evidence>;
}

/** The newest sources are shown, up to this many characters in all. */
const MOST_CHARACTERS = 100_000;
const TEXT_KEYS = ["passage", "text", "content", "body"];
const NAME_KEYS = ["company", "ticker", "title", "filing_type", "filing_date"];

/** The same for 4,737 in a table of millions and for 4737000000. */
export const digitsOf = (value: number): string => Math.abs(value).toExponential(11).replace(/e.*/, "");

const byDigits = (numbers: Evidence[]): Source["numbers"] =>
  new Map(numbers.toReversed().map((each) => [digitsOf(each.match.value), each]));

const linksIn = (record: JsonObject): (string | undefined)[] => textsOf(record, LINK_KEYS).map(linkOf);

/** A document is text with a link. Its passages stay together. */
function documentsIn(result: ToolResult, numbers: Evidence[]): Source[] {
  const records = [dataOf(result), ...(readDataset(result)?.rows ?? [])].filter(isObject);
  const inText = numbers.filter(({ prose, match }) => prose && match.url);
  return [...groupBy(records, (record) => linksIn(record).join()).values()].flatMap(
    ([first = {}, ...rest]) => {
      const passages = [first, ...rest].flatMap((record) =>
        textsOf(record, TEXT_KEYS).map((text) => [...textsOf(record, ["section"]), text].join("\n")),
      );
      const links = linksIn(first);
      const own = passages.length > 0 ? inText.filter(({ match }) => links.includes(match.url)) : [];
      const name = textsOf(first, NAME_KEYS).join(", ");
      return own.length > 0
        ? { name, text: passages.join("\n\n[…]\n\n"), isDocument: true, numbers: byDigits(own) }
        : [];
    },
  );
}

function tablesIn(result: ToolResult, numbers: Evidence[]): Source[] {
  const table = toTable(result, { exact: true });
  if (!table || numbers.length === 0) return [];
  const rows = [
    table.columns.map(({ label }) => label),
    ...table.rows.map((row) => row.map(({ raw }) => raw)),
  ];
  const text = [...rows.map((cells) => cells.join(" | ")), ...table.notes].join("\n");
  return [{ name: table.title ?? "A table", text, isDocument: false, numbers: byDigits(numbers) }];
}

/**
 * The documents and tables of some results, oldest first. `evidence` is what was gathered from those results.
 * They are whole unless a result with numbers is left out.
 */
export function sourcesOf(
  results: readonly (ToolResult | undefined)[],
  evidence: Evidence[],
): { sources: Source[]; isWhole: boolean } {
  const byResult = groupBy(evidence, ({ match }) => match.result);
  const sources: Source[] = [];
  let [left, isWhole] = [MOST_CHARACTERS, true];
  for (const [index, result] of [...results.entries()].reverse()) {
    const numbers = byResult.get(index);
    if (!numbers) continue;
    const documents = result ? documentsIn(result, numbers) : [];
    const own = result && documents.length === 0 ? tablesIn(result, numbers) : documents;
    const fresh = own.filter(({ text }) => !sources.some((each) => each.text === text));
    const size = sum(fresh, ({ text }) => text.length);
    if (own.length === 0 || size > left) isWhole = false;
    if (size > left) continue;
    left -= size;
    sources.unshift(...fresh);
  }
  return { sources, isWhole };
}
