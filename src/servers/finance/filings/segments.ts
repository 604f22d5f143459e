import { greatest, group, sum } from "d3-array";
import { formatAmount } from "../format.ts";
import type { Span } from "../statements/facts.ts";
import { OPERATING_INCOME, REVENUE_KINDS, REVENUE_TOTALS } from "../statements/revenue.ts";
import type { TaggedReport } from "./archive.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { memberName } from "./member-names.ts";
import { overlapping, subsetAddingTo } from "./overlaps.ts";

const AXES = {
  business: /^(StatementBusinessSegments|Segments)Axis$/,
  product: /^(ProductOrService|ProductsAndServices)Axis$/,
  geography: /^(StatementGeographical|GeographicalAreas)Axis$/,
};
type Axis = keyof typeof AXES;
/** An axis that is reported only within another is listed by both. */
const WITHIN: Record<Axis, Axis[]> = {
  business: ["geography", "product"],
  product: ["business"],
  geography: ["product", "business"],
};
const CONSOLIDATION = /ConsolidationItemsAxis$/;
const WHOLE_SEGMENT = /:(Operating|Reportable)Segments(ExcludingIntersegmentElimination)?Member$/;
const REVENUE = [...REVENUE_TOTALS, ...REVENUE_KINDS];

export interface Segment {
  axis: Axis;
  name: string;
  revenue?: InlineFact | undefined;
  profit?: InlineFact | undefined;
  /** How it overlaps other members of its axis, if it does. */
  overlap?: string | undefined;
}

type Members = Map<string, InlineFact>;

/** A fact's members on exactly these axes. Head office and eliminations count as members of the business axis. */
function keyOn(axes: Axis[], { dimensions }: InlineFact): string | undefined {
  const entries = Object.entries(dimensions).filter(
    ([axis, member]) => !(CONSOLIDATION.test(axis) && WHOLE_SEGMENT.test(member)),
  );
  const [only] = entries;
  if (entries.length === 1 && only && axes[0] === "business" && CONSOLIDATION.test(only[0])) return only[1];
  const members = axes.map((axis) => entries.find(([name]) => AXES[axis].test(name))?.[1]);
  if (!members.every(Boolean)) return undefined;
  const isCorporate =
    axes[0] === "business" &&
    entries.some(([axis, member]) => CONSOLIDATION.test(axis) && /Corporate/.test(member));
  return entries.length === axes.length + Number(isCorporate) ? members.join(" ") : undefined;
}

function membersOn(axes: Axis[], facts: InlineFact[]): Members {
  const members: Members = new Map();
  for (const fact of facts) {
    const key = keyOn(axes, fact);
    if (key && !members.has(key)) members.set(key, fact);
  }
  const real = [...members.values()].some(({ dimensions }) =>
    Object.keys(dimensions).some((name) => axes.some((axis) => AXES[axis].test(name))),
  );
  return real ? members : new Map();
}

/** A deduction can be tagged as a positive amount, and only printed in parentheses. */
const asPrinted = (fact: InlineFact): InlineFact =>
  fact.looksNegative && !fact.inLabel && fact.val > 0 ? { ...fact, val: -fact.val } : fact;

const isGross = ({ dimensions }: InlineFact): boolean =>
  Object.values(dimensions).some((member) => WHOLE_SEGMENT.test(member));

/** A segment's revenue can be tagged twice: with its sales to other segments, and without. This gives each reading. */
function grossAndNet(axes: Axis[], facts: InlineFact[]): InlineFact[][] {
  const byMember = group(facts, (fact) => keyOn(axes, fact));
  const isTwice = (fact: InlineFact): boolean | undefined =>
    byMember
      .get(keyOn(axes, fact))
      ?.some((other) => isGross(other) !== isGross(fact) && other.val !== fact.val);
  return [true, false].map((gross) => facts.filter((fact) => isGross(fact) === gross || !isTwice(fact)));
}

interface Breakdown {
  members: Members;
  total?: InlineFact | undefined;
  /** The members without which the rest add up to the total. Undefined if they never do. */
  extra?: string[] | undefined;
}

/** Of the concepts that are broken down on these axes, the first that adds up, or else the fullest. */
function breakdown(axes: Axis[], facts: InlineFact[], concepts: string[]): Breakdown {
  const totals = concepts.flatMap(
    (name) => facts.find((fact) => fact.name === name && Object.keys(fact.dimensions).length === 0) ?? [],
  );
  const relevant = facts.filter(({ name }) => concepts.includes(name));
  const onAxes = relevant.filter((fact) => keyOn(axes, fact));
  const options = [...concepts.map((name) => onAxes.filter((fact) => fact.name === name)), onAxes]
    .flatMap((some) => grossAndNet(axes, some))
    .map((some) => membersOn(axes, some.map(asPrinted)))
    .filter(({ size }) => size > 0);
  for (const members of options) {
    // Members that all lie within one member of another axis add up to that one.
    const [outer, ...others] = new Set([...members.keys()].map((key) => key.split(" ")[1]));
    const own =
      outer && others.length === 0 ? relevant.filter((fact) => keyOn(axes.slice(1), fact) === outer) : [];
    const keys = [...members.keys()];
    for (const total of [...totals, ...own]) {
      const extra = overlapping([...members.values()], total.val);
      if (extra) return { members, total, extra: extra.map((index) => keys[index] ?? "") };
    }
  }
  return { members: greatest(options, (each) => each.size) ?? new Map(), total: totals[0] };
}

