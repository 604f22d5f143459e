import type { Attempt, Delivery } from "../../../core/outlet.ts";
import { simpleMessage } from "../blocks.ts";
import type { Door } from "../door.ts";
import { withMentions } from "../mentions.ts";
import { noteInWindow } from "../views/open-views.ts";
import { sendPrivately } from "./send-privately.ts";

/** Tells one person something, where only they see it. If they acted in a window, it says so too. */
export async function notify(
  door: Door,
  { user, place, text }: Extract<Delivery, { kind: "notice" }>,
  attempt: Attempt,
): Promise<void> {
  const mrkdwn = await withMentions(door, text);
  if (place.view) await noteInWindow(door, place.view, mrkdwn);
  await sendPrivately(door, attempt, { place, user }, "notice", simpleMessage(mrkdwn));
}
