import { group, sum } from "d3-array";
import { formatAmount } from "../format.ts";
import { OPERATING_INCOME } from "../statements/revenue.ts";
import {
  type Breakdown,
  breakdown,
  type Dimension,
  isCompanyWide,
  membersOn,
  REVENUE,
  type Source,
} from "./breakdowns.ts";
import type { InlineFact } from "./inline-xbrl.ts";
import { CORPORATE, describeTotal, memberName, rowLabel } from "./member-names.ts";
import { subsetAddingTo } from "./overlaps.ts";
import { profitNote, type ReconcilingItem, reconcilingItems } from "./reconciliation.ts";

export type Axis = Exclude<Dimension, "channel">;

export interface Segment {
  axis: Axis;
  name: string;
  revenue?: InlineFact | undefined;
  profit?: InlineFact | undefined;
  /** The lines whose sum is its operating income, if that has no tag. */
  items?: ReconcilingItem[];
  /** How it overlaps other members of its axis, if it does. */
  overlap?: string | undefined;
}

export interface Division {
  segments: Segment[];
  /** Whether the revenue of those with no overlap is a reported total. */
  addsUp?: boolean;
  /** That total, if it is only a part of the revenue. */
  narrower?: InlineFact | undefined;
  note?: string | undefined;
}

/** Where the rows' operating income is not the company's: a row for the difference if the filing prints its parts, and a note. */
function reconcile(axis: Axis, listed: Segment[], income: Breakdown, source: Source): Division {
  if (income.members.size === 0 || !income.total || income.extra) return { segments: listed };
  const earned = sum(listed, ({ profit, overlap }) => (overlap ? 0 : profit?.val));
  const items = axis === "business" ? reconcilingItems(income, earned, source) : [];
  const corporate = listed.find((each) => each.name === CORPORATE);
  const name = corporate?.profit ? "Reconciling items" : CORPORATE;
  const note = profitNote(income.total.val, earned, items, name);
  if (items.length === 0) return { segments: listed, note };
  const own = listed.find((each) => each.name === name);
  return { segments: [...listed.filter((each) => each !== own), { ...own, axis, name, items }], note };
}

/** Where the members divide only a part of the revenue: what is left out, and each one's own total, if it has one. */
function narrowerNote(
  { members, total, wider }: Breakdown,
  axes: Dimension[],
  source: Source,
): string | undefined {
  if (!total || !wider) return undefined;
  const totals = membersOn(
    axes,
    source.facts.filter(({ name }) => name === wider.name),
  );
  const own = [...totals]
    .filter(([key]) => members.has(key))
    .map(([key, { val }]) => `${source.known.get(key)} had total revenue of ${formatAmount(val)}.`);
  const note = `That is narrower than ${describeTotal(wider, source)}: the rows' revenue leaves out ${formatAmount(wider.val - total.val)}.`;
  return [note, ...own].join(" ");
}

/** The rows of one breakdown. `axes` has the one that is divided first, then those that it lies within. */
export function divide(axis: Axis, axes: Dimension[], source: Source): Division {
  const { facts, blocks, known } = source;
  const sales = breakdown(axes, facts, REVENUE);
  const { members, total, wider, extra } = sales;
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
  const listed = [...names].map(([key, name]): Segment => {
    const revenue = members.get(key);
    return { axis, name, revenue, profit: profits.get(key), overlap: revenue && overlapOf(key, revenue) };
  });
  const { segments, note: onProfit } = reconcile(axis, listed, income, source);
  const noteOf = (...sentences: (string | undefined)[]): string =>
    `by ${axis}: ${[...sentences, onProfit].filter(Boolean).join(" ")}`;
  if (members.size === 0) return { segments, note: onProfit && noteOf() };
  const whole = total
    ? `${isCompanyWide(total) ? "" : "a subtotal, "}${describeTotal(total, source)}`
    : "any total in the filing";
  const without = extra?.length ? "without the overlapping rows, " : "";
  if (extra)
    return {
      segments,
      addsUp: true,
      narrower: wider && total,
      note: noteOf(`${without}revenue adds up to ${whole}.`, narrowerNote(sales, axes, source)),
    };
  const isOver = total && sum(segments, ({ revenue, overlap }) => (overlap ? 0 : revenue?.val)) > total.val;
  const why = isOver
    ? "Rows overlap, or include sales between segments"
    : "Some revenue is not broken down, and rows may overlap";
  return {
    segments: isOver
      ? segments.map((each) => ({ ...each, overlap: each.overlap ?? "may overlap other rows" }))
      : segments,
    note: noteOf(`revenue does not add up to ${whole}. ${why}, so do not add them.`),
  };
}
