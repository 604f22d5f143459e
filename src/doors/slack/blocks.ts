import type {
  ActionsBlock,
  Button,
  ContextBlock,
  Overflow,
  PlainTextElement,
  RichTextBlock,
  RichTextBlockElement,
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

export function button(action: ActionId, label: string, value: string, style?: "primary" | "danger"): Button {
  return { type: "button", action_id: action, text: plain(label), value, style };
}

export function actions(...elements: (Button | Overflow | false | undefined)[]): ActionsBlock {
  return { type: "actions", elements: elements.filter((element) => typeof element === "object") };
}

export function richText(...elements: RichTextBlockElement[]): RichTextBlock {
  return { type: "rich_text", elements };
}

/** Shown literally: nothing in it is a mention, a link or formatting. */
export function preformatted(text: string): RichTextBlockElement {
  return { type: "rich_text_preformatted", elements: [{ type: "text", text: text || " " }] };
}

/** A time, in the zone of whoever reads it. */
export function localTime(at: number, format = "{date_short_pretty} at {time}"): string {
  return `<!date^${Math.floor(at / 1000)}^${format}|${new Date(at).toISOString()}>`;
}
