import type { Attempt, Delivery } from "../../../core/outlet.ts";
import { words } from "../blocks.ts";
import type { Door } from "../door.ts";
import { isUnreachable, Poster } from "../poster.ts";
import type { Content } from "../text/markdown.ts";
import { escape } from "../text/wire.ts";

/** How often Slack lets a response URL be used. */
const RESPONSES = 5;

/** Tells one person something, where only they see it. `{U0ALICE}` in the text becomes a mention. */
export async function notify(
  door: Door,
  { user, place, text }: Extract<Delivery, { kind: "notice" }>,
  attempt: Attempt,
): Promise<void> {
  const pieces = escape(door.secrets.hideAll(text)).split(/\{(@?[\w.-]+)\}/);
  const mrkdwn = (
    await Promise.all(pieces.map(async (piece, index) => (index % 2 ? door.workspace.mention(piece) : piece)))
  ).join("");
  const content = words(mrkdwn);
  if (place.privateUrl && (await respond(place.privateUrl, [content]))) return;

  // Slack hides an ephemeral message in a thread that has no replies yet.
  const thread_ts = place.thread === place.message ? undefined : place.thread;
  try {
    await door.api.call(
      "chat.postEphemeral",
      { channel: place.channel, user, thread_ts, ...content },
      attempt.signal,
    );
  } catch (error) {
    if (!isUnreachable(error)) throw error;
    await new Poster(door, attempt).post(
      { channel: await door.workspace.directChannel(user) },
      "notice",
      content,
    );
  }
}

/** Answers a slash command privately. Returns false if that cannot be done, so that the answer goes another way. */
export async function respond(url: string, messages: Content[]): Promise<boolean> {
  if (messages.length > RESPONSES) return false;
  for (const content of messages) {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        response_type: "ephemeral",
        replace_original: false,
        ...content,
        unfurl_links: false,
        unfurl_media: false,
      }),
      signal: AbortSignal.timeout(10_000),
    }).catch(() => undefined);
    await response?.body?.cancel();
    if (!response?.ok) return false;
  }
  return true;
}
