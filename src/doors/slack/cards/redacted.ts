import { cardOf, isAlone, type Approval } from "../../../core/approval.ts";
import { clip, count, listed } from "../../../core/words.ts";
import { actions, button, context, section } from "../blocks.ts";
import type { Content } from "../text/markdown.ts";
import { code } from "../text/wire.ts";
import { byCall } from "./by-call.ts";
import { controlsFor } from "./draw.ts";
import { askedBy, outcomeText, headline, whoCanApprove, type Mentions } from "./wording.ts";

const LINES = 8;

/** The copy of a card for a channel that may not see where it was asked. It names the tool and the people, and no more. */
export function drawRedacted(approvals: [Approval, ...Approval[]], mentions: Mentions): Content {
  const [first] = approvals;
  const alone = isAlone(first.id);
  const tools = listed(new Set(approvals.map(({ tool }) => code(clip(tool, 200)))));
  const title = alone ? headline(first) : `*${count(approvals.length, "call")}* of ${tools}`;
  const lines = byCall(approvals, (approval) =>
    approval.status === "pending"
      ? [
          ...(approval.again ? [":warning: *Asked again.* *Details* says why."] : []),
          ...approval.needs.map((need) => whoCanApprove(approval, need, mentions)),
        ]
      : [outcomeText(approval)],
  );
  const details = button("details", "Details", alone ? first.id : cardOf(first.id));
  const controls = alone ? controlsFor(first, details) : [];
  return {
    text: [title, ...mentions.values()].join(" "),
    blocks: [
      section(title),
      ...lines.slice(0, LINES).map((line) => section(line)),
      context(
        `${askedBy(first, "another channel")}. What was asked is under *Details*, for those who may see it.`,
      ),
      ...(controls.length > 0 ? controls : [actions(details)]),
    ],
  };
}
