import type { InputBlock, ModalView } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import { plain, section, textInput } from "../blocks.ts";
import { argumentsLine, type Mask } from "../cards/arguments.ts";
import { numberOf } from "../cards/by-call.ts";
import { code, reveal } from "../text/wire.ts";
import type { Values } from "./schema-form.ts";
import { form, type FormState } from "./modal.ts";

/** Slack's limit on one group of checkboxes. */
const CHECKBOXES = 10;

export function reasonForm({ tool }: Approval, state: FormState): ModalView {
  return form("deny_with_reason", { title: "Deny", submit: "Deny" }, state, [
    section(`Say why ${code(tool)} should not run. The agent and the thread will read it.`),
    textInput("reason", plain("Reason"), true),
  ]);
}

export function pickForm(approvals: Approval[], mask: Mask, state: FormState): ModalView {
  const options = approvals.map((approval) => ({
    value: approval.id,
    text: plain(`${numberOf(approval)}. ${reveal(approval.tool)}`),
    description: plain(argumentsLine(approval.args, mask) || "No arguments"),
  }));
  const groups = Array.from({ length: Math.ceil(options.length / CHECKBOXES) }, (_, group): InputBlock => ({
    type: "input",
    block_id: `calls-${group}`,
    optional: true,
    label: plain(group === 0 ? "Approve these" : "And these"),
    element: {
      type: "checkboxes",
      action_id: "value",
      options: options.slice(group * CHECKBOXES, (group + 1) * CHECKBOXES),
    },
  }));
  return form("pick", { title: "Pick calls", submit: "Approve the picked" }, state, [
    section(
      "The numbers are those on the card, and *Details* there shows each call in full. What you leave out goes on waiting.",
    ),
    ...groups,
  ]);
}

export function pickedIn(values: Values): string[] {
  return Object.values(values).flatMap(
    (block) => block.value?.selected_options?.map(({ value }) => value) ?? [],
  );
}
