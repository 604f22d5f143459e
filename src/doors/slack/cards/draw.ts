import type { Button, KnownBlock, Overflow } from "@slack/types";
import { cardOf, grantOffered, isAlone, type Approval } from "../../../core/approval.ts";
import { groupBy } from "../../../core/maps.ts";
import { clip, count, duration, listed } from "../../../core/words.ts";
import { actions, button, context, localTime, plain, section, type ActionId } from "../blocks.ts";
import { paragraph, preformatted, richText, span } from "../rich-blocks.ts";
import type { Content } from "../text/markdown.ts";
import { code, escape, reveal } from "../text/wire.ts";
import { argumentsBlock, argumentsLine, isMasked, isOnCard, type Mask } from "./arguments.ts";
import { byCall, reasonBlocks } from "./by-call.ts";
import { originNotes, originWarnings, requestBlocks } from "./origins.ts";
import { grantBlocks, justificationBlocks, summaryBlocks, summaryOf, totalBlocks } from "./rule-facts.ts";
import { askedBy, outcomeText, headline, needLines, STATES, type Mentions } from "./wording.ts";

const PREVIEW = { count: 3, length: 1000 };
const NEEDS_SHOWN = 8;
const LISTED = { calls: 20, length: 200 };

const CUT = ":scissors: Some of this is cut. Press *Details* to see all of it.";
const MASKED =
  ":see_no_evil: Some of this is masked as a secret, and the tool gets it unmasked. *Details* shows approvers all but the bot's own secrets.";

/** A card, from the present state of its approvals and nothing else. */
export function drawCard(approvals: Approval[], mentions: Mentions, mask: Mask): Content {
  const [first] = approvals;
  if (!first) return { text: "This card is no longer kept.", blocks: [] };
  const shared = !isAlone(first.id);
  const waiting = approvals.filter(({ status }) => status === "pending");
  const title = shared
    ? `${count(approvals.length, "call")}: ${tally(approvals)}`
    : `${STATES[first.status].label}: ${escape(clip(first.tool, 200))}`;
  const expiresAt = Math.min(...waiting.map((approval) => approval.expiresAt ?? Infinity));
  const footer = [
    askedBy(first),
    expiresAt < Infinity && `Expires ${localTime(expiresAt)}`,
    waiting.length > 0 &&
      first.requester.kind === "client" &&
      "Once approved it runs, even if the client has left",
  ];
  const { body, controls } = shared
    ? sharedCard(approvals, waiting, mentions, mask)
    : singleCard(first, mentions, mask);
  return {
    // Slack takes notifications from this text.
    text: [title, ...(waiting.length > 0 ? mentions.values() : [])].join(" "),
    blocks: [...body, context(footer.filter(Boolean).join(" · ")), ...controls],
  };
}

interface Layout {
  body: KnownBlock[];
  controls: KnownBlock[];
}

function singleCard(approval: Approval, mentions: Mentions, mask: Mask): Layout {
  const { id, status, again } = approval;
  const pending = status === "pending";
  const args = argumentsBlock(approval.args, mask, (argument) => originNotes(approval, mask, argument));
  const unmasked = pending ? approval.previews : [];
  const previews = unmasked.map((preview) => ({ ...preview, text: reveal(mask(preview.text)) }));
  const cut =
    args.cut || previews.length > PREVIEW.count || previews.some(({ text }) => text.length > PREVIEW.length);
  const masked = isMasked([approval.args, unmasked.map(({ text }) => text)], mask);
  const body = [
    ...summaryBlocks(approval, mask),
    section(headline(approval)),
    ...requestBlocks(approval, mask),
    args.block,
    ...originWarnings([approval], mask, ({ args: all }, { argument }) => isOnCard(all, argument)),
    ...justificationBlocks([approval], mask),
    ...totalBlocks(pending ? [approval] : []),
    ...previews
      .slice(0, PREVIEW.count)
      .flatMap(({ tool, ok, text }) => [
        context(`${ok ? "Preview" : "The preview failed"}, from ${code(tool)}:`),
        richText(preformatted(clip(text, PREVIEW.length))),
      ]),
    ...(cut ? [context(CUT)] : []),
    ...(masked ? [context(MASKED)] : []),
    ...(pending && again ? [section(`:warning: *Asked again.* ${again}`)] : []),
    ...(pending ? needBlocks([approval], mentions) : [section(outcomeText(approval))]),
    ...grantBlocks(approval, mask),
    ...reasonBlocks([approval], mask),
  ];
  const details = button("details", "Details", id);
  const controls = controlsFor(approval, details);
  return { body, controls: controls.length === 0 && (cut || masked) ? [actions(details)] : controls };
}

