import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Place, Request } from "../../../core/request.ts";
import { defineRecord, type Change } from "../../../storage/index.ts";
import { isFromAnotherApp, isGreen, toAppPost } from "../app-posts.ts";
import { messageId, threadOf, type Door } from "../door.ts";
import { attachedText, wholeText, type SlackMessage } from "../text/read-message.ts";
import { asTyped } from "../text/wire.ts";
import { submitTyped } from "./submit-typed.ts";

export type MessageEvent = SlackMessage & {
  type: string;
  channel: string;
  channel_type?: string;
  /** From the envelope: the channel is shared with another organisation. */
  shared?: boolean;
  message?: SlackMessage;
  previous_message?: SlackMessage;
};

/** Who is talking to the bot in a channel thread, so that their follow-up messages need no mention. */
const FollowUp = z.object({
  /** The person who last addressed the bot. Unset once they write something that is not for the bot. */
  holder: z.string().optional(),
  /** When that person began to address the bot. An older message that arrives late is not a follow-up. */
  since: z.string(),
  /** The thread has messages that were not for the bot, so it has not read them. */
  unread: z.boolean(),
  /** The newest message that this record accounts for. */
  ts: z.string(),
});
type FollowUp = z.infer<typeof FollowUp>;

const followUpIn = defineRecord({
  key: (thread: string) => `slack:floor:${thread}`,
  schema: FollowUp,
  version: 1,
  ttl: "retention",
});

const MESSAGE_SUBTYPES = [undefined, "file_share", "thread_broadcast", "bot_message"];

/** An edit delivers a mention again. Past this age we could no longer tell that it had been answered. */
const OLDEST_EDIT_MS = 24 * 3_600_000;

/** Decides which of the messages that the bot receives are for it, and stores those. */
export class Messages {
  readonly #door: Door;
  /** The last message of each thread that is being stored. The next waits for it, to keep their order. */
  readonly #storing = new Map<string, Promise<void>>();
  /** Saves a trip to Redis for the second event that Slack sends for each mention. */
  readonly #stored = new LRUCache<string, true>({ max: 1000 });

  constructor(door: Door) {
    this.#door = door;
  }

  /** Resolves once whatever the message asks of the bot is in Redis. */
  async receive(event: MessageEvent): Promise<void> {
    const post = event.subtype === "message_changed" ? event.message : event;
    if (!post || !isFromAnotherApp(this.#door, post)) return this.#receiveMessage(event);
    const isReply = (post.thread_ts ?? post.ts) !== post.ts;
    await Promise.all([this.#receivePost(event, post), isReply && this.#receiveMessage(event)]);
  }

  #receiveMessage(event: MessageEvent): Promise<void> {
    const { botId, userId } = this.#door.workspace.self;
    const stale = event.edited !== undefined && Date.now() - Number(event.ts) * 1000 > OLDEST_EDIT_MS;
    if (!MESSAGE_SUBTYPES.includes(event.subtype) || event.bot_id === botId || event.user === userId || stale)
      return Promise.resolve();

    const direct = event.channel_type === "im" || event.channel.startsWith("D");
    const place: Place = {
      channel: event.channel,
      thread: event.thread_ts ?? event.ts,
      message: event.ts,
      ...(direct && { direct }),
    };
    const thread = threadOf(place, event.user ?? "");
    const store = (): Promise<void> => this.#store(event, place, thread);
    const storing = (this.#storing.get(thread)?.then(store, store) ?? store()).finally(() => {
      if (this.#storing.get(thread) === storing) this.#storing.delete(thread);
    });
    this.#storing.set(thread, storing);
    return storing;
  }

  /** Passes on what another app posts. A reply under a post also comes as a change to it. */
  async #receivePost(
    { channel, previous_message: previous }: MessageEvent,
    post: SlackMessage,
  ): Promise<void> {
    const { appPostListeners } = this.#door;
    if (appPostListeners.length === 0) return;
    const appPost = toAppPost(channel, post, previous && Date.now());
    if (previous && wholeText(previous) === appPost.text && isGreen(previous) === appPost.green) return;
    await Promise.all(appPostListeners.map((receivePost) => receivePost(appPost)));
  }

  async #store(event: MessageEvent, place: Place, thread: string): Promise<void> {
    const { engine, store, workspace } = this.#door;
    const { ts, text: wire = "" } = event;
    const id = messageId(place.channel, ts);
    if (this.#stored.has(id)) return;

    const inThread = place.thread !== ts;
    const followUp = inThread && !place.direct ? await store.get(followUpIn(thread)) : undefined;
    const isNewest = !place.direct && Number(ts) > Number(followUp?.ts ?? 0);
    const update = (next: Omit<FollowUp, "ts">): Change[] =>
      isNewest ? [followUpIn(thread).put({ ...next, ts })] : [];

    const user = event.bot_id ? undefined : event.user;
    const mention = `<@${workspace.self.userId}(?:\\|[^>]*)?>`;
    const text = asTyped(wire.replace(new RegExp(`^\\s*${mention}[:,]?|${mention}\\s*$`, "g"), "")).trim();
    const isFollowUp =
      followUp?.holder === user &&
      Number(ts) > Number(followUp?.since) &&
      !/<[@!]/.test(wire) &&
      !engine.agentIn(place.channel)?.mentionOnly;
    const addressed = place.direct || new RegExp(mention).test(wire) || isFollowUp;

    if (!user || !addressed) {
      if (followUp)
        await store.write(
          ...update({
            ...followUp,
            holder: followUp.holder === user ? undefined : followUp.holder,
            unread: true,
          }),
        );
      return;
    }
    const isNewSpeaker = followUp?.holder !== user;
    const request: Request = {
      id,
      thread,
      requester: { kind: "person", id: user },
      place,
      text,
      at: Number(ts) * 1000,
      // The previous person's request may have been refused, in which case the thread never read it.
      ...(inThread && !place.direct && (isNewSpeaker || followUp?.unread) && { catchUp: true }),
      shared: event.shared,
      quoted: quotedIn(event, id),
      attached: event.files?.map(({ name = "file", mimetype = "", size = 0, url_private: url = "" }) => ({
        name,
        mimeType: mimetype,
        bytes: size,
        url,
      })),
    };
    await submitTyped(
      engine,
      request,
      update({ holder: user, since: followUp && !isNewSpeaker ? followUp.since : ts, unread: false }),
    );
    this.#stored.set(id, true);
  }
}

function quotedIn(event: MessageEvent, id: string): Request["quoted"] {
  const text = attachedText(event);
  return text ? [{ id: `${id}:attached`, author: "an attachment", trusted: false, text }] : undefined;
}
