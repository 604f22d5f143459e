import { z } from "zod";
import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import { defineIndex, defineRecord, defineText, type Change, type Store } from "../../storage/index.ts";
import { Post } from "./alert-event.ts";
import { Labels } from "./labels.ts";

/** A recovery is compared with this many of a channel's latest alerts that are not over. */
const COMPARED = 300;

/** A post that fired, kept so that a later reply, edit or differently worded recovery can be traced to its alerts. */
const KnownPost = z.object({
  post: Post,
  text: z.string(),
  botId: z.string(),
  /** The labels of its alert, if it has only one. */
  labels: Labels,
  /** What said that it is over. */
  over: z.enum(["edit", "post"]).optional(),
});
export type KnownPost = z.infer<typeof KnownPost>;

const knownPost = defineRecord({
  key: (channel: string, id: string) => `alert-post:${channel}:${id}`,
  schema: KnownPost,
  version: 1,
  ttl: "retention",
});

/** For each message that has been read: the id of its known post, or `-`. */
const idOfMessage = defineText({
  key: (channel: string, message: string | undefined) => `alert-message:${channel}:${message}`,
  ttl: "retention",
});

const openIds = defineIndex({ key: (channel: string) => `alert-posts:${channel}`, ttl: "retention" });

/** A post's repeats have the same id, so the latest takes the place of the others. */
export const idOf = ({ words }: Post): string => digest(words).slice(0, 20);

/** Where the posts that fired are looked up. */
export interface PostLookUp {
  at(message: string | undefined): Promise<KnownPost | undefined>;
  open(): Promise<KnownPost[]>;
}

export function storedPosts(store: Store, channel: string): PostLookUp {
  return {
    async at(message) {
      const id = await store.get(idOfMessage(channel, message));
      return id ? store.get(knownPost(channel, id)) : undefined;
    },
    async open() {
      const ids = await store.members(openIds(channel), { limit: COMPARED });
      return store.getExisting(ids.map((id) => knownPost(channel, id)));
    },
  };
}

export async function wasRead(store: Store, { place }: AppPost): Promise<boolean> {
  return (await store.get(idOfMessage(place.channel, place.message))) !== undefined;
}

/** Records that a message has been read, and the post that it made known or changed. */
export function remember(store: Store, { place, edited, at }: AppPost, known?: KnownPost): Change[] {
  const { channel, message } = place;
  const read = edited ? [] : [idOfMessage(channel, message).put(known ? idOf(known.post) : "-")];
  if (!known) return read;
  const [id, index] = [idOf(known.post), openIds(channel)];
  return [
    ...read,
    knownPost(channel, id).put(known),
    known.over ? index.remove(id) : index.add(id, at),
    index.removeBelow(Date.now() - store.retention),
  ];
}

/** Keeps later recoveries from being compared with a post whose alerts are all over. */
export function forgetOpen(post: Post): Change {
  return openIds(post.place.channel).remove(idOf(post));
}
