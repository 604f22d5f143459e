import type { KnownBlock, RichTextElement } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import { mapText } from "../../../core/json.ts";
import { isOdd, type Origin, type Source } from "../../../core/origins.ts";
import { clipLine, count, listed } from "../../../core/words.ts";
import { context, plainContext } from "../blocks.ts";
import { quotation, span } from "../rich-blocks.ts";
import { reveal } from "../text/wire.ts";
import { isMasked, spellLookAlikes, type Mask } from "./arguments.ts";

/** How many values are named beside one argument or one call. The odd ones come first. */
const MOST_NAMED = { list: 2, card: 3, details: 30 };
const LONGEST = { value: 80, name: 60 };

const shown = (text: string, mask: Mask, length: number): string =>
  clipLine(reveal(spellLookAlikes(mask(text))), length);

function nameOf({ kind, name = "" }: Source, mask: Mask): string {
  const own = shown(name, mask, LONGEST.name);
  return {
    requester: "the requester",
    instruction: "the agent's instruction",
    tool: own,
    memory: "a saved memory",
    alert: "the alert",
    person: own,
    file: `the file ${own}`,
    quote: name === "an attachment" ? "a forward or attachment" : own,
  }[kind];
}

function describe(origin: Origin, { circumstances }: Approval, mask: Mask): string {
  const names = (sources: Source[], joiner?: "or"): string =>
    listed(
      sources.slice(0, 2).map((source) => nameOf(source, mask)),
      joiner,
    );
  const [first] = origin.sources;
  const outside = origin.sources.filter(({ untrusted }) => untrusted);
  if (!first) {
    const unread = circumstances?.origins?.unread ?? [];
    return unread.length > 0
      ? `in no message or result: made up, or from ${names(unread, "or")}, which I cannot search`
      : "from nobody: it is in no message or result";
  }
  if (first.untrusted) return `from ${names(outside)}, which outsiders can write`;
  if (first.kind === "person") return `from ${names([first])}, not the requester`;
  return `from ${names([first, ...(first.kind === "requester" ? [] : outside)])}`;
}

/** What to put after one argument of a call. With no `argument`, the odd values of the whole call. */
export function originNotes(
  approval: Approval,
  mask: Mask,
  argument?: string,
  where: keyof typeof MOST_NAMED = argument === undefined ? "list" : "card",
): RichTextElement[] {
  const all = (approval.circumstances?.origins?.values ?? [])
    .filter((origin) => (argument === undefined ? isOdd(origin) : origin.argument === argument))
    .sort((a, b) => oddness(b) - oddness(a));
  const named = all.slice(0, MOST_NAMED[where]);
  const notes = named.flatMap((origin): RichTextElement[] => {
    const given = approval.args[origin.argument];
    const isWhole = typeof given !== "object" && String(given).trim() === origin.value;
    // Part of a secret is not recognised as one, so a value is shown only if it survives the masking of its argument.
    const isHidden = isMasked(given ?? null, mask) && !survives(origin, approval, mask);
    const value = isHidden ? "[masked]" : shown(origin.value, mask, LONGEST.value);
    const words = describe(origin, approval, mask);
    const note = isOdd(origin) ? span(` ⚠️ ${words}`, "bold") : span(` ${words}`, "italic");
    if (isWhole && argument !== undefined) return isOdd(origin) ? [span("\n↳"), note] : [note];
    return [span("\n↳ "), span(value, "code"), note];
  });
  const more = all.slice(named.length).filter(isOdd).length;
  const rest = `\n⚠️ …and ${count(more, "more value")} that neither the requester nor a trusted tool supplied`;
  return more > 0 ? [...notes, span(rest, "bold")] : notes;
}

/** Values that the model made up must not crowd out one that an outsider planted. */
function oddness(origin: Origin): number {
  return isOdd(origin) ? 1 + Math.sign(origin.sources.length) : 0;
}

function survives({ argument, value }: Origin, { args }: Approval, mask: Mask): boolean {
  return JSON.stringify(mapText(args[argument], mask)).includes(JSON.stringify(value).slice(1, -1));
}

/** The requester's own words. A withdrawn card drops them, since their message may have been deleted. */
export function requestBlocks({ request, status }: Approval, mask: Mask): KnownBlock[] {
  if (!request || status === "withdrawn") return [];
  return [quotation(span("The request: ", "bold"), span(reveal(mask(request))))];
}

/** What else an approver should know. `isListed` says whether a value is marked where its argument stands. */
export function originWarnings(
  approvals: Approval[],
  mask: Mask,
  isListed: (approval: Approval, origin: Origin) => boolean = () => true,
): KnownBlock[] {
  const waiting = approvals.filter(({ status }) => status === "pending");
  const all = waiting.flatMap(({ circumstances }) => circumstances?.origins ?? []);
  const unlisted = waiting.flatMap((approval) =>
    (approval.circumstances?.origins?.values ?? []).filter(
      (origin) => isOdd(origin) && !isListed(approval, origin),
    ),
  );
  const untraced = all.reduce((sum, origins) => sum + (origins.untraced ?? 0), 0);
  const outside = new Set(
    all
      .flatMap(({ untrusted, typed }) => (typed ? [] : (untrusted?.sources ?? [])))
      .map((source) => nameOf(source, mask)),
  );
  const lines = [
    unlisted.length > 0 &&
      `:warning: *Neither the requester nor a trusted tool supplied ${count(unlisted.length, "value")} under Details.*`,
    untraced > 0 &&
      `:warning: *There are too many values, so I did not trace ${untraced.toLocaleString("en")} of them.*`,
  ].filter(Boolean);
  const read = `The model has read text that outsiders can write: ${listed([...outside].slice(0, 4))}.`;
  return [
    ...(lines.length > 0 ? [context(lines.join("\n"))] : []),
    ...(outside.size > 0 ? [plainContext(read, 500)] : []),
  ];
}
