import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import { messageId, type Door } from "./door.ts";
import { messagesIn } from "./history.ts";
import { wholeText, type SlackMessage } from "./text/read-message.ts";

const HISTORY_TIMEOUT_MS = 120_000;

export function isFromAnotherApp({ workspace }: Door, { bot_id }: SlackMessage): boolean {
  return Boolean(bot_id) && bot_id !== workspace.self.botId;
}

/** With `editedAt`, it stands for the edit that was made then. */
export function toAppPost(channel: string, message: SlackMessage, editedAt?: number): AppPost {
  const { ts, thread_ts: thread = ts, edited } = message;
  const text = wholeText(message);
  const version = editedAt ? `:${digest([text, edited?.ts ?? "", isGreen(message)]).slice(0, 12)}` : "";
  return {
    id: messageId(channel, ts) + version,
    place: { channel, thread, message: ts },
    at: editedAt ?? Number(ts) * 1000,
    edited: editedAt !== undefined,
    botId: message.bot_id ?? "",
    appId: message.app_id,
    text,
    green: isGreen(message),
  };
}

/** Whether every coloured bar beside a message is green. */
export function isGreen({ attachments = [] }: SlackMessage): boolean {
  const colours = attachments.flatMap((attachment) => attachment?.color ?? []);
  return (
    colours.length > 0 &&
    colours.every((colour) => {
      const [red = 0, green = 0, blue = 0] = Buffer.from(colour.replace("#", ""), "hex");
      return colour === "good" || green > 1.25 * Math.max(red, blue);
    })
  );
}

/** What `Board.appPosts` returns. A channel's history leaves out replies, so its new threads are read too. */
export async function appPostsIn(door: Door, place: Place, since: number): Promise<AppPost[]> {
  const signal = AbortSignal.timeout(HISTORY_TIMEOUT_MS);
  const found = await messagesIn(door, place, signal, place.thread ? undefined : since);
  const posts: AppPost[] = [];
  for (const message of found.filter((each) => isFromAnotherApp(door, each))) {
    const { ts, edited, reply_users: repliers = [], bot_id: bot, user } = message;
    if (!place.thread && repliers.some((id) => id === bot || id === user)) {
      posts.push(...(await appPostsIn(door, { ...place, thread: ts }, since)));
      continue;
    }
    posts.push(toAppPost(place.channel, message));
    if (edited) posts.push(toAppPost(place.channel, message, Number(edited.ts) * 1000));
  }
  return posts.filter(({ at }) => at >= since);
}
