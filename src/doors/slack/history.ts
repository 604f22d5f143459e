import { whyRefused } from "../../core/directory.ts";
import type { Earlier } from "../../core/outlet.ts";
import type { Place, Request } from "../../core/request.ts";
import { clip } from "../../core/words.ts";
import { messageId, type Door } from "./door.ts";
import { readMessage, wholeText, type SlackMessage } from "./text/read-message.ts";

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
  const method = thread ? "conversations.replies" : "conversations.history";
  const messages = await api.list<SlackMessage>(method, "messages", args, signal);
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
): Promise<Earlier[]> {
  const before = (await messagesIn(door, place, signal)).filter(
    ({ ts, bot_id, subtype }) =>
      subtype !== "tombstone" &&
      Number(ts) < Number(place.message ?? Infinity) &&
      (own || bot_id !== door.workspace.self.botId),
  );
  const [first, ...rest] = before.map((message) => ({ message, text: clip(wholeText(message), KEPT.each) }));
  if (!first) return [];
  let room = KEPT.characters;
  const recent = rest
    .slice(-KEPT.messages)
    .reverse()
    .filter(({ text }) => (room -= text.length) >= 0)
    .reverse();

  const [opening = [], ...others] = await Promise.all(
    [first, ...recent].map(({ message, text }) =>
      remarksOf(door, messageId(place.channel, message.ts), message, text),
    ),
  );
  const skipped = rest.length - recent.length;
  const gap = {
    id: `${opening[0]?.id}:gap`,
    author: "Countersign",
    trusted: true,
    text: `${skipped} messages are left out here.`,
  };
  return [...opening, ...(skipped > 0 ? [gap] : []), ...others.flat()];
}

/** An app's post is one remark. What came with a person's words is a second, since somebody else may have written it. */
async function remarksOf(door: Door, id: string, message: SlackMessage, whole: string): Promise<Earlier[]> {
  const { typed, quoted, files } = readMessage(message);
  const isOwn = door.workspace.isOwn(message);
  const person = message.user && !isOwn ? await door.directory.person(message.user) : undefined;
  const byApp = !person || (message.bot_id !== undefined && person.standing !== "member");
  const author = byApp
    ? `the app ${message.bot_profile?.name ?? message.username ?? message.bot_id}`
    : `${person.name} (${person.id})`;
  const attached = isOwn
    ? []
    : files.map((file) => ({ ...file, from: file.from ?? `an earlier message from ${author}` }));
  if (byApp) return [{ id, author, trusted: false, text: whole, attached }];

  // An app can also post under the name of whoever installed it.
  const trusted = !whyRefused(person, []) && message.bot_id === undefined;
  const besides = [quoted, ...files.map(({ name }) => `[attached file: ${name}]`)].join("\n").trim();
  const remarks: Earlier[] = [{ id, author, trusted, text: clip(typed, KEPT.each), attached }];
  if (besides)
    remarks.push({
      id: `${id}:attached`,
      author: `an attachment of ${author}`,
      trusted: false,
      text: clip(besides, KEPT.each),
    });
  return remarks;
}
