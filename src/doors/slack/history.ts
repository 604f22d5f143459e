import type { WebAPICallResult } from "@slack/web-api";
import { whyRefused } from "../../core/directory.ts";
import type { Place, Remark, Request } from "../../core/request.ts";
import { clip } from "../../core/words.ts";
import { messageId, type Door } from "./door.ts";
import { wholeText, type SlackMessage } from "./text/read-message.ts";

/** Of a long thread, the model gets the first message and as many of the last as fit these. */
const KEPT = { messages: 200, characters: 60_000, each: 8000 };

/** The messages in a thread, or at the top of a channel, with their metadata. */
export async function messagesIn(
  { api }: Door,
  { channel, thread }: Place,
  signal: AbortSignal,
  since?: number,
): Promise<SlackMessage[]> {
  const args = {
    channel,
    ts: thread,
    oldest: since && (since / 1000).toFixed(6),
    include_all_metadata: true,
  };
  const messages: SlackMessage[] = [];
  const method = thread ? "conversations.replies" : "conversations.history";
  for await (const page of api.pages<WebAPICallResult & { messages?: SlackMessage[] }>(
    method,
    args,
    signal,
  )) {
    messages.push(...(page.messages ?? []));
  }
  // Each page of a thread may begin with its first message again.
  return [...new Map(messages.map((message) => [message.ts, message])).values()].sort(
    (a, b) => Number(a.ts) - Number(b.ts),
  );
}

export async function earlierRemarks(
  door: Door,
  { place }: Request,
  own: boolean,
  signal: AbortSignal,
): Promise<Remark[]> {
  const before = (await messagesIn(door, place, signal)).filter(
    ({ ts, bot_id }) =>
      Number(ts) < Number(place.message ?? Infinity) && (own || bot_id !== door.workspace.self.botId),
  );
  const [first, ...rest] = before.map((message) => ({ message, text: clip(wholeText(message), KEPT.each) }));
  if (!first) return [];
  let room = KEPT.characters;
  const recent = rest
    .slice(-KEPT.messages)
    .reverse()
    .filter(({ text }) => (room -= text.length) >= 0)
    .reverse();

  const remarks = await Promise.all(
    [first, ...recent].map(async ({ message, text }): Promise<Remark> => {
      const id = messageId(place.channel, message.ts);
      if (message.bot_id || !message.user) {
        return {
          id,
          author: `the app ${message.bot_profile?.name ?? message.username ?? message.bot_id}`,
          trusted: false,
          text,
        };
      }
      const person = await door.directory.person(message.user);
      return {
        id,
        author: `${person.name} (${person.id})`,
        trusted: !whyRefused(person, []) && !message.attachments,
        text,
      };
    }),
  );
  const skipped = rest.length - recent.length;
  const gap = {
    id: `${remarks[0]?.id}:gap`,
    author: "Countersign",
    trusted: true,
    text: `${skipped} messages are left out here.`,
  };
  return skipped > 0 ? remarks.toSpliced(1, 0, gap) : remarks;
}
