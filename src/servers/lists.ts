import { group } from "d3-array";

/** The items that share a key, in the order that each key first comes. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  return [...group(items, keyOf).values()] as [Item, ...Item[]][];
}

/** The first item with each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  return groupBy(items, keyOf).map(([first]) => first);
}
