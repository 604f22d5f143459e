import { hash } from "node:crypto";

export interface Random {
  /** A whole number from `low` to `high`, both included. */
  between(low: number, high: number): number;
  chance(probability: number): boolean;
  pick<T>(items: readonly T[]): T;
}

/** Each `stream` of a seed has its own numbers, so that timing in one cannot shift the choices in another. */
export function seeded(seed: string, stream: string): Random {
  let drawn = 0;
  const next = (): number => hash("sha1", `${seed} ${stream} ${drawn++}`, "buffer").readUInt32BE() / 2 ** 32;
  const between = (low: number, high: number): number => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (probability) => next() < probability,
    pick: (items) => items[between(0, items.length - 1)]!,
  };
}
