import type { KnownBlock, ModalView } from "@slack/types";
import { z } from "zod";
import { Place } from "../../../core/request.ts";
import { plain, section } from "../blocks.ts";

/** What a form remembers between opening and being sent. A submission does not say where it came from. */
export const FormState = Place.extend({
  /** An approval, a card or an offer. */
  id: z.string(),
  /** The form says that too few people could approve the edit. */
  warned: z.boolean().optional(),
});
export type FormState = z.infer<typeof FormState>;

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
