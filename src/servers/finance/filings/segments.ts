import { group, groups } from "d3-array";
import type { Span } from "../statements/facts.ts";
import { OPERATING_INCOME } from "../statements/revenue.ts";
import type { TaggedReport } from "./archive.ts";
import { type Dimension, keyOn, membersOn, outerOf, REVENUE, type Source } from "./breakdowns.ts";
import { type Axis, divide, type Division, type Segment } from "./division.ts";
import { describeTotal } from "./member-names.ts";
import { revenueLines } from "./revenue-lines.ts";

/** An axis that is reported only within another is listed by both. */
const WITHIN: Record<Axis, Axis[]> = {
  business: ["geography", "product"],
  product: ["business"],
  geography: ["product", "business"],
};
/** Breakdowns that a filing may print besides the main one of an axis. Each divides revenue that is listed already. */
const FURTHER: [Axis, Dimension[]][] = [
  ["product", ["product", "business"]],
  ["product", ["product", "geography", "business"]],
  ["product", ["channel"]],
  ["product", ["channel", "business"]],
  ["geography", ["geography", "business"]],
  ["geography", ["geography", "product"]],
];

const CONCEPTS = new Set([...REVENUE, ...OPERATING_INCOME]);
export const isSegmentConcept = (name: string): boolean => CONCEPTS.has(name);

/** A name such as "Shops: Canada" as that of the whole, which lies on `depth` axes, and that of the part. */
function splitName({ name }: Segment, depth: number): { whole: string; part: string } {
  const names = name.split(": ");
  return { whole: names.slice(0, depth).join(": "), part: names.slice(depth).join(": ") };
}

/** A further breakdown. Its rows all overlap, and are set against the segment that they divide. */
function subdivide(axis: Axis, axes: Dimension[], source: Source, main: Set<string>): Division {
  const wholes = new Set([...membersOn(axes, source.facts).keys()].map(outerOf));
  const byWhole = group(source.facts, (fact) => {
    const key = keyOn(axes, fact);
    return key ? outerOf(key) : keyOn(axes.slice(1), fact);
  });
  const divisions = [...wholes].map((whole) => {
    const facts = byWhole.get(whole) ?? [];
    const hasTotal = facts.some((fact) => REVENUE.includes(fact.name) && !keyOn(axes, fact));
    return { ...divide(axis, axes, { ...source, facts }), hasTotal };
  });
  const by = axes[0] === "channel" ? "channel or customer" : axis;
  const wholeOf = (each: Segment): string => splitName(each, axes.length - 1).whole || "the company";
  const segments = divisions
    .flatMap((each) => each.segments)
    .map((each) => {
      const { whole, part } = splitName(each, axes.length - 1);
      const within = `part of ${wholeOf(each)}${by === axis ? "" : `, by ${by}`}`;
      return {
        ...each,
        // Beside a row for all of Canada, a part is "Shops (Canada)". As "Shops: Canada", it would go by "Canada" too.
        name: whole && main.has(part) ? `${whole} (${part})` : each.name,
        overlap: each.overlap ? `${within}; ${each.overlap}` : within,
      };
    });
  const withRevenue = divisions.filter((each) => each.segments.some(({ revenue }) => revenue));
  const verdictOf = ({ addsUp, narrower, hasTotal }: (typeof divisions)[number], whose = "its"): string => {
    if (!hasTotal) return `cannot be set against ${whose} revenue, which is not tagged`;
    return narrower
      ? `add up to ${describeTotal(narrower, source)}, which is narrower than ${whose} total revenue`
      : `${addsUp ? "add" : "do not add"} up to ${whose} revenue`;
  };
  const verdicts = groups(withRevenue, (each) => verdictOf(each)).map(([alone, some]) => {
    const names = new Set(some.flatMap((each) => each.segments.map(wholeOf)));
    const verdict = names.size > 1 && some[0] ? verdictOf(some[0], "each one's") : alone;
    return `by ${by} within ${[...names].join("; ")}: the parts ${verdict}.`;
  });
  return { segments, note: verdicts.join(" ") };
}

export interface Listing {
  segments: Segment[];
  notes: string[];
}

const together = (divisions: Division[]): Listing => ({
  segments: divisions.flatMap(({ segments }) => segments),
  notes: divisions.flatMap(({ note }) => note || []),
});

/** One period's segments on every axis, then their parts, and how each breakdown compares with its total. */
export function segmentsOf(
  { facts: all, blocks }: TaggedReport,
  span: Span,
  currency: string,
  known: Source["known"],
): { main: Listing; finer: Listing } {
  const ofPeriod = all
    .filter(({ start, end, unit }) => start === span.start && end === span.end && unit === currency)
    // Prose repeats a table's figures, rounded.
    .sort((a, b) => Number(a.inLabel) - Number(b.inLabel));
  const printed = ofPeriod.filter(({ inLabel, block }) => !inLabel && blocks[block]?.cells);
  const rows = group(printed, ({ block }) => block);
  const source = { facts: ofPeriod.filter(({ name }) => isSegmentConcept(name)), rows, blocks, known };
  const main = (Object.keys(WITHIN) as Axis[]).flatMap((axis) => {
    const options = [[axis], ...WITHIN[axis].map((other) => [axis, other])];
    const axes = options.find((each) => membersOn(each, source.facts).size > 0);
    return axes ? [{ axes, ...divide(axis, axes, source) }] : [];
  });
  const listed = new Set(main.map(({ axes }) => axes.toSorted().join()));
  const further = FURTHER.filter(([, axes]) => !listed.has(axes.toSorted().join()));
  const names = new Set(main.flatMap((each) => each.segments.map(({ name }) => name)));
  const parts = further.map(([axis, axes]) => subdivide(axis, axes, source, names));
  const lines = revenueLines(together([...main, ...parts]).segments, source);
  return { main: together(main), finer: together([...parts, { segments: lines }]) };
}
