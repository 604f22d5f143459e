import type { Attempt } from "../../../core/outlet.ts";
import type { Place } from "../../../core/request.ts";
import { refusalOf } from "../api.ts";
import type { Door } from "../door.ts";
import { Poster } from "../poster.ts";
import { withoutMarkdown, type Content } from "../text/markdown.ts";

/** Shows a message to one person alone: by a command's response URL, as an ephemeral message, or else in their direct messages. */
export async function sendPrivately(
  door: Door,
  attempt: Attempt,
  { place, user }: { place: Place; user: string },
  part: string,
  content: Content,
): Promise<void> {
  if (place.privateUrl && (await respond(place.privateUrl, content))) return;

  // Slack hides an ephemeral message in a thread that has no replies yet.
  const thread_ts = place.thread === place.message ? undefined : place.thread;
  try {
    await door.api.call(
      "chat.postEphemeral",
      { channel: place.channel, user, thread_ts, ...content },
      attempt.signal,
    );
  } catch (error) {
    if (!refusalOf(error)) throw error;
    await new Poster(door, attempt).post(
      { channel: await door.workspace.directChannel(user) },
      part,
      content,
    );
  }
}

/** Returns whether Slack took it. A response URL works five times in 30 minutes, and may refuse `markdown` blocks. */
export async function respond(url: string, content: Content): Promise<boolean> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      response_type: "ephemeral",
      replace_original: false,
      ...withoutMarkdown(content),
      unfurl_links: false,
      unfurl_media: false,
    }),
    signal: AbortSignal.timeout(10_000),
  }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}
