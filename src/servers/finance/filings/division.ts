import { group, sum } from "d3-array";
import { formatAmount } from "../format.ts";
import { OPERATING_INCOME } from "../statements/revenue.ts";
import type { Block } from "./blocks.ts";
import { type Breakdown, breakdown, type Dimension, REVENUE } from "./breakdowns.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { memberName, rowLabel } from "./member-names.ts";
import { subsetAddingTo } from "./overlaps.ts";

export type Axis = Exclude<Dimension, "channel">;

export interface Segment {
  axis: Axis;
  name: string;
  revenue?: InlineFact | undefined;
  profit?: InlineFact | undefined;
  /** How it overlaps other members of its axis, if it does. */
  overlap?: string | undefined;
}

/** One period of a report. `known` gathers the members' names, so that each keeps the first that it is given. */
export interface Source {
  facts: InlineFact[];
  blocks: Block[];
  known: Map<string, string>;
}

export interface Division {
  segments: Segment[];
  /** Whether the revenue of those with no overlap is a reported total. */
  addsUp?: boolean;
  note?: string | undefined;
}

/** Says so if the segments' operating income is not the company's, as when head office has no row. */
function profitNote({ members, total, extra }: Breakdown): string {
  return members.size > 0 && total && !extra
    ? ` Operating income does not add up to the reported ${formatAmount(total.val)}.`
    : "";
}

/** The rows of one breakdown. `axes` has the one that is divided first, then those that it lies within. */
export function divide(axis: Axis, axes: Dimension[], { facts, blocks, known }: Source): Division {
  const { members, total, extra } = breakdown(axes, facts, REVENUE);
  const income = breakdown(axes, facts, OPERATING_INCOME);
  const profits = income.members;
  const all = new Map([...members, ...[...profits].filter(([key]) => !members.has(key))]);
  const byRow = group(all.values(), ({ block }) => block);
  const names = new Map(
    [...all].map(([key, fact]) => {
      const parts = key.split(" ");
      const outer = parts
        .slice(1)
        .map((member) => known.get(member) ?? memberName(member, fact, blocks, false));
      // A row's label may be that of what the member lies within.
      const hasOwnRow =
        byRow.get(fact.block)?.length === 1 &&
        (outer.length === 0 || (axis !== "business" && !outer.includes(rowLabel(fact, blocks))));
      const [own = ""] = parts;
      const named = [
        (outer.length > 0 && known.get(own)) || memberName(own, fact, blocks, hasOwnRow),
        ...outer,
      ];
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
    return {
      segments,
      addsUp: true,
      note: `by ${axis}: ${without}revenue adds up to ${whole}.${profitNote(income)}`,
    };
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
