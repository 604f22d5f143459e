import type { Evidence } from "./evidence.ts";

/** Traces the numbers that a model brings to a call or a formula. */

/** A number, and what its last digit is worth. */
type Input = { size: number; step: number };

/** A model may bring these to a calculation: counts of periods, and powers of ten. */
export const isConstant = ({ size }: Pick<Input, "size">): boolean =>
  (Number.isInteger(size) && size <= 12) ||
  [0.5, 52, 360, 365].includes(size) ||
  Number.isInteger(Math.log10(size));

/** The numbers in a text that must come from somewhere. */
export const inputsIn = (text: string): Input[] =>
  [...text.matchAll(/(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(\d+))?(?:e([+-]?\d+))?/gi)]
    .map(([all, decimals = "", power = "0"]) => ({
      size: Number(all.replaceAll(",", "")),
      step: 10 ** (Number(power) - decimals.length),
    }))
    .filter((each) => !isConstant(each));

/** The evidence that a number repeats, perhaps rounded or in millions. */
export function originsOf({ size, step }: Input, known: Evidence[]): Evidence[] {
  // A number of one or two digits would be found in anything, so it must be exact.
  const error = size / step < 100 ? size * 1e-9 : step / 2;
  return known.filter(({ match }) =>
    [1, 100, 1e3, 1e6, 1e9, 1e12].some((scale) => Math.abs(Math.abs(match.value) / scale - size) <= error),
  );
}
