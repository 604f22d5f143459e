import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Place, Request } from "../../../core/request.ts";
import { defineRecord, type Change } from "../../../storage/index.ts";
import { isFromAnotherApp, isGreen, toAppPost } from "../app-posts.ts";
import { messageId, threadOf, type Door } from "../door.ts";
import { wholeText, type SlackMessage } from "../text/read-message.ts";
import { changeBetween, contentOf, mentionOf, type Content } from "./content.ts";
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

const MESSAGE_SUBTYPES = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];

/** An edit delivers a mention again. Past this age we could no longer tell that it had been answered. */
const OLDEST_EDIT_MS = 24 * 3_600_000;

/** Decides which of the messages that the bot receives are for it, and stores those. */
export class Messages {
  readonly #door: Door;
  /** The last message of each thread that is being stored. The next waits for it, to keep their order. */
  readonly #storing = new Map<string, Promise<void>>();
  /**
   * How many files each message had when this process stored it. Slack sends a mention twice, as `app_mention` and as
   * `message`, and only one of these twins may list its files.
   */
  readonly #filesStored = new LRUCache<string, number>({ max: 1000 });

  constructor(door: Door) {
    this.#door = door;
  }

  /** Resolves once whatever the message asks of the bot is in Redis. */
  async receive(event: MessageEvent): Promise<void> {
    const post = event.subtype === "message_changed" ? event.message : event;
    if (!post || !isFromAnotherApp(this.#door, post)) return this.#receiveMessage(event);
    if (this.#isForBot(event, post) && (await this.#personOf(post))) return this.#receiveMessage(event);
    const isReply = (post.thread_ts ?? post.ts) !== post.ts;
    await Promise.all([this.#receivePost(event, post), isReply && this.#receiveMessage(event)]);
  }

  async #receiveMessage(event: MessageEvent): Promise<void> {
    const { previous_message: previous } = event;
    const message = previous ?? event;
    if (this.#door.workspace.isOwn(message)) return;
    const stale = event.edited !== undefined && Date.now() - Number(event.ts) * 1000 > OLDEST_EDIT_MS;
    if (!MESSAGE_SUBTYPES.includes(message.subtype) || stale) return;

    const place: Place = {
      channel: event.channel,
      thread: message.thread_ts ?? message.ts,
      message: message.ts,
      ...(isDirect(event) && { direct: true }),
    };
    const thread = threadOf(place, message.user ?? "");
    const store = (): Promise<void> =>
      previous ? this.#revise(event, previous, thread) : this.#store(event, place, thread);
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

  #isForBot(event: MessageEvent, { text = "" }: SlackMessage): boolean {
    return isDirect(event) || new RegExp(mentionOf(this.#door.workspace.self.userId)).test(text);
  }

  /** Who wrote a message, if a person did. One who posts through an app has a `bot_id`, as the app's own user does. */
  async #personOf({ user, bot_id }: SlackMessage): Promise<string | undefined> {
    return user && bot_id && (await this.#door.workspace.person(user)).standing === "bot" ? undefined : user;
  }

  /** Passes an edit or a deletion on to a thread that may have read the message. */
  async #revise(event: MessageEvent, previous: SlackMessage, thread: string): Promise<void> {
    const { engine, store, workspace } = this.#door;
    const message = messageId(event.channel, previous.ts);
    const read = (version: SlackMessage): Content => contentOf(version, message, workspace.self.userId);
    // A deleted message that has replies is changed into a tombstone.
    const change =
      !event.message || event.message.subtype === "tombstone"
        ? { deleted: true }
        : changeBetween(read(previous), read(event.message));
    if (!change || !(this.#isForBot(event, previous) || (await store.get(followUpIn(thread))))) return;
    const id = `${message}:${"deleted" in change ? "deleted" : event.ts}`;
    await engine.revise({ id, thread, message, at: Number(event.ts) * 1000, ...change });
  }

  async #store(event: MessageEvent, place: Place, thread: string): Promise<void> {
    const { engine, store, workspace } = this.#door;
    const { ts, text: wire = "" } = event;
    const id = messageId(place.channel, ts);
    const content = contentOf(event, id, workspace.self.userId);
    const { attached } = content;
    const files = attached?.length ?? 0;
    if (files <= (this.#filesStored.get(id) ?? -1)) return;
    // What a bare mention asks depends on whether it has files, so it is left to its twin. An edit has no twin.
    if (event.type === "app_mention" && !event.edited && !content.text && files === 0) return;

    const inThread = place.thread !== ts;
    const followUp = inThread && !place.direct ? await store.get(followUpIn(thread)) : undefined;
    const isNewest = !place.direct && Number(ts) > Number(followUp?.ts ?? 0);
    const update = (next: Omit<FollowUp, "ts">): Change[] =>
      isNewest ? [followUpIn(thread).put({ ...next, ts })] : [];

    const isFollowUp =
      followUp?.holder === event.user &&
      Number(ts) > Number(followUp?.since) &&
      !/<[@!]/.test(wire) &&
      !engine.agentIn(place.channel)?.mentionOnly;
    const addressed = event.type === "app_mention" || this.#isForBot(event, event);
    const user = addressed || isFollowUp ? await this.#personOf(event) : undefined;

    if (!user) {
      if (!followUp) return;
      const holder = followUp.holder === event.user ? undefined : followUp.holder;
      return store.write(...update({ ...followUp, holder, unread: true }));
    }
    const isNewSpeaker = followUp?.holder !== user;
    const request: Request = {
      id,
      thread,
      requester: { kind: "person", id: user },
      place,
      ...content,
      at: Number(ts) * 1000,
      // The previous person's request may have been refused, in which case the thread never read it.
      ...(inThread && !place.direct && (isNewSpeaker || followUp?.unread) && { catchUp: true }),
      ...(!addressed && { followUp: true }),
      shared: event.shared,
    };
    const since = followUp && !isNewSpeaker ? followUp.since : ts;
    const isNew = await submitTyped(engine, request, update({ holder: user, since, unread: false }));
    // Its twin may have come without the files. The thread skips those that it has.
    if (!isNew && attached)
      await engine.revise({ id: `${id}:files`, thread, message: id, at: request.at, attached });
    this.#filesStored.set(id, files);
  }
}

function isDirect({ channel, channel_type }: MessageEvent): boolean {
  return channel_type === "im" || channel.startsWith("D");
}
