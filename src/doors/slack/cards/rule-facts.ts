import type { KnownBlock } from "@slack/types";
import { grantOffered, type Approval, type ShownTotal } from "../../../core/approval.ts";
import { Exact, formatDecimal } from "../../../core/decimal.ts";
import { describeScope } from "../../../core/grant-scope.ts";
import { formatMoney } from "../../../core/money.ts";
import { atMost, count, duration, listed } from "../../../core/words.ts";
import { context, header, section } from "../blocks.ts";
import { paragraph, richText, span } from "../rich-blocks.ts";
import { code, escape, reveal } from "../text/wire.ts";
import { spellLookAlikes, type Mask } from "./arguments.ts";
import { numberOf } from "./by-call.ts";

const MOST_LINES = 8;

export function summaryOf({ summary }: Approval, mask: Mask): string | undefined {
  return summary && reveal(spellLookAlikes(mask(summary)));
}

export function summaryBlocks(approval: Approval, mask: Mask): KnownBlock[] {
  const summary = summaryOf(approval, mask);
  return summary ? [header(summary)] : [];
}

export function justificationBlocks(approvals: Approval[], mask: Mask): KnownBlock[] {
  const given = new Set(approvals.flatMap(({ circumstances }) => circumstances?.justification ?? []));
  const sections = [...given]
    .slice(0, MOST_LINES)
    .map((text) => paragraph(span("Justification: ", "bold"), span(reveal(mask(text)))));
  return sections.length > 0 ? [richText(...sections)] : [];
}

/** Each total that some waiting calls count towards, and what they would make of it. */
export function totalBlocks(waiting: Approval[]): KnownBlock[] {
  const byKey = new Map<string, [ShownTotal, ...ShownTotal[]]>();
  for (const total of waiting.flatMap(({ totals }) => totals ?? []))
    byKey.set(total.key, [total, ...(byKey.get(total.key) ?? [])]);
  const lines = [...byKey.values()].map((totals) => {
    const [{ key }] = totals;
    const first = waiting.find((approval) => approval.totals?.some((total) => total.key === key));
    const isSplit = totals.length < waiting.length && first;
    return totalLine(totals, isSplit ? ` as call ${numberOf(first)}` : "");
  });
  const shown = atMost(lines, MOST_LINES, (rest) => `…and ${count(rest, "more total")}, under *Details*.`);
  return lines.length > 0 ? [section(shown.join("\n"))] : [];
}

function totalLine(totals: [ShownTotal, ...ShownTotal[]], sameAs: string): string {
  const [{ name, by, per, only, unit }] = totals;
  const format = (amount: Exact): string => (unit ? formatMoney(amount, unit) : formatDecimal(amount));
  const terms = [
    `in ${duration(per)}`,
    by.length > 0 && `for the same ${escape(listed(by))}${sameAs}`,
    only && "without approved calls",
  ];
  const label = `*Total* ${code(name)} (${terms.filter(Boolean).join(", ")}):`;
  const amounts = totals.flatMap(({ adds }) => adds ?? []);
  const earlier = totals.flatMap(({ before }) => before ?? []);
  if (amounts.length < totals.length)
    return `${label} not known, since an amount or what it is kept by is missing.`;
  const adds = Exact.sum(...amounts);
  const added = `${totals.length > 1 ? `These ${totals.length} calls add` : "This call adds"} ${format(adds)}`;
  if (earlier.length < totals.length) return `${label} not known, since it cannot be read. ${added}.`;
  const before = Exact.max(...earlier);
  return `${label} ${format(before)} so far. ${added}, which makes *${format(before.plus(adds))}*.`;
}

/** What the button that gives a grant would allow. */
export function grantBlocks(approval: Approval, mask: Mask): KnownBlock[] {
  const { status, args, fixed = [], needs, circumstances } = approval;
  if (status !== "pending" || grantOffered(approval) === undefined) return [];
  const scope = escape(reveal(describeScope({ args, fixed, needs }, mask)));
  const preview = circumstances?.previews ? " What the rules test in the preview must be the same too." : "";
  return [context(`A grant would cover calls with ${scope}.${preview}`)];
}
