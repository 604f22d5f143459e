import type { Attempt, Delivery } from "../../../core/outlet.ts";
import { simpleMessage } from "../blocks.ts";
import type { Door } from "../door.ts";
import { escape } from "../text/wire.ts";
import { sendPrivately } from "./send-privately.ts";

/** Tells one person something, where only they see it. `{U0ALICE}` in the text becomes a mention. */
export async function notify(
  door: Door,
  { user, place, text }: Extract<Delivery, { kind: "notice" }>,
  attempt: Attempt,
): Promise<void> {
  const pieces = escape(door.secrets.maskSecretsAndTokens(text)).split(/\{(@?[\w.-]+)\}/);
  const mrkdwn = (
    await Promise.all(pieces.map(async (piece, index) => (index % 2 ? door.workspace.mention(piece) : piece)))
  ).join("");
  await sendPrivately(door, attempt, { place, user }, "notice", simpleMessage(mrkdwn));
}
