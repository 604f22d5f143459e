import type { KnownBlock, ModalView } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import type { Tool } from "../../../core/tools.ts";
import { listed } from "../../../core/words.ts";
import { context, section } from "../blocks.ts";
import type { Mask } from "../cards/arguments.ts";
import { code } from "../text/wire.ts";
import { form, message, type FormState } from "./modal.ts";
import { fieldsOf, inputsFor, refilled, type Values } from "./schema-form.ts";

const TOO_FEW =
  ":warning: *Too few people would be left to approve this edit,* since whoever asks for or edits a call cannot approve it. Instead, have it asked for again with the change: choose *Give a reason and deny…*, or withdraw it if it is yours.";

/** `entered` is what the form held, if it is being shown again. */
export function editForm(
  approval: Approval,
  tool: Tool,
  mask: Mask,
  state: FormState,
  entered: Values = {},
): ModalView {
  const { fields, kept } = fieldsOf(approval.args, tool, mask);
  const names = listed(kept.map(code));
  if (fields.length === 0) {
    const why =
      kept.length > 0
        ? `A form cannot show ${names}: too long, or partly hidden.`
        : "This call has no arguments.";
    return message("Nothing to edit", `${why} Deny or withdraw it, and ask again with the change.`);
  }
  const blocks: KnownBlock[] = [
    section(
      `Your edit of ${code(tool.name)} becomes a new card, with no votes. You count as having asked for it.`,
    ),
    ...(state.warned ? [section(TOO_FEW)] : []),
    ...fields.flatMap(inputsFor).map((input) => refilled(input, entered)),
    ...(kept.length > 0 ? [context(`Kept as it is, being too long or partly hidden: ${names}.`)] : []),
  ];
  const submit = state.warned ? "Save anyway" : "Save as a new card";
  return form("edit", { title: "Edit the call", submit }, state, blocks);
}
