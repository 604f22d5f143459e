import { LRUCache } from "lru-cache";
import { respond } from "../api/hooks.ts";
import { type Block, blocksOf, controlsIn } from "../block-kit/blocks.ts";
import type { Control } from "../block-kit/elements.ts";
import { buttonsOf } from "../block-kit/text-of.ts";
import type { Ack } from "../delivery/envelope.ts";
import { BOT, TEAM, VERIFICATION_TOKEN } from "../workspace/identity.ts";
import { isReply, type Message, toWire } from "../workspace/message.ts";
import type { View } from "../workspace/views.ts";
import type { ResponseTarget, Workspace } from "../workspace/workspace.ts";
import { type Entry, validationError, stateOf } from "./form-values.ts";

interface Click {
  user: string;
  /** The message or view as the person sees it, which may be out of date. */
  message?: Message;
  view?: View;
  label?: string;
  actionId?: string;
  blockId?: string;
  /** Picks the button with this value, or else overrides its value. For other controls, means `selected`. */
  value?: string;
  selected?: Entry;
  /** What the other controls of the message or view show at the time. */
  shown?: { blockId: string; actionId: string; selected: Entry }[];
}

export interface Command {
  user: string;
  channel: string;
  /** What follows the command, as wire text. */
  text: string;
}

/** By block id. */
type Entries = Record<string, Entry>;

interface Submission {
  user: string;
  /** An input that is left out keeps its initial value. */
  values?: Entries;
}

type Surface = Message | View;
type Placed = { block: Block; control: Control };

const controlsOf = (surface: Surface): Placed[] =>
  blocksOf(surface).flatMap((block) => controlsIn(block).map((control) => ({ block, control })));

/** An overflow menu is pressed by the label of one of its options. */
function labelsOf(control: Control): string[] {
  if (control.type === "overflow") return control.options.map(({ text }) => text.text);
  return control.type === "button" ? [control.text.text] : [];
}

function findControl(surface: Surface, { label, actionId, blockId, value }: Click): Placed {
  const matches = controlsOf(surface)
    .filter(({ block }) => blockId === undefined || block.block_id === blockId)
    .filter(({ control }) => actionId === undefined || control.action_id === actionId)
    .filter(({ control }) => label === undefined || labelsOf(control).includes(label));
  const found =
    matches.find(({ control }) => control.type === "button" && control.value === value) ?? matches[0];
  if (found) return found;
  throw new Error(
    `There is no "${label ?? actionId}" to press. The buttons are: ${buttonsOf(surface).join(", ") || "none"}.`,
  );
}

const entryKey = (user: string, surface: Surface, { block, control }: Placed): string =>
  [user, "ts" in surface ? surface.ts : surface.id, block.block_id, control.action_id].join(" ");