/** The buttons for one approval, on a card or in its details. */
export function controlsFor(approval: Approval, details?: Button): KnownBlock[] {
  const { id, status, finding } = approval;
  if (status === "unknown" && !finding) {
    return [
      actions(
        button("happened", "It happened", id),
        button("did_not_happen", "It did not", id),
        button("run_again", "Run again", id),
        details,
      ),
    ];
  }
  if (status === "approved") return [actions(button("withdraw", "Withdraw", id), details)];
  if (status !== "pending") return [];
  const grant = grantOffered(approval);
  return [
    actions(
      button("approve", "Approve", id, "primary"),
      button("deny", "Deny", id, "danger"),
      details,
      grant !== undefined && button("approve_and_grant", `Allow here for ${duration(grant)}`, id),
      more(id),
    ),
  ];
}

function more(id: string): Overflow {
  const option = (action: ActionId, label: string) => ({ text: plain(label), value: `${action} ${id}` });
  const options = [
    option("edit", "Edit…"),
    option("deny_with_reason", "Give a reason and deny…"),
    option("withdraw", "Withdraw my request"),
  ];
  return { type: "overflow", action_id: "more", options };
}

function sharedCard(approvals: Approval[], waiting: Approval[], mentions: Mentions, mask: Mask): Layout {
  const card = cardOf(approvals[0]?.id ?? "");
  const lines = approvals.map((approval) => ({
    approval,
    summary: summaryOf(approval, mask),
    line: `${reveal(approval.tool)} ${argumentsLine(approval.args, mask)}`,
  }));
  const cut =
    lines.length > LISTED.calls ||
    lines.some(({ line, approval }) => line.length > LISTED.length || approval.previews.length > 0);
  const items = lines
    .slice(0, LISTED.calls)
    .map(({ approval, summary, line }) =>
      paragraph(
        ...(summary ? [span(`${clip(summary, LISTED.length)}\n`, "bold")] : []),
        span(clip(line, LISTED.length), "code"),
        ...(approval.status === "pending" ? [] : [span(` ${STATES[approval.status].label}`, "bold")]),
        ...originNotes(approval, mask),
      ),
    );
  const outcomes = byCall(approvals, (each) => (each.status === "pending" ? [] : [outcomeText(each)]));
  const repeatReasons = waiting.flatMap(({ again }) => again ?? []);
  const emoji =
    STATES[(waiting[0] ?? approvals.find(({ status }) => status !== "done"))?.status ?? "done"].emoji;
  const body = [
    section(`${emoji} *${count(approvals.length, "call")}:* ${tally(approvals)}`),
    ...approvals.slice(0, 1).flatMap((first) => requestBlocks(first, mask)),
    richText({ type: "rich_text_list", style: "ordered", elements: items }),
    ...originWarnings(approvals, mask, (approval) => approvals.indexOf(approval) < LISTED.calls),
    ...justificationBlocks(approvals, mask),
    ...totalBlocks(waiting),
    ...(cut ? [context(CUT)] : []),
    ...(approvals.some(({ args }) => isMasked(args, mask)) ? [context(MASKED)] : []),
    ...(repeatReasons.length > 0
      ? [section(`:warning: *Some are asked again.* ${[...new Set(repeatReasons)].join(" ")}`)]
      : []),
    ...needBlocks(waiting, mentions),
    ...(outcomes.length > 0 ? [section(outcomes.join("\n"))] : []),
    ...reasonBlocks(approvals, mask),
  ];
  const controls = sharedControls(card, waiting.length > 0, button("details", "Details", card));
  const unsettled = approvals.flatMap((approval, index) =>
    approval.status === "unknown" && !approval.finding
      ? [context(`Call ${index + 1}: did it happen?`), ...controlsFor(approval)]
      : [],
  );
  return { body, controls: [...unsettled.slice(0, 10), controls] };
}

/** The buttons for all the calls of a shared card. */
export function sharedControls(card: string, open: boolean, details?: Button): KnownBlock {
  return actions(
    open && button("approve", "Approve all", card, "primary"),
    open && button("deny", "Deny all", card, "danger"),
    open && button("pick", "Pick…", card),
    details,
    open && button("withdraw", "Withdraw", card),
  );
}

export function needBlocks(approvals: Approval[], mentions: Mentions): KnownBlock[] {
  const lines = byCall(approvals, (approval) => needLines(approval, mentions));
  const rest =
    lines.length > NEEDS_SHOWN ? [context(`…and ${count(lines.length - NEEDS_SHOWN, "more rule")}.`)] : [];
  return [...lines.slice(0, NEEDS_SHOWN).map((line) => section(line)), ...rest];
}

export function tally(approvals: Approval[]): string {
  const groups = groupBy(approvals, ({ status }) =>
    status === "pending" ? "waiting for approval" : STATES[status].label.toLowerCase(),
  );
  return listed([...groups].map(([label, { length }]) => `${groups.size > 1 ? length : "all"} ${label}`));
}
