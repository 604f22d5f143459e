import type { KnownBlock, ModalView } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import { actions, button, context, preformatted, richText, section } from "../blocks.ts";
import { argumentElements, showArguments, type Mask } from "../cards/arguments.ts";
import { controlsFor } from "../cards/draw.ts";
import { originNotes, originWarnings, requestBlocks } from "../cards/origins.ts";
import { grantBlocks, justificationBlocks, summaryBlocks, totalBlocks } from "../cards/rule-facts.ts";
import { askedBy, outcomeText, headline } from "../cards/wording.ts";
import { splitText } from "../text/markdown.ts";
import { code, escape, reveal } from "../text/wire.ts";
import { modal } from "./modal.ts";

/** A view may hold 100 blocks and 250 KB. */
const PAGE = { blocks: 90, bytes: 60_000 };
const BLOCK_BYTES = 2900;

/** Every argument of one approval, or of all on a card, in full and a page at a time. */
export function detailsView(
  id: string,
  approvals: { approval: Approval; mask: Mask }[],
  page: number,
): ModalView {
  const pages: KnownBlock[][] = [];
  let bytes = Infinity;
  for (const block of approvals.flatMap(({ approval, mask }) => blocksOf(approval, mask))) {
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
  return modal("The whole call", [...(pages[at] ?? []), ...(pages.length > 1 ? paging : [])]);
}

function blocksOf(approval: Approval, mask: Mask): KnownBlock[] {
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
          ...(notes.length > 0 ? [richText({ type: "rich_text_section", elements: notes })] : []),
        ];
  });
  const previews = approval.previews.flatMap(({ tool, text }) => [
    context(`Preview, from ${code(tool)}:`),
    ...inFull(reveal(mask(text))),
  ]);
  const why = [approval.again ?? [], approval.needs.map((need) => escape(need.reason))].flat().join(" ");
  return [
    ...summaryBlocks(approval, mask),
    section(headline(approval)),
    ...requestBlocks(approval, mask),
    ...args,
    ...originWarnings([approval], mask),
    ...justificationBlocks([approval], mask),
    ...totalBlocks(approval.status === "pending" ? [approval] : []),
    ...previews,
    context(`${askedBy(approval)}. ${approval.status === "pending" ? why : outcomeText(approval)}`),
    ...grantBlocks(approval, mask),
    ...controlsFor(approval),
    { type: "divider" },
  ];
}
