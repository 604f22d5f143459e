import { maxIndex } from "d3-array";
import MiniSearch from "minisearch";
import { type Block, withoutPageFurniture } from "./blocks.ts";
import { itemsOf, nameOf } from "./items.ts";
import { paginate } from "./pages.ts";

const PASSAGE_CHARACTERS = 1000;
const HEADING_CHARACTERS = 300;
const STOP_WORDS = new Set(
  "a about an and any are as at be by company did do does for from has have how in is it its of on or our said say says that the their they this to was we were what which who why with".split(
    " ",
  ),
);

interface Passage {
  section: string | null;
  text: string;
}

/** So that "tariff" finds "tariffs", and "liability" finds "liabilities". */
function processTerm(term: string): string | null {
  const word = term.toLowerCase();
  return STOP_WORDS.has(word) || word === "s"
    ? null
    : word.replace(/ies$/, "y").replace(/(?<=...)(?<!s)s$/, "");
}

async function buildIndex(blocks: Block[], form: string | undefined): Promise<MiniSearch> {
  const items = form ? itemsOf(blocks, form) : [];
  const inItems = new Set(items.flatMap((item) => item.blocks));
  const rest = withoutPageFurniture(blocks).filter(
    (block) => !inItems.has(block) && !(block.cells && block.href?.startsWith("#")),
  );
  const parts = [...items.map((item) => [nameOf(item), item.blocks] as const), [null, rest] as const];
  const passages = parts
    .flatMap(([section, own]) =>
      paginate(own, PASSAGE_CHARACTERS).map((text, at, all) => ({ section, text, next: all[at + 1] })),
    )
    .map((passage, id) => ({ id, ...passage }));
  const index = new MiniSearch({ fields: ["text"], storeFields: ["section", "text", "next"], processTerm });
  await index.addAllAsync(passages, { chunkSize: 20 });
  return index;
}

/** A table shows only the start of a long value, so prose starts at the sentence that has the most of the words. */
function fromBestSentence(text: string, terms: string[]): string {
  if (text.includes(" | ")) return text;
  const sentences = text.split(/(?<=[a-z)]\.\s+)(?=[A-Z])/);
  const best = maxIndex(
    sentences,
    (each) => terms.filter((term) => each.toLowerCase().includes(term)).length,
  );
  return sentences.slice(0, best).join("").length > 150 ? sentences.slice(best).join("") : text;
}

/** A heading may end a passage, while what the company says under it begins the next. */
function withBody(text: string, next: string | undefined, terms: string[]): string {
  const last = text.slice(text.lastIndexOf("\n") + 1).toLowerCase();
  const isHeading = last.length < HEADING_CHARACTERS && !last.includes(" | ");
  return next && isHeading && terms.every((term) => last.includes(term)) ? `${text}\n${next}` : text;
}

/** An index lasts as long as its document stays in the cache. */
const indexes = new WeakMap<Block[], Promise<MiniSearch>>();

/** The passages of a document that match a query, best first. An exhibit has no `form`, and no items. */
export async function searchPassages(
  blocks: Block[],
  form: string | undefined,
  query: string,
): Promise<(Passage & { score: number })[]> {
  const index = indexes.get(blocks) ?? buildIndex(blocks, form);
  indexes.set(blocks, index);
  const phrase = query
    .toLowerCase()
    .replace(/["“”?]/g, "")
    .trim();
  return (await index).search(query, { prefix: (term) => term.length > 4 }).map((hit) => {
    const { section, text, next } = hit as unknown as Passage & { next?: string };
    const lower = `\n${text.toLowerCase()}`;
    return {
      section,
      text: withBody(fromBestSentence(text, hit.terms), next, hit.terms),
      score: hit.score * (lower.includes(`\n${phrase}`) ? 3 : lower.includes(phrase) ? 2 : 1),
    };
  });
}
