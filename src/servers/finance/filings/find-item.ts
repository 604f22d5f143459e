import type { Block } from "./blocks.ts";
import type { Item } from "./items.ts";
import { withoutPageFurniture } from "./page-furniture.ts";

/** The usual items: the number in a 10-K, how the title begins, and other names that people use. */
const USUAL: [number: string, title: string, others?: string][] = [
  ["1", "business( summary)?|description of (the )?business|information on the company"],
  ["1A", "risk factors", "risks?"],
  ["1B", "unresolved staff comments"],
  ["1C", "cybersecurity", "cyber( security)?"],
  ["2", "properties"],
  ["3", "legal proceedings", "legal|litigation|lawsuits"],
  ["4", "mine safety disclosures"],
  ["5", "market for (the )?(registrants|companys) common.*"],
  [
    "7",
    "managements discussion and analysis.*|operating and financial review.*",
    "md ?(and )?a|management discussion.*",
  ],
  ["7A", "quantitative and qualitative disclosures? about market risks?", "market risks?"],
  ["8", "(condensed |consolidated |unaudited )*financial statements( and supplementary data)?", "financials"],
  ["9", "changes in and disagreements with accountants.*"],
  ["9A", "controls and procedures"],
  ["9B", "other information"],
  ["10", "directors (and )?executive officers.*"],
  ["11", "executive compensation"],
  ["12", "security ownership of certain.*"],
  ["13", "certain relationships and related.*"],
  ["14", "principal account(ant|ing) fees and services"],
  ["15", "exhibits?( and)?( financial statement schedules?)?"],
  ["2.02", "results of operations and financial condition", "earnings( release)?|results"],
];
const KINDS = USUAL.map(([number, title, others = title]) => ({
  number,
  begins: new RegExp(`^(${title})\\b`),
  is: new RegExp(`^([a-f] )?(${title})$`),
  asked: new RegExp(`^(${title}|${others})$`),
}));

const plain = (text: string): string =>
  text
    .toLowerCase()
    .replace(/['’]/g, "")
    .replaceAll("&", " and ")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** What a typed name such as "Part II, Item 1A", "7a" or "MD&A" asks for. */
function parseSection(typed: string): { part?: string; number?: string; name: string } {
  const [, part, number, rest = ""] =
    /^\W*(?:part\s*(ii?i?|iv|[12])\b\W*)?(?:(?:item\s*)?(\d{1,2}(?:\.\d\d|\s?\(?[a-k]\b)?|x\b))?(.*)$/is.exec(
      typed,
    ) ?? [];
  return {
    part: part?.toUpperCase().replace("1", "I").replace("2", "II"),
    number: number?.replace(/[\s(]/g, "").toUpperCase(),
    name: plain(rest).replace(/^the /, ""),
  };
}

/** The number of the 8-K item that `typed` means, if it names one. */
export function eventNumber(typed: string): string | undefined {
  const { number, name } = parseSection(typed);
  return (number ?? KINDS.find(({ asked }) => asked.test(name))?.number)?.match(/^\d\.\d\d$/)?.[0];
}

/** The items that `typed` could mean, best first. */
export function findItems(items: Item[], typed: string): Item[] {
  const { part, number, name } = parseSection(typed);
  const inPart = items.filter((item) => !part || !item.part || item.part === part);
  const kind = KINDS.find(({ asked }) => asked.test(name));
  const words = name.split(" ");
  const named = inPart.filter(({ title, numbers }) =>
    kind
      ? kind.begins.test(plain(title)) || (numbers.length > 1 && numbers.includes(kind.number))
      : name && words.every((word) => plain(title).includes(word)),
  );
  const numbered = inPart.filter(({ numbers }) => number && numbers.includes(number));
  if (!number) return named;
  return numbered.toSorted((a, b) => Number(named.includes(b)) - Number(named.includes(a)));
}

/** Some reports have no numbered headings. There a section runs from its usual title to the next one. */
export function findByTitle(all: Block[], typed: string, form: string): Item | undefined {
  const { number, name } = parseSection(typed);
  const wanted = KINDS.find(
    (kind) => kind.asked.test(name) || (form.startsWith("10-K") && kind.number === number),
  );
  if (!wanted) return undefined;
  const blocks = withoutPageFurniture(all);
  const titles = blocks
    .flatMap(({ text, href, cells }, at) => {
      if (text.length > 130 || href || (cells?.length ?? 1) > 1) return [];
      const kind = KINDS.find(({ is }) => is.test(plain(text)));
      return kind || /^item\s*\d/i.test(text) ? [{ at, kind }] : [];
    })
    .filter(({ kind }, index, found) => index === 0 || kind !== found[index - 1]?.kind);
  const [longest] = titles
    .flatMap(({ at, kind }, index) => (kind === wanted ? [blocks.slice(at, titles[index + 1]?.at)] : []))
    .sort((a, b) => b.length - a.length);
  return longest?.[0] && longest.length > 1
    ? { numbers: [], title: longest[0].text, blocks: longest }
    : undefined;
}
