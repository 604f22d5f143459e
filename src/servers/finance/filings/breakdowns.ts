import { greatest, group } from "d3-array";
import { REVENUE_KINDS, REVENUE_TOTALS } from "../statements/revenue.ts";
import type { Block } from "./blocks.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { overlapping } from "./overlaps.ts";

const DIMENSIONS = {
  business: /^(StatementBusinessSegments|Segments)Axis$/,
  product: /^(ProductOrService|ProductsAndServices)Axis$/,
  geography: /^(StatementGeographical|GeographicalAreas)Axis$/,
  channel: /^(ContractWithCustomerSalesChannel|SalesChannels|MajorCustomers)Axis$/,
};
export type Dimension = keyof typeof DIMENSIONS;
const CONSOLIDATION = /ConsolidationItemsAxis$/;
const WHOLE_SEGMENT = /:(Operating|Reportable)Segments(ExcludingIntersegmentElimination)?Member$/;
export const REVENUE = [...REVENUE_TOTALS, ...REVENUE_KINDS];

type Members = Map<string, InlineFact>;

/** One period of a report. */
export interface Source {
  /** Its revenue and operating income. */
  facts: InlineFact[];
  /** The amounts in its tables, of any concept, by row. */
  rows: Map<number, InlineFact[]>;
  blocks: Block[];
  /** Gathers the members' names, so that each keeps the first that it is given. */
  known: Map<string, string>;
}

export const isCompanyWide = ({ dimensions }: InlineFact): boolean => Object.keys(dimensions).length === 0;

/** A fact's members on exactly these axes. Head office and eliminations count as members of the business axis. */
export function keyOn(axes: Dimension[], { dimensions }: InlineFact): string | undefined {
  const entries = Object.entries(dimensions).filter(
    ([axis, member]) => !(CONSOLIDATION.test(axis) && WHOLE_SEGMENT.test(member)),
  );
  const [only] = entries;
  if (entries.length === 1 && only && axes[0] === "business" && CONSOLIDATION.test(only[0])) return only[1];
  const members = axes.map((axis) => entries.find(([name]) => DIMENSIONS[axis].test(name))?.[1]);
  if (!members.every(Boolean)) return undefined;
  const isCorporate =
    axes[0] === "business" &&
    entries.some(([axis, member]) => CONSOLIDATION.test(axis) && /Corporate/.test(member));
  return entries.length === axes.length + Number(isCorporate) ? members.join(" ") : undefined;
}

/** The key of what a member lies within, which is empty if it has only one axis. */
export const outerOf = (key: string): string => key.split(" ").slice(1).join(" ");

export function membersOn(axes: Dimension[], facts: InlineFact[]): Members {
  const members: Members = new Map();
  for (const fact of facts) {
    const key = keyOn(axes, fact);
    if (key && !members.has(key)) members.set(key, fact);
  }
  const real = [...members.values()].some(({ dimensions }) =>
    Object.keys(dimensions).some((name) => axes.some((axis) => DIMENSIONS[axis].test(name))),
  );
  return real ? members : new Map();
}

/** A deduction can be tagged as a positive amount, and only printed in parentheses. */
export const asPrinted = (fact: InlineFact): InlineFact =>
  fact.looksNegative && !fact.inLabel && fact.val > 0 ? { ...fact, val: -fact.val } : fact;

const isGross = ({ dimensions }: InlineFact): boolean =>
  Object.values(dimensions).some((member) => WHOLE_SEGMENT.test(member));

/** Whether an amount is that of one business segment, or of them all, and not head office's. */
export const isOfSegments = (fact: InlineFact): boolean =>
  isGross(fact) || Object.keys(fact.dimensions).some((axis) => DIMENSIONS.business.test(axis));

/** A segment's revenue can be tagged twice: with its sales to other segments, and without. This gives each reading. */
function grossAndNet(axes: Dimension[], facts: InlineFact[]): InlineFact[][] {
  const byMember = group(facts, (fact) => keyOn(axes, fact));
  const isTwice = (fact: InlineFact): boolean | undefined =>
    byMember
      .get(keyOn(axes, fact))
      ?.some((other) => isGross(other) !== isGross(fact) && other.val !== fact.val);
  return [true, false].map((gross) => facts.filter((fact) => isGross(fact) === gross || !isTwice(fact)));
}

export interface Breakdown {
  members: Members;
  total?: InlineFact | undefined;
  /** A larger total of the same company or segment, such as total revenues where the members divide net sales. */
  wider?: InlineFact | undefined;
  /** The members without which the rest add up to the total. Undefined if they never do. */
  extra?: string[] | undefined;
}

/** Of the concepts that are broken down on these axes, the first that adds up, or else the fullest. */
export function breakdown(axes: Dimension[], facts: InlineFact[], concepts: string[]): Breakdown {
  const byConcept = (some: InlineFact[]): InlineFact[] =>
    concepts.flatMap((name) => some.find((fact) => fact.name === name) ?? []);
  const totals = byConcept(facts.filter(isCompanyWide));
  const relevant = facts.filter(({ name }) => concepts.includes(name));
  const onAxes = relevant.filter((fact) => keyOn(axes, fact));
  const options = [...concepts.map((name) => onAxes.filter((fact) => fact.name === name)), onAxes]
    .flatMap((some) => grossAndNet(axes, some))
    .map((some) => membersOn(axes, some.map(asPrinted)))
    .filter(({ size }) => size > 0);
  for (const members of options) {
    // Members that all lie within one member of another axis add up to that one.
    const [outer, ...others] = new Set([...members.keys()].map(outerOf));
    const own =
      outer && others.length === 0 ? relevant.filter((fact) => keyOn(axes.slice(1), fact) === outer) : [];
    const keys = [...members.keys()];
    for (const total of [...totals, ...own]) {
      const extra = overlapping([...members.values()], total.val);
      if (!extra) continue;
      const [first] = isCompanyWide(total) ? totals : byConcept(own);
      const isWider = first && first.name !== total.name && first.val - total.val > first.precision;
      const wider = isWider ? first : undefined;
      return { members, total, wider, extra: extra.map((index) => keys[index] ?? "") };
    }
  }
  return { members: greatest(options, (each) => each.size) ?? new Map(), total: totals[0] };
}
