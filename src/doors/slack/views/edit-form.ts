import type { KnownBlock, ModalView } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import type { Tool } from "../../../core/tools.ts";
import { listed } from "../../../core/words.ts";
import { context, section } from "../blocks.ts";
import type { Mask } from "../cards/arguments.ts";
import { code } from "../text/wire.ts";
import { form, type FormState } from "./modal.ts";
import { fieldsOf, inputFor } from "./schema-form.ts";

export function editForm(approval: Approval, tool: Tool, mask: Mask, state: FormState): ModalView {
  const { fields, kept } = fieldsOf(approval.args, tool, mask);
  const blocks: KnownBlock[] = [
    section(
      `Your edit of ${code(tool.name)} becomes a new card, with no votes. You count as having asked for it.`,
    ),
    ...fields.map(inputFor),
    ...(kept.length > 0
      ? [context(`Kept as it is, being too long or partly hidden: ${listed(kept.map(code))}.`)]
      : []),
  ];
  return form("edit", { title: "Edit the call", submit: "Save as a new card" }, state, blocks);
}
