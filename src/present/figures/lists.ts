import type { Span } from "./layout.ts";

/** What stands between two items of a list. */
export const AND =
  /^(?:['’]s)?\)?\s*(?:,|,?\s*(?:and|&|to|through|vs\.?|versus|und|y|et)|[/→–-])\s*(?:(?:in|for|the)\s+)?$/i;

/** The items that are listed together with one, as in "A, B and C". */
export function listWith<Item extends Span>(text: string, item: Item, items: Item[]): Item[] {
  const joins = (index: number): boolean => {
    const [a, b] = [items[index], items[index + 1]];
    if (!a || !b) return false;
    const between = text.slice(a.end, b.start);
    return AND.test(between) || (/^(?:['’]s)?\s*\(?$/.test(between) && !("kind" in a));
  };
  let [first, last] = [items.indexOf(item), items.indexOf(item)];
  while (joins(first - 1)) first--;
  while (joins(last)) last++;
  return items.slice(first, last + 1);
}
