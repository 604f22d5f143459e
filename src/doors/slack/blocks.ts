import type {
  ActionsBlock,
  Button,
  ContextBlock,
  HeaderBlock,
  InputBlock,
  Overflow,
  PlainTextElement,
  SectionBlock,
} from "@slack/types";
import { clip } from "../../core/words.ts";

/** Every control that the bot draws. Each carries an id as its value, and nothing else. */
export type ActionId =
  | "approve"
  | "approve_and_grant"
  | "deny"
  | "deny_with_reason"
  | "withdraw"
  | "edit"
  | "details"
  | "page_back"
  | "page_on"
  | "list_back"
  | "list_on"
  | "pick"
  | "happened"
  | "did_not_happen"
  | "run_again"
  | "stop"
  | "offer"
  | "answer"
  | "decline"
  | "revoke"
  | "refresh";

export function plain(text: string, limit = 75): PlainTextElement {
  return { type: "plain_text", text: clip(text, limit), emoji: false };
}

/** `mrkdwn` must have had all untrusted parts escaped. Without `verbatim`, a bare `@here` would ping. */
export function section(mrkdwn: string, accessory?: Button): SectionBlock {
  return { type: "section", text: { type: "mrkdwn", text: clip(mrkdwn, 3000), verbatim: true }, accessory };
}

/** A whole message of one section. */
export function simpleMessage(mrkdwn: string): { text: string; blocks: SectionBlock[] } {
  return { text: mrkdwn, blocks: [section(mrkdwn)] };
}

export function context(mrkdwn: string): ContextBlock {
  return { type: "context", elements: [{ type: "mrkdwn", text: clip(mrkdwn, 3000), verbatim: true }] };
}

/** The same for text that Slack must not interpret. */
export function plainContext(text: string, limit: number): ContextBlock {
  return { type: "context", elements: [plain(text, limit)] };
}

export function header(text: string): HeaderBlock {
  return { type: "header", text: plain(text, 150) };
}

/** A field for a sentence or two. */
export function textInput(id: string, label: PlainTextElement, multiline?: boolean): InputBlock {
  const element = { type: "plain_text_input", action_id: "value", multiline, max_length: 500 } as const;
  return { type: "input", block_id: id, label, element };
}

export function button(action: ActionId, label: string, value: string, style?: "primary" | "danger"): Button {
  return { type: "button", action_id: action, text: plain(label), value, style };
}

export function actions(...elements: (Button | Overflow | false | undefined)[]): ActionsBlock {
  return { type: "actions", elements: elements.filter((element) => typeof element === "object") };
}

/** A time, in the zone of whoever reads it. */
export function localTime(at: number, format = "{date_short_pretty} at {time}"): string {
  return `<!date^${Math.floor(at / 1000)}^${format}|${new Date(at).toISOString()}>`;
}
