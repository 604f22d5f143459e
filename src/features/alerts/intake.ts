import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import { defineMailbox } from "../../storage/index.ts";
import type { AlertChannel, AlertDeps } from "./deps.ts";
import { interpretPost } from "./interpret-post.ts";
import { remember, storedPosts } from "./known-posts.ts";
import { wordsOf } from "./read-post.ts";
import { AlertEvent } from "./alert-event.ts";

/** One for each group of alerts, so that a storm in one group delays no other. Its id is `CHANNEL:DIGEST_OF_NAME`. */
export const alertMailbox = defineMailbox({ name: "desk:alerts", schema: AlertEvent, version: 1 });

/** The id of an event's group. */
export function groupOf(channel: string, { name }: AlertEvent): string {
  return `${channel}:${digest(wordsOf(name)).slice(0, 20)}`;
}

/** Sends each event, once, to its group's mailbox. */
export async function report({ engine }: AlertDeps, channel: string, events: AlertEvent[]): Promise<void> {
  await Promise.all(
    events.map((event) =>
      engine.once(`alerts:${channel}:${event.id}`, [alertMailbox.send(groupOf(channel, event), event)]),
    ),
  );
}

export function listensTo({ apps }: AlertChannel, { botId, appId }: AppPost): boolean {
  return apps?.some((app) => app === botId || app === appId) ?? true;
}

/** Takes in another app's post, once. The events with an id in `leftOut` are dropped. */
export async function receivePost(deps: AlertDeps, post: AppPost, leftOut?: Set<string>): Promise<void> {
  const { engine, store, channels } = deps;
  const { channel } = post.place;
  const settings = channels.get(channel);
  if (!settings || !listensTo(settings, post)) return;
  const { events, known } = await interpretPost(post, settings.resolved_words, storedPosts(store, channel));
  await engine.once(`alerts:${channel}:${post.id}`, [
    ...events
      .filter(({ id }) => !leftOut?.has(id))
      .map((event) => alertMailbox.send(groupOf(channel, event), event)),
    ...remember(store, post, known),
  ]);
}
