import type { ModalView } from "@slack/types";
import type { BlockAction, ViewResponseAction, ViewSubmitAction } from "@slack/bolt";
import { cardOf, isAlone, isOpen, requestersOf, type Act, type Approval } from "../../../core/approval.ts";
import { messageOf } from "../../../core/errors.ts";
import type { Place } from "../../../core/request.ts";
import { OWNER_ONLY, toolOf } from "../../../core/tools.ts";
import { canSee } from "../../../core/visibility.ts";
import type { ActionId } from "../blocks.ts";
import { outcomeText } from "../cards/wording.ts";
import { threadOf, type Door } from "../door.ts";
import { offerForm, submitOffer } from "../offers.ts";
import { answerForm, declineQuestion, submitAnswer } from "../questions.ts";
import { escape } from "../text/wire.ts";
import { detailsView } from "../views/details.ts";
import { editForm } from "../views/edit-form.ts";
import { publishHome } from "../views/home.ts";
import { formProblem, message, type FormId, type FormState } from "../views/modal.ts";
import { filledIn } from "../views/schema-form.ts";
import { pickedIn, pickForm, reasonForm } from "../views/small-forms.ts";

const ACTS: Partial<Record<ActionId, Act>> = {
  approve: { kind: "approve" },
  approve_and_grant: { kind: "approve", grant: true },
  deny: { kind: "deny" },
  withdraw: { kind: "withdraw" },
  happened: { kind: "find", is: "happened" },
  did_not_happen: { kind: "find", is: "did_not_happen" },
  run_again: { kind: "find", is: "run_again" },
};

const PRIVATE = "Only those who can decide this call, or can see where it was asked, can open it.";

/** Handles a press of any of the bot's controls. A decision is stored before this resolves, and settled by a job. */
export async function onClick(door: Door, body: BlockAction): Promise<void> {
  const [pressed] = body.actions as {
    action_id: string;
    action_ts: string;
    value?: string;
    selected_option?: { value: string };
  }[];
  if (!pressed) return;
  const name = pressed.action_id.split(":", 1)[0];
  const words = pressed.selected_option
    ? pressed.selected_option.value.split(" ")
    : [name, ...(pressed.value ?? "").split(" ")];
  const [action, id = "", page] = words as [ActionId, string?, string?];
  const user = body.user.id;
  const place = placeOf(body);
  const stamp = { id: `click:${user}:${id}:${action}:${pressed.action_ts}`, place, at: Date.now() };
  const act = ACTS[action];

  if (act) {
    await door.engine.click({ ...stamp, user, targets: [id], act });
    if (body.view?.type === "modal" && isAlone(id))
      await show(
        door,
        body,
        message("Thank you", "Your click is in. The card shows what becomes of it."),
        true,
      );
  } else if (action === "stop")
    await door.engine.stop({
      ...stamp,
      thread: threadOf(place, user),
      by: { kind: "person", id: user },
      run: id,
    });
  else if (action === "offer" && page === "ask")
    await show(
      door,
      body,
      await offerForm(door, { id, ...place, thread: place.thread ?? body.message?.ts }),
      false,
    );
  else if (action === "offer") await submitOffer(door, id, user, stamp, body.message?.ts);
  else if (action === "answer") await show(door, body, await answerForm(door, id, user), false);
  else if (action === "decline") await declineQuestion(door, id, user, place);
  else if (action === "revoke" || action === "refresh") {
    // A grant that has run out meanwhile is simply gone from the page.
    if (action === "revoke") await door.engine.controls.revoke(id, user).catch(() => {});
    await publishHome(door, user);
  } else
    await show(
      door,
      body,
      await viewFor(
        door,
        action,
        user,
        { id, channel: place.channel, thread: place.thread },
        Number(page ?? 0),
      ),
      page !== undefined,
    );
}

/** A click in a view has no channel, so any notice about it goes to the person's direct messages. */
function placeOf({ channel, container, user }: BlockAction): Place {
  if (!channel) return { channel: user.id };
  return {
    channel: channel.id,
    thread: (container as { thread_ts?: string }).thread_ts,
    direct: channel.id.startsWith("D"),
  };
}

