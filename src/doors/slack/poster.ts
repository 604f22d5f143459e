import { newId } from "../../core/ids.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Attempt, Delivery } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import type { Door } from "./door.ts";
import { messagesIn } from "./history.ts";
import type { Priority } from "./post-queue.ts";
import { isMalformed, isUnreachable } from "./refusals.ts";
import { unformatted, type Content } from "./text/markdown.ts";
import type { SlackMessage } from "./text/read-message.ts";

/** Allows for a clock that is ahead of Slack's. */
const CLOCK_SKEW_MS = 5 * 60_000;

/**
 * Posts the messages of one delivery, each exactly once. Slack has no idempotency key, so each carries
 * an id in its metadata, which a later attempt looks for before it posts.
 */
export class Poster {
  readonly #door: Door;
  readonly #attempt: Attempt;
  readonly #priority: Priority;
  /** Marks this attempt's messages, so that they can be found even if Slack's response is lost. */
  readonly #by = newId();
  readonly #seen = new Map<string, Promise<SlackMessage[]>>();

  constructor(door: Door, attempt: Attempt, priority: Priority = "urgent") {
    this.#priority = priority;
    this.#door = door;
    this.#attempt = attempt;
  }

  metadata(part: string): object {
    return { event_type: "countersign_post", event_payload: { id: this.#idOf(part), by: this.#by } };
  }

  /** What the bot has posted in a place since the delivery was stored. Nothing, on a first attempt. */
  async posted(place: Place): Promise<SlackMessage[]> {
    const { repeat, since, signal } = this.#attempt;
    if (!repeat) return [];
    const key = `${place.channel} ${place.thread}`;
    const messages = getOrInsert(this.#seen, key, () =>
      messagesIn(this.#door, place, signal, since - CLOCK_SKEW_MS),
    );
    return (await messages).filter((message) => this.#door.workspace.isOwn(message));
  }

  /** The timestamp of a part that an earlier attempt posted. */
  async find(place: Place, part: string): Promise<string | undefined> {
    const id = this.#idOf(part);
    return (await this.posted(place)).findLast(({ metadata }) => metadata?.event_payload?.id === id)?.ts;
  }

  /** Returns the message's timestamp. */
  async post(place: Place, part: string, content: Content): Promise<string> {
    const found = await this.find(place, part);
    if (found) return found;
    this.#attempt.ifTakenOver?.(this.retraction(place, part));
    const send = async (body: Content): Promise<string> => {
      const args = {
        channel: place.channel,
        thread_ts: place.thread,
        ...body,
        metadata: this.metadata(part),
        unfurl_links: false,
        unfurl_media: false,
      };
      const { signal, confirm } = this.#attempt;
      return (await this.#door.api.post(args, { priority: this.#priority, signal, confirm })).ts ?? "";
    };
    return send(content).catch((error: unknown) => {
      if (!isMalformed(error)) throw error;
      return send(unformatted(content));
    });
  }

  /** A delivery that deletes this attempt's message for a part, if another attempt has posted it too. */
  retraction(place: Place, part: string): Delivery {
    const since = this.#attempt.since - CLOCK_SKEW_MS;
    return { kind: "retract", place, post: this.#idOf(part), by: this.#by, since };
  }

  /** Does something in a place or, if the bot cannot post there, in a person's direct messages. */
  async inOrDirect<T>(place: Place, user: string | undefined, act: (place: Place) => Promise<T>): Promise<T> {
    try {
      return await act(place);
    } catch (error) {
      if (!user || !isUnreachable(error)) throw error;
      return act({ channel: await this.#door.workspace.directChannel(user), direct: true });
    }
  }

  #idOf(part: string): string {
    return `${this.#attempt.id}:${part}`;
  }
}

/** Deletes a duplicate: a stalled worker can post a message after the worker that took over has posted it. */
export async function retract(
  door: Door,
  { place, post, by, since }: Extract<Delivery, { kind: "retract" }>,
  signal: AbortSignal,
): Promise<void> {
  const messages = await messagesIn(door, place, signal, since);
  const duplicates = messages.filter(({ metadata }) => metadata?.event_payload?.id === post);
  const own = duplicates.filter(({ metadata }) => metadata?.event_payload?.by === by);
  if (own.length === duplicates.length) return;
  for (const { ts } of own) await door.api.call("chat.delete", { channel: place.channel, ts }, signal);
}
