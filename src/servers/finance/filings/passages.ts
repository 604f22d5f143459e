import { maxIndex } from "d3-array";
import MiniSearch from "minisearch";
import type { Block } from "./blocks.ts";
import { itemsOf, nameOf } from "./items.ts";
import { withoutPageFurniture } from "./page-furniture.ts";
import { paginate } from "./pages.ts";

const PASSAGE_CHARACTERS = 1000;
const HEADING_CHARACTERS = 300;
const STOP_WORDS = new Set(
  "a about an and any are as at be by company did do does for from has have how in is it its many much of on or our said say says that the their they this to was we were what which who why with".split(
    " ",
  ),
);
const ASKS_COUNT = /\b(?:how many|number of)\b/i;
const MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december";
/** A number that counts things: no date, sum of money or percentage. */
const COUNT = String.raw`(?<![$€£\d.,]|\b(?:${MONTHS}) )(?:\d{1,3}(?:,\d{3})+|[\d.]{1,6} (?:thousand|[mb]illion)|\d{2,3})(?![%\d]|[.,]\d)`;
/** How many times better a passage is for starting a line with the query, holding it, or giving the count that it asks for. */
const BOOST = { heading: 3, phrase: 2, count: 5 };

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

/** Whether a count stands just before one of the words, or follows one as in "headcount was 120". */
function givesCount(text: string, terms: string[]): boolean {
  // Terms hold no punctuation, but may hold symbols.
  const word = `(?:${terms.map((term) => term.replace(/[^\p{L}\p{N}]/gu, ".").replace(/y$/, "")).join("|")})`;
  const [before, after] = [
    `${COUNT}(?: [a-z-]+){0,2} ${word}`,
    `\\b${word}[a-z ]{0,25} (?:was|were|of|totaled) (?:[a-z]+ )?${COUNT}`,
  ];
  return new RegExp(`${before}|${after}`, "i").test(text);
}

/** A table shows only the start of a long value, so prose starts at the sentence that answers best. */
function fromBestSentence(text: string, terms: string[], answers: (text: string) => boolean): string {
  if (text.includes(" | ")) return text;
  const sentences = text.split(/(?<=[a-z)]\.\s+)(?=[A-Z])/);
  const best = maxIndex(
    sentences,
    (each) => terms.filter((term) => each.toLowerCase().includes(term)).length + Number(answers(each)),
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
  const words = query.replace(ASKS_COUNT, "");
  return (await index).search(words, { prefix: (term) => term.length > 4 }).map((hit) => {
    const { section, text, next } = hit as unknown as Passage & { next?: string };
    const lower = `\n${text.toLowerCase()}`;
    const answers = (each: string): boolean => words !== query && givesCount(each, hit.terms);
    const boost = lower.includes(`\n${phrase}`) ? BOOST.heading : lower.includes(phrase) ? BOOST.phrase : 1;
    return {
      section,
      text: withBody(fromBestSentence(text, hit.terms, answers), next, hit.terms),
      score: hit.score * (answers(text) ? BOOST.count : boost),
    };
  });
}
