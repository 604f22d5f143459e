import type { KnownBlock, ModalView } from "@slack/types";
import { isAlone, type Approval } from "../../../core/approval.ts";
import { count } from "../../../core/words.ts";
import { actions, button, context, localTime, section } from "../blocks.ts";
import { paragraph, preformatted, richText } from "../rich-blocks.ts";
import { argumentElements, showArguments, type Mask } from "../cards/arguments.ts";
import { numberOf, reasonBlocks } from "../cards/by-call.ts";
import { controlsFor, needBlocks, sharedControls, tally } from "../cards/draw.ts";
import { originNotes, originWarnings, requestBlocks } from "../cards/origins.ts";
import { grantBlocks, justificationBlocks, summaryBlocks, totalBlocks } from "../cards/rule-facts.ts";
import { askedBy, outcomeText, headline, type Mentions } from "../cards/wording.ts";
import { splitText } from "../text/markdown.ts";
import { code, reveal } from "../text/wire.ts";
import { modal } from "./modal.ts";
import type { OpenView } from "./open-views.ts";

/** A view may hold 100 blocks and 250 KB. */
const PAGE = { blocks: 90, bytes: 60_000 };
const BLOCK_BYTES = 2900;

export type LastClick = Pick<OpenView, "pressed" | "note">;

interface ShownApproval {
  approval: Approval;
  mask: Mask;
  /** What the reader's Approve would make of it, or why it would be refused. */
  afterVote: Approval | string;
}

/** Every argument of one approval, or of all on a card, in full and a page at a time. */
export function detailsView(
  { id, page }: { id: string; page: number },
  shown: ShownApproval[],
  mentions: Mentions,
  { pressed, note }: LastClick,
): ModalView {
  const refusal = note ? [section(`:no_entry_sign: ${note}`)] : [];
  const isAboutOne = shown.some(({ approval }) => approval.id === pressed);
  const blocks = shown.flatMap((each): KnownBlock[] => [
    ...blocksOf(each, mentions),
    ...(each.approval.id === pressed ? refusal : []),
    { type: "divider" },
  ]);
  const pages: KnownBlock[][] = [];
  let bytes = Infinity;
  for (const block of blocks) {
    const size = Buffer.byteLength(JSON.stringify(block));
    if (bytes + size > PAGE.bytes || pages.at(-1)?.length === PAGE.blocks) {
      pages.push([]);
      bytes = 0;
    }
    pages.at(-1)?.push(block);
    bytes += size;
  }
  const at = Math.min(page, pages.length - 1);
  const paging = [
    context(`Page ${at + 1} of ${pages.length}`),
    actions(
      at > 0 && button("page_back", "Previous", `${id} ${at - 1}`),
      at + 1 < pages.length && button("page_on", "Next", `${id} ${at + 1}`),
    ),
  ];
  const approvals = shown.map(({ approval }) => approval);
  const waiting = approvals.filter(({ status }) => status === "pending");
  const overview =
    shown.length > 1
      ? [
          section(`*${count(shown.length, "call")}:* ${tally(approvals)}`),
          ...(waiting.length > 0 ? [sharedControls(id, true)] : []),
          { type: "divider" } as const,
        ]
      : [];
  return modal("The whole call", [
    ...(isAboutOne ? [] : refusal),
    ...overview,
    ...(pages[at] ?? []),
    ...(pages.length > 1 ? paging : []),
  ]);
}

function voteEffect(afterVote: Approval | string): KnownBlock[] {
  if (typeof afterVote === "string") return [];
  if (afterVote.status === "approved") return [section("*Yours is the last approval that it needs to run.*")];
  return [section("After yours, it still needs another approval.")];
}

function blocksOf({ approval, mask, afterVote }: ShownApproval, mentions: Mentions): KnownBlock[] {
  const inFull = (text: string): KnownBlock[] =>
    splitText(text, BLOCK_BYTES).map((part) => richText(preformatted(part)));
  const keys = Object.keys(approval.args);
  const args = showArguments(approval.args, mask).flatMap((shown, index) => {
    const notes = originNotes(approval, mask, keys[index], "details");
    const short = Buffer.byteLength(shown.name + shown.value) < BLOCK_BYTES;
    return short
      ? [richText(...argumentElements(shown, notes))]
      : [
          ...inFull(`${shown.name}:`),
          ...inFull(shown.value),
          ...(notes.length > 0 ? [richText(paragraph(...notes))] : []),
        ];
  });
  const previews = approval.previews.flatMap(({ tool, text }) => [
    context(`Preview, from ${code(tool)}:`),
    ...inFull(reveal(mask(text))),
  ]);
  const { id, status, again, expiresAt } = approval;
  const pending = status === "pending";
  const state = pending
    ? [
        ...(again ? [section(`:warning: *Asked again.* ${again}`)] : []),
        ...needBlocks([approval], mentions),
        ...voteEffect(afterVote),
      ]
    : [section(outcomeText(approval)), ...reasonBlocks([approval], mask)];
  return [
    ...summaryBlocks(approval, mask),
    section(`${isAlone(id) ? "" : `*Call ${numberOf(approval)}* `}${headline(approval)}`),
    ...requestBlocks(approval, mask),
    ...args,
    ...originWarnings([approval], mask),
    ...justificationBlocks([approval], mask),
    ...totalBlocks(pending ? [approval] : []),
    ...previews,
    ...state,
    context(`${askedBy(approval)}${pending && expiresAt ? ` · Expires ${localTime(expiresAt)}` : ""}`),
    ...grantBlocks(approval, mask),
    ...controlsFor(approval),
  ];
}
