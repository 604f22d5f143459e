import type { ModalView } from "@slack/types";
import { cardOf, requestersOf, type Act, type Approval } from "../../../core/approval.ts";
import { OWNER_ONLY, toolOf } from "../../../core/tools.ts";
import { canSee } from "../../../core/visibility.ts";
import type { Rights } from "../../../engine/index.ts";
import { hasTooFew } from "../cards/audience.ts";
import { outcomeText } from "../cards/wording.ts";
import type { Door } from "../door.ts";
import { approverMentions, withMentions } from "../mentions.ts";
import { escape } from "../text/wire.ts";
import { detailsView, type LastClick } from "./details.ts";
import { editForm } from "./edit-form.ts";
import { message, type FormState } from "./modal.ts";
import type { Subject } from "./open-views.ts";
import { pickForm, reasonForm } from "./small-forms.ts";

const PRIVATE = "Only those who can decide this call, or can see where it was asked, can open it.";

/** What each form does when it is sent. */
const FORM_ACTS = {
  pick: { kind: "approve" },
  deny_with_reason: { kind: "deny" },
  edit: { kind: "edit", args: {} },
} satisfies Record<string, Act>;

/** One approval, or all on a card. */
export async function approvalsNamed({ engine }: Door, id: string): Promise<Approval[]> {
  return (await engine.card(cardOf(id))).filter((approval) => approval.id === id || id === cardOf(id));
}

/** Every window shows arguments, and a copy of the card may be in a channel that must not see them. */
async function visibleTo(
  { engine, directory }: Door,
  user: string,
  found: Approval[],
): Promise<{ approvals: [Approval, ...Approval[]]; rights: Rights } | ModalView> {
  const [refusal, rights] = await Promise.all([
    engine.controls.refusalFor(user),
    engine.rightsOf(user, found),
  ]);
  if (refusal || !found[0])
    return message("Not available", escape(refusal ?? "This card is so old that it is no longer kept."));
  const isParty = (each: Approval): boolean => rights.approves(each) || requestersOf(each).includes(user);
  const [first, ...rest] =
    found.every(isParty) || (await canSee(directory, user, found[0])) ? found : found.filter(isParty);
  return first ? { approvals: [first, ...rest], rights } : message("Not available", PRIVATE);
}

export async function detailsFor(
  door: Door,
  user: string,
  found: Approval[],
  subject: Extract<Subject, { kind: "details" }>,
  lastClick: LastClick,
): Promise<ModalView> {
  const { secrets } = door;
  const [visible, mentions] = await Promise.all([
    visibleTo(door, user, found),
    approverMentions(door, found),
  ]);
  if ("type" in visible) return visible;
  const { approvals, rights } = visible;
  const shown = approvals.map((approval) => ({
    approval,
    mask: rights.approves(approval) ? secrets.maskConfiguredSecrets : secrets.maskSecretsAndTokens,
    afterVote: rights.attempt(approval, { kind: "approve" }),
  }));
  return { ...detailsView(subject, shown, mentions, lastClick), private_metadata: JSON.stringify(subject) };
}

/** A form for a card, or why it would be no use to fill in. What it sends back is still judged like any click. */
export async function formFor(
  door: Door,
  action: keyof typeof FORM_ACTS,
  user: string,
  state: FormState,
): Promise<ModalView> {
  const visible = await visibleTo(door, user, await approvalsNamed(door, state.id));
  if ("type" in visible) return visible;
  const [approval] = visible.approvals;
  const waiting = visible.approvals.filter(({ status }) => status === "pending");
  if (waiting.length === 0) return message("Already settled", outcomeText(approval));
  const results = waiting.map((each) => visible.rights.attempt(each, FORM_ACTS[action]));
  const open = waiting.filter((_, at) => typeof results[at] !== "string");
  const refusals = new Set(results.filter((result) => typeof result === "string"));
  if (open.length === 0) return message("Not available", await withMentions(door, [...refusals].join("\n")));

  const mask = door.secrets.maskSecretsAndTokens;
  if (action === "pick") return pickForm(open, mask, state);
  if (action === "deny_with_reason") return reasonForm(approval, state);
  const tool = await toolOf(door.catalogue, approval);
  if (!tool) return message("Not available", "The tool's server is down, so this cannot be edited now.");
  if (tool.owner && tool.owner !== user) return message("Not available", OWNER_ONLY);
  const warned = await hasTooFew(door, { ...approval, editors: [...approval.editors, user] });
  return editForm(approval, tool, mask, { ...state, warned });
}
