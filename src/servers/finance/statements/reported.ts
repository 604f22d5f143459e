import { describeFiling } from "../edgar/filing-list.ts";
import { formatAmount } from "../format.ts";
import { near } from "./checks.ts";
import { type Fact, isAnnualForm } from "./facts.ts";
import { type Figure, fromFact, NOT_REPORTED, type Reading } from "./figure.ts";

/** Whether two values differ by more than a switch from thousands to millions explains. */
export function differs(a: number, b: number): boolean {
  const rounded = a % 1e6 === 0 || b % 1e6 === 0;
  return a !== b && !(rounded && Math.abs(a - b) <= 5e5 && Math.abs(a) > 1e7);
}

/** Each filing's best fact, from versions that are already in order. */
export const onePerFiling = (versions: Fact[]): Fact[] =>
  versions.filter((fact, index) => fact.accn !== versions[index - 1]?.accn);

/** The versions from annual reports, or from quarterly ones: whichever `model` is from. */
export const fromSameForm = (versions: Fact[], model = versions[0]): Fact[] =>
  versions.filter(({ form }) => isAnnualForm(form) === isAnnualForm(model?.form ?? ""));

/** A change of more than this share is a new basis, as after a business is sold, and not to be mixed with the old. */
export const RECAST = 0.02;

/** A fact as a figure, which mentions what the first filing of its kind said, if that differs. */
export function withHistory(fact: Fact, versions: Fact[]): Figure {
  const earlier = onePerFiling(fromSameForm(versions, fact)).filter(({ filed }) => filed < fact.filed);
  const first = earlier.at(-1);
  if (!first || !differs(first.val, fact.val)) return fromFact(fact);
  const [was, is] = [formatAmount(first.val), formatAmount(fact.val)];
  const recast = [fact, ...earlier][earlier.findIndex(({ val }) => !near(val, fact.val, RECAST))]?.filed;
  return fromFact({ ...fact, recast }, [`restated from ${was} (${describeFiling(first)}) to ${is}`]);
}

export const best = (versions: Fact[]): Reading =>
  versions[0] ? withHistory(versions[0], versions) : NOT_REPORTED;