/** What people do that the app must answer at once: clicks, commands and forms. */
export class Interactions {
  readonly #workspace: Workspace;
  /** What each person has ticked or picked so far, which Slack sends along with their next click. */
  readonly #entries = new LRUCache<string, Entry>({ max: 10_000 });

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async click(click: Click): Promise<{ acked: boolean }> {
    const { user, message, view } = click;
    const surface = message ?? view;
    if (!surface) throw new Error("Give the message or view to click in.");
    const placed = findControl(surface, click);
    for (const other of click.shown ?? [])
      this.#entries.set(entryKey(user, surface, findControl(surface, { user, ...other })), other.selected);
    const { block, control } = placed;
    const entry = click.selected ?? click.value ?? (control.type === "overflow" ? click.label : undefined);
    const details =
      control.type === "button"
        ? { type: "button", text: control.text, value: click.value ?? control.value, style: control.style }
        : stateOf(control, entry);
    if (control.type !== "button" && entry !== undefined)
      this.#entries.set(entryKey(user, surface, placed), entry);
    if (block.type === "input" && !block.dispatch_action) return { acked: true };

    const state = this.#stateOf(user, surface);
    const action_ts = this.#workspace.clock.nextTs();
    const ack = await this.#send("block_actions", user, {
      ...("ts" in surface
        ? { ...this.#messageContext(user, surface), state }
        : { container: { type: "view", view_id: surface.id }, view: { ...surface, state } }),
      actions: [{ action_id: control.action_id, block_id: block.block_id, action_ts, ...details }],
    });
    return { acked: ack !== undefined };
  }

  async command({ user, channel, text }: Command): Promise<{ acked: boolean; response?: Ack }> {
    const { directory, app, triggers } = this.#workspace;
    const payload = {
      token: VERIFICATION_TOKEN,
      team_id: TEAM.id,
      team_domain: TEAM.domain,
      channel_id: channel,
      channel_name: directory.channelFor(user, channel).name,
      user_id: user,
      user_name: directory.person(user).name,
      command: `/${BOT.name}`,
      text,
      api_app_id: BOT.appId,
      is_enterprise_install: "false",
      response_url: this.#responseUrl({ user, channel }),
      trigger_id: triggers.issue(user),
    };
    const response = await app.send({ type: "slash_commands", payload });
    if (!(response?.text || response?.blocks || response?.attachments))
      return { acked: response !== undefined };
    respond(this.#workspace, { user, channel }, response);
    return { acked: true, response };
  }

  /** Submits a person's top modal. Resolves to the ack's payload, or to undefined if no ack came. */
  async submit({ user, values = {} }: Submission): Promise<Ack | undefined> {
    const { views } = this.#workspace;
    const view = this.#topModal(user);
    if (!view.submit) throw new Error("This modal has nothing to submit.");
    const unknown = Object.keys(values).find((id) => !view.blocks.some((block) => block.block_id === id));
    if (unknown) throw new Error(`This modal has no field "${unknown}".`);

    const errors = controlsOf(view).flatMap((placed) => {
      const error =
        placed.block.type === "input" &&
        validationError(placed.block, this.#entryOf(user, view, placed, values));
      return error ? [[placed.block.block_id, error]] : [];
    });
    if (errors.length > 0) return { response_action: "errors", errors: Object.fromEntries(errors) };

    const state = this.#stateOf(user, view, values);
    const ack = await this.#send("view_submission", user, { view: { ...view, state }, response_urls: [] });
    if (ack?.response_action === "update") views.update(({ id }) => id === view.id, ack.view);
    else if (ack?.response_action === "push") views.push(user, ack.view);
    else if (ack && ack.response_action !== "errors")
      views.close(user, view, ack.response_action === "clear");
    return ack;
  }

  async closeModal(user: string): Promise<void> {
    const view = this.#topModal(user);
    this.#workspace.views.close(user, view, view.clear_on_close);
    if (view.notify_on_close)
      await this.#send("view_closed", user, { view, is_cleared: view.clear_on_close });
  }

  #topModal(user: string): View & { type: "modal" } {
    const view = this.#workspace.views.stack(user).at(-1);
    if (view?.type !== "modal") throw new Error(`${user} has no modal open.`);
    return view;
  }

  #entryOf(user: string, surface: Surface, placed: Placed, values: Entries): Entry | undefined {
    const id = placed.block.block_id ?? "";
    return Object.hasOwn(values, id) ? values[id] : this.#entries.get(entryKey(user, surface, placed));
  }

  #stateOf(user: string, surface: Surface, entered: Entries = {}): View["state"] {
    const values = new Map<string, Record<string, object>>();
    for (const placed of controlsOf(surface)) {
      const { control } = placed;
      const blockId = placed.block.block_id ?? "";
      if (control.type === "button" || control.type === "overflow") continue;
      const state = stateOf(control, this.#entryOf(user, surface, placed, entered));
      values.set(blockId, { ...values.get(blockId), [control.action_id ?? ""]: state });
    }
    return { values: Object.fromEntries(values) };
  }

  #messageContext(user: string, message: Message): object {
    const { id, name } = this.#workspace.directory.channelFor(user, message.channel);
    const ephemeral = message.visibleTo !== undefined;
    if (ephemeral && message.visibleTo !== user)
      throw new Error(`Only ${message.visibleTo} can see this message.`);
    return {
      container: {
        type: "message",
        message_ts: message.ts,
        channel_id: id,
        is_ephemeral: ephemeral,
        ...(isReply(message) && { thread_ts: message.thread_ts }),
      },
      channel: { id, name },
      ...(!ephemeral && { message: toWire(message) }),
      response_url: this.#responseUrl({ user, channel: id, source: message }),
    };
  }

  #responseUrl(target: ResponseTarget): string {
    return `${this.#workspace.url}/respond/${this.#workspace.responseUrls.issue(target)}`;
  }

  #send(type: string, user: string, details: object): Promise<Ack | undefined> {
    const { directory, triggers, app } = this.#workspace;
    const { name, team_id } = directory.person(user);
    const payload = {
      type,
      user: { id: user, username: name, name, team_id },
      api_app_id: BOT.appId,
      token: VERIFICATION_TOKEN,
      trigger_id: triggers.issue(user),
      team: TEAM,
      enterprise: null,
      is_enterprise_install: false,
      ...details,
    };
    return app.send({ type: "interactive", payload });
  }
}