async function show(
  { api }: Door,
  { view: open, trigger_id }: BlockAction,
  view: ModalView,
  inPlace: boolean,
): Promise<void> {
  if (open?.type !== "modal") await api.once("views.open", { trigger_id, view });
  else if (inPlace) await api.once("views.update", { view_id: open.id, view });
  else await api.once("views.push", { trigger_id, view });
}

async function approvalsNamed({ engine }: Door, id: string): Promise<Approval[]> {
  return (await engine.card(cardOf(id))).filter((approval) => approval.id === id || id === cardOf(id));
}

/** Views open outside the queue, since Slack allows three seconds for that. What they send back is judged like any click. */
async function viewFor(
  door: Door,
  action: ActionId,
  user: string,
  state: FormState,
  page: number,
): Promise<ModalView> {
  const { engine, secrets, directory } = door;
  const [found, refusal] = await Promise.all([
    approvalsNamed(door, state.id),
    engine.controls.refusalFor(user),
  ]);
  const [first] = found;
  if (refusal || !first)
    return message("Not available", escape(refusal ?? "This card is so old that it is no longer kept."));

  // Every one of these views shows arguments, and a copy of the card may be in a channel that must not see them.
  const approves = await engine.approves(user, found);
  const isParty = (each: Approval): boolean => approves(each) || requestersOf(each).includes(user);
  const approvals =
    found.every(isParty) || (await canSee(directory, user, first)) ? found : found.filter(isParty);
  const [approval] = approvals;
  if (!approval) return message("Not available", PRIVATE);

  if (action === "details" || action === "page_back" || action === "page_on") {
    const shown = approvals.map((each) => ({
      approval: each,
      mask: approves(each) ? secrets.maskConfiguredSecrets : secrets.maskSecretsAndTokens,
    }));
    return detailsView(state.id, shown, page);
  }
  if (!approvals.some(({ status }) => status === "pending"))
    return message("Already settled", outcomeText(approval));
  if (action === "pick") return pickForm(approvals, secrets.maskSecretsAndTokens, state);
  if (action === "deny_with_reason") return reasonForm(approval, state);
  const tool = await toolOf(door.catalogue, approval);
  if (tool?.owner && tool.owner !== user) return message("Not available", OWNER_ONLY);
  return tool
    ? editForm(approval, tool, secrets.maskSecretsAndTokens, state)
    : message("Not available", "The tool's server is down, so this cannot be edited now.");
}

/** Handles a form. Returns what keeps it open, if anything is wrong. */
export async function onSubmit(
  door: Door,
  { view, user: { id: user } }: ViewSubmitAction,
): Promise<ViewResponseAction | undefined> {
  const { id, ...place } = JSON.parse(view.private_metadata) as FormState;
  const { values } = view.state;
  const decide = async (targets: string[], act: Act): Promise<undefined> => {
    if (targets.length > 0)
      await door.engine.click({ id: `form:${view.id}`, user, place, at: Date.now(), targets, act });
  };
  const form = view.callback_id as FormId;
  if (form === "answer") return submitAnswer(door, id, user, values);
  if (form === "offer") {
    const answer = values.note?.value?.value?.trim();
    await submitOffer(door, id, user, { id: `form:${view.id}`, at: Date.now(), place, answer }, place.thread);
    return undefined;
  }
  if (form === "pick") return decide(pickedIn(values), { kind: "approve" });
  if (form === "deny_with_reason")
    return decide([id], { kind: "deny", reason: values.reason?.value?.value ?? undefined });

  const [approval] = await approvalsNamed(door, id);
  const tool = approval && (await toolOf(door.catalogue, approval));
  const instead = (text: string): ViewResponseAction => ({
    response_action: "update",
    view: message("Not saved", text),
  });
  if (!approval || !tool) return instead("This call can no longer be edited.");
  if (!isOpen(approval)) return instead(outcomeText(approval));

  const { args, errors } = filledIn(approval.args, tool, door.secrets.maskSecretsAndTokens, values);
  if (Object.keys(errors).length > 0) return { response_action: "errors", errors };
  const problem = await door.engine.checkEdit(approval, args, user).catch(messageOf);
  return problem ? formProblem(values, problem) : decide([id], { kind: "edit", args });
}