/** Says so if the segments' operating income is not the company's, as when head office has no row. */
function profitNote({ members, total, extra }: Breakdown): string {
  return members.size > 0 && total && !extra
    ? ` Operating income does not add up to the reported ${formatAmount(total.val)}.`
    : "";
}

function segmentsOn(
  axis: Axis,
  facts: InlineFact[],
  report: TaggedReport,
  known: Map<string, string>,
): { segments: Segment[]; note?: string | undefined } {
  const options = [[axis], ...WITHIN[axis].map((other) => [axis, other])];
  const axes = options.find((each) => membersOn(each, facts).size > 0);
  if (!axes) return { segments: [] };
  const { members, total, extra } = breakdown(axes, facts, REVENUE);
  const income = breakdown(axes, facts, OPERATING_INCOME);
  const profits = income.members;
  const all = new Map([...members, ...[...profits].filter(([key]) => !members.has(key))]);
  const byRow = group(all.values(), ({ block }) => block);
  const names = new Map(
    [...all].map(([key, fact]) => {
      const parts = key.split(" ");
      const hasOwnRow = parts.length === 1 && byRow.get(fact.block)?.length === 1;
      const named = parts.map(
        (member) =>
          (parts.length > 1 && known.get(member)) || memberName(member, fact, report.blocks, hasOwnRow),
      );
      const name = known.get(key) ?? (axis === "business" ? named : named.toReversed()).join(": ");
      known.set(key, name);
      return [key, name];
    }),
  );
  function overlapOf(key: string, fact: InlineFact): string | undefined {
    if (extra && !extra.includes(key)) return undefined;
    const others = [...members].filter(([other]) => other !== key && !extra?.includes(other));
    const values = others.map(([, { val }]) => val);
    const parts = subsetAddingTo(values, fact.val, fact.precision / 2, 2);
    if (parts) return `the sum of ${parts.map((index) => names.get(others[index]?.[0] ?? "")).join(" + ")}`;
    return extra && "counted in other rows";
  }
  const segments = [...names].map(([key, name]): Segment => {
    const revenue = members.get(key);
    return { axis, name, revenue, profit: profits.get(key), overlap: revenue && overlapOf(key, revenue) };
  });
  if (members.size === 0) return { segments };
  const isPart = Object.keys(total?.dimensions ?? {}).length > 0;
  const whole = total
    ? `the reported ${isPart ? "subtotal" : "total"}, ${formatAmount(total.val)} (${total.concept})`
    : "any total in the filing";
  const without = extra?.length ? "without the overlapping rows, " : "";
  if (extra)
    return { segments, note: `by ${axis}: ${without}revenue adds up to ${whole}.${profitNote(income)}` };
  const isOver = total && sum(segments, ({ revenue, overlap }) => (overlap ? 0 : revenue?.val)) > total.val;
  const why = isOver
    ? "Rows overlap, or include sales between segments"
    : "Some revenue is not broken down, and rows may overlap";
  return {
    segments: isOver
      ? segments.map((each) => ({ ...each, overlap: each.overlap ?? "may overlap other rows" }))
      : segments,
    note: `by ${axis}: revenue does not add up to ${whole}. ${why}, so do not add them.${profitNote(income)}`,
  };
}

const CONCEPTS = new Set([...REVENUE, ...OPERATING_INCOME]);
export const isSegmentConcept = (name: string): boolean => CONCEPTS.has(name);

/**
 * One period's segments on every axis, and for each axis how it compares with the company's total.
 * `known` gathers the members' names, so that each keeps the first that it is given.
 */
export function segmentsOf(
  report: TaggedReport,
  span: Span,
  currency: string,
  known: Map<string, string>,
): { segments: Segment[]; notes: string[] } {
  const facts = report.facts
    .filter(({ start, end, unit }) => start === span.start && end === span.end && unit === currency)
    // Prose repeats a table's figures, rounded.
    .sort((a, b) => Number(a.inLabel) - Number(b.inLabel));
  const found = (Object.keys(AXES) as Axis[]).map((axis) => segmentsOn(axis, facts, report, known));
  return {
    segments: found.flatMap(({ segments }) => segments),
    notes: found.flatMap(({ note }) => note ?? []),
  };
}
