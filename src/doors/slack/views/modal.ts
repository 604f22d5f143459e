import type { KnownBlock, ModalView } from "@slack/types";
import { plain, section } from "../blocks.ts";

/** What a form remembers between opening and being sent. A submission does not say where it came from. */
export interface FormState {
  /** An approval, a card or an offer. */
  id: string;
  channel: string;
  thread?: string;
  direct?: boolean;
  /** The window that it was opened from. */
  view?: string;
  /** The form says that too few people could approve the edit. */
  warned?: boolean;
}

export type FormId = "edit" | "deny_with_reason" | "pick" | "answer" | "offer";

export function modal(title: string, blocks: KnownBlock[]): ModalView {
  return { type: "modal", title: plain(title, 24), close: plain("Close"), blocks };
}

export function message(title: string, mrkdwn: string): ModalView {
  return modal(title, [section(mrkdwn)]);
}

export function form(
  id: FormId,
  labels: { title: string; submit: string },
  state: FormState,
  blocks: KnownBlock[],
): ModalView {
  return {
    ...modal(labels.title, blocks),
    callback_id: id,
    submit: plain(labels.submit, 24),
    private_metadata: JSON.stringify(state),
  };
}
