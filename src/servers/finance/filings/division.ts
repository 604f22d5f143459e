import { sum } from "d3-array";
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
import { CORPORATE, describeTotal, namesOf } from "./member-names.ts";
import { addUpTo, subsetAddingTo } from "./overlaps.ts";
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

/** Members whose operating income equals that of some segments only by chance. */
const NO_SEGMENT = /Corporate|Eliminat|Unallocated|Reconcil/;

/** The other members that add up to this one, if it may be their subtotal. */
function summedBy(key: string, { members, extra }: Breakdown): string[] | undefined {
  const fact = members.get(key);
  if (!fact || (extra && !extra.includes(key))) return undefined;
  const others = [...members].filter(([other]) => other !== key && !extra?.includes(other));
  const values = others.map(([, { val }]) => val);
  return subsetAddingTo(values, fact.val, fact.precision / 2, 2)?.map((index) => others[index]?.[0] ?? "");
}

/** Where the rows' operating income is not the company's: a row for the difference if the filing prints its parts, and a note. */
function reconcile(
  axis: Axis,
  listed: Segment[],
  income: Breakdown,
  counted: InlineFact[],
  source: Source,
): Division {
  const { total, extra } = income;
  if (counted.length === 0 || !total || extra?.length === 0 || addUpTo(counted, total.val))
    return { segments: listed };
  const earned = sum(counted, ({ val }) => val);
  const items = axis === "business" ? reconcilingItems(income, earned, source) : [];
  const corporate = listed.find((each) => each.name === CORPORATE);
  const name = corporate?.profit ? "Reconciling items" : CORPORATE;
  const note = profitNote(total.val, earned, items, name);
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
  const sales = breakdown(axes, source.facts, REVENUE);
  const { members, total, wider, extra } = sales;
  const income = breakdown(axes, source.facts, OPERATING_INCOME);
  const profits = income.members;
  const all = new Map([...members, ...[...profits].filter(([key]) => !members.has(key))]);
  const names = namesOf(axis, all, source);
  const counted: InlineFact[] = [];
  const listed = [...names].map(([key, name]): Segment => {
    const [revenue, profit] = [members.get(key), profits.get(key)];
    const parts = revenue || !NO_SEGMENT.test(key) ? summedBy(key, revenue ? sales : income) : undefined;
    const isExtra = extra?.includes(key);
    // A subtotal's operating income counts where its parts have none of their own.
    if (profit && !(parts ? parts.some((part) => profits.has(part)) : isExtra)) counted.push(profit);
    const sumOf = parts && `the sum of ${parts.map((part) => names.get(part)).join(" + ")}`;
    return { axis, name, revenue, profit, overlap: sumOf ?? (isExtra ? "counted in other rows" : undefined) };
  });
  const { segments, note: onProfit } = reconcile(axis, listed, income, counted, source);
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
