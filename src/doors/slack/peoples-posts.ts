import type { Board } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import type { Door } from "./door.ts";
import { messagesIn } from "./history.ts";
import { mentionOf } from "./ingress/content.ts";
import { wholeText } from "./text/read-message.ts";

const TIMEOUT_MS = 10_000;

export async function peoplesPostsIn(door: Door, place: Place): ReturnType<Board["peoplesPosts"]> {
  const mention = new RegExp(`${mentionOf(door.workspace.self.userId)}[:,]?`, "g");
  const messages = place.thread ? await messagesIn(door, place, AbortSignal.timeout(TIMEOUT_MS)) : [];
  return messages.flatMap((message) => {
    const { ts, user, bot_id: bot, subtype, text = "" } = message;
    if (!user || bot || subtype === "tombstone") return [];
    const rest = text.replace(mention, "");
    const words = wholeText({ ...message, text: rest }).trim();
    return [{ message: ts, at: Number(ts) * 1000, by: user, text: words, toBot: rest !== text }];
  });
}
