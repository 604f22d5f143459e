import type { KnownBlock } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import { getOrInsert } from "../../../core/maps.ts";
import { clip } from "../../../core/words.ts";
import { quotation, span } from "../rich-blocks.ts";
import { reveal } from "../text/wire.ts";
import type { Mask } from "./arguments.ts";

const MOST_REASONS = 5;

/** A call's place on its card, from 1. */
export function numberOf({ id }: Approval): number {
  return Number(id.split(".").at(-1)) + 1;
}

/** Such as `Calls 1–3, 7`. */
function callNumbers(approvals: Approval[]): string {
  const numbers = [...new Set(approvals.map(numberOf))];
  const ranges = numbers
    .filter((number) => !numbers.includes(number - 1))
    .map((first) => {
      const last = numbers.find((number) => number >= first && !numbers.includes(number + 1));
      return last === first ? first : `${first}–${last}`;
    });
  return `${numbers.length > 1 ? "Calls" : "Call"} ${ranges.join(", ")}`;
}

/** Each different line about some of a card's calls, once. A line that is not true of all of `card` says which calls it is for. */
export function byCall(card: Approval[], linesOf: (approval: Approval) => string[]): string[] {
  const calls = new Map<string, Set<Approval>>();
  for (const approval of card)
    for (const line of linesOf(approval)) getOrInsert(calls, line, () => new Set()).add(approval);
  return [...calls].map(([line, some]) =>
    some.size === card.length ? line : `${callNumbers([...some])}: ${line}`,
  );
}

/** Why calls were denied, or what went wrong with them. */
export function reasonBlocks(card: Approval[], mask: Mask): KnownBlock[] {
  const length = card.length === 1 ? 500 : 200;
  const lines = byCall(card, ({ detail, status }) =>
    detail && status !== "unknown" ? [clip(reveal(mask(detail)), length)] : [],
  );
  const shown =
    lines.length > MOST_REASONS ? [...lines.slice(0, MOST_REASONS), "More are under Details."] : lines;
  return shown.map((text) => quotation(span(text)));
}
