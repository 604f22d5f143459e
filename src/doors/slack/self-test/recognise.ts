import type { BlockAction, SlashCommand, ViewSubmitAction } from "@slack/bolt";
import type { Door } from "../door.ts";
import { contentOf, mentionOf } from "../ingress/content.ts";
import type { MessageEvent } from "../ingress/messages.ts";
import { markOf, SELF_TEST, Step } from "./messages.ts";

/** Whatever Slack sends: an event, a click, a form or a slash command. */
export type Payload = { event?: MessageEvent } & Partial<
  Pick<BlockAction, "actions" | "channel" | "trigger_id"> &
    Pick<ViewSubmitAction, "view"> &
    Pick<SlashCommand, "command" | "text" | "channel_id" | "response_url">
>;

/** Something from Slack that is part of a self-test. */
export interface Arrival {
  step: Step;
  code: string;
  channel: string;
}

/** A copy of the words can bring formatting along. */
const TYPED = new RegExp(`^[\\s\`*_]*${SELF_TEST}\\s+(\\d{6})[\\s\`*_.]*$`, "i");

/** Makes no call, because every payload passes through here. */
export function recognise(door: Door, payload: Payload): Arrival | undefined {
  const { event, actions, view, command } = payload;
  if (event) return recogniseEvent(door, event);
  if (command) return arrival("command", TYPED.exec(payload.text ?? "")?.[1], payload.channel_id);
  if (actions) {
    const [prefix, step, code] = actions[0]?.action_id?.split(":") ?? [];
    return prefix === SELF_TEST ? arrival(Step.safeParse(step).data, code, payload.channel?.id) : undefined;
  }
  const [prefix, code, channel] = view?.callback_id?.split(":") ?? [];
  return prefix === SELF_TEST ? arrival("form", code, channel) : undefined;
}

function recogniseEvent(door: Door, event: MessageEvent): Arrival | undefined {
  if (event.type !== "message" && event.type !== "app_mention") return undefined;
  const mark = markOf(door, event.message ?? event);
  if (mark) return mark.role === "probe" ? arrival("post", mark.code, event.channel) : undefined;

  const { userId } = door.workspace.self;
  const { text, channel, subtype, bot_id } = event;
  if (subtype || bot_id || !text?.toLowerCase().includes(SELF_TEST)) return undefined;
  if (!channel.startsWith("D") && !new RegExp(mentionOf(userId)).test(text)) return undefined;
  return arrival("mention", TYPED.exec(contentOf(event, "", userId).text)?.[1], channel);
}

function arrival(step?: Step, code?: string, channel?: string): Arrival | undefined {
  return step && code && channel ? { step, code, channel } : undefined;
}
