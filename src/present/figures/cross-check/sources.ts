import { sum } from "d3-array";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { groupBy } from "../../../core/maps.ts";
import { dataOf, LINK_KEYS, linkOf, readDataset, textsOf, type ToolResult } from "../../dataset.ts";
import { toTable } from "../../table.ts";
import type { Evidence } from "../evidence.ts";
import { announcedScales, scan, type Written } from "../scan.ts";
import { digitsIn } from "./blanks.ts";

/** The newest sources are shown, up to this many characters in all. */
const MOST_CHARACTERS = 100_000;
const TEXT_KEYS = ["title", "passage", "text", "content", "body"];
const NAME_KEYS = ["company", "ticker", "filing_type", "filing_date", "date"];

/** The same for "1,870" and "1870.0". */
function printingOf({ text }: Written): string {
  const digits = digitsIn(text).replace(/,(?=\d{3})/g, "");
  return String(Number(digits) || digits);
}

/** The same for 4,737 in a table of millions and for 4737000000. */
const mantissaOf = (value: number): string => Math.abs(value).toExponential(11).replace(/e.*/, "");

/** A document or a table, as the model that fills the blanks is shown it. */
export class Source {
  readonly name: string;
  readonly text: string;
  readonly scales: number[];
  /** Those that its amounts may be in, if it says. */
  readonly currencies: string[] | undefined;
  readonly #printed: Map<string, Written[]>;
  readonly #origins: Map<string, Evidence[]>;

  /** `numbers` is the evidence that was gathered from it. */
  constructor(name: string, text: string, numbers: Evidence[]) {
    [this.name, this.text, this.scales] = [name, text, announcedScales(text)];
    const currencies = new Set(numbers.flatMap(({ currency, currencies: some }) => currency ?? some ?? []));
    this.currencies = currencies.size > 0 ? [...currencies] : undefined;
    this.#printed = groupBy(scan(text), printingOf);
    this.#origins = groupBy(numbers, ({ match }) => mantissaOf(match.value));
  }

  /** Its numbers that have the digits of one in a formula. */
  printedAs(number: Written): Written[] {
    return this.#printed.get(printingOf(number)) ?? [];
  }

  /** Undefined for a number that is no evidence, such as one that only repeats a call's argument. */
  originOf(size: number): Evidence | undefined {
    return this.#origins.get(mantissaOf(size))?.[0];
  }
}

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
      .join("\n\n[…]\n\n");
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
 * gathered from those results. They are whole unless a result with numbers of its own is left out.
 */
export function sourcesToRead(
  results: readonly (ToolResult | undefined)[],
  evidence: Evidence[],
): { sources: Source[]; isWhole: boolean } {
  if (!evidence.some(({ prose, match }) => prose && match.url)) return { sources: [], isWhole: false };
  const byResult = groupBy(evidence, ({ operands, match }) => (operands ? undefined : match.result));
  const parts: Part[] = [];
  let [left, isWhole] = [MOST_CHARACTERS, true];
  for (const [index, result] of [...results.entries()].reverse()) {
    const numbers = byResult.get(index);
    if (!numbers) continue;
    const documents = result ? documentsIn(result, numbers) : [];
    const own = result && documents.length === 0 ? tablesIn(result, numbers) : documents;
    const fresh = own.filter(({ text }) => !parts.some((each) => each.text === text));
    const size = sum(fresh, ({ text }) => text.length);
    if (own.length === 0 || size > left) isWhole = false;
    if (size > left) continue;
    left -= size;
    parts.unshift(...fresh);
  }
  const shown = parts.some(({ isDocument }) => isDocument) ? parts : [];
  return { sources: shown.map(({ name, text, numbers }) => new Source(name, text, numbers)), isWhole };
}
