import type { ViewResponseAction, ViewSubmitAction } from "@slack/bolt";
import { isOpen, type Act } from "../../../core/approval.ts";
import { messageOf } from "../../../core/errors.ts";
import { toolOf } from "../../../core/tools.ts";
import { hasTooFew } from "../cards/audience.ts";
import { outcomeText } from "../cards/wording.ts";
import type { Door } from "../door.ts";
import { submitOffer } from "../offers.ts";
import { submitAnswer } from "../questions.ts";
import { editForm } from "../views/edit-form.ts";
import { formProblem, readForm } from "../views/form-problems.ts";
import { FormState, message, type FormId } from "../views/modal.ts";
import type { Values } from "../views/schema-form.ts";
import { pickedIn } from "../views/small-forms.ts";
import { approvalsNamed } from "../views/windows.ts";

/** Handles a form. Returns what keeps it open, if anything is wrong. */
export async function onSubmit(
  door: Door,
  { view, user: { id: user } }: ViewSubmitAction,
): Promise<ViewResponseAction | undefined> {
  const state = FormState.parse(JSON.parse(view.private_metadata));
  const { id, warned: _, ...place } = state;
  const { values } = view.state;
  const stamp = { id: `form:${view.id}`, at: Date.now(), place };
  const decide = async (targets: string[], act: Act): Promise<undefined> => {
    await door.engine.click({ ...stamp, user, targets, act });
  };
  switch (view.callback_id as FormId) {
    case "answer":
      return submitAnswer(door, id, user, values);
    case "offer": {
      const answer = values.note?.value?.value?.trim();
      await submitOffer(door, id, user, { ...stamp, answer }, place.thread);
      return undefined;
    }
    case "pick": {
      const picked = pickedIn(values);
      if (picked.length > 0) return decide(picked, { kind: "approve" });
      return formProblem(values, "Tick at least one call, or close this window.", Object.keys(values));
    }
    case "deny_with_reason":
      return decide([id], { kind: "deny", reason: values.reason?.value?.value ?? undefined });
    case "edit": {
      const edit = await readEdit(door, user, state, values);
      return "kind" in edit ? decide([id], edit) : edit;
    }
  }
}

async function readEdit(
  door: Door,
  user: string,
  state: FormState,
  values: Values,
): Promise<Act | ViewResponseAction> {
  const [approval] = await approvalsNamed(door, state.id);
  const tool = approval && (await toolOf(door.catalogue, approval));
  const instead = (text: string): ViewResponseAction => ({
    response_action: "update",
    view: message("Not saved", text),
  });
  if (!approval || !tool) return instead("This call can no longer be edited.");
  if (!isOpen(approval)) return instead(outcomeText(approval));

  const mask = door.secrets.maskSecretsAndTokens;
  const read = readForm(approval.args, tool, mask, values);
  if ("response_action" in read) return read;
  const { args, changed } = read;
  const needs = await door.engine.checkEdit(approval, args, user).catch(messageOf);
  if (typeof needs === "string") return formProblem(values, needs, changed);
  // The new arguments may fall under a stricter rule than the one that the form opened with.
  if (!state.warned && (await hasTooFew(door, { ...approval, needs, editors: [...approval.editors, user] })))
    return {
      response_action: "update",
      view: editForm(approval, tool, mask, { ...state, warned: true }, values),
    };
  return { kind: "edit", args };
}
