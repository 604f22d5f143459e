import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import { defineMailbox } from "../../storage/index.ts";
import type { AlertDeps } from "./deps.ts";
import { readPost, wordsOf } from "./read-post.ts";
import { AlertEvent } from "./alert-event.ts";

/** One for each group of alerts, so that a storm in one group delays no other. Its id is `CHANNEL:DIGEST_OF_NAME`. */
export const alertMailbox = defineMailbox({ name: "desk:alerts", schema: AlertEvent, version: 1 });

/** Sends each event, once, to its group's mailbox. */
export async function report({ engine }: AlertDeps, channel: string, events: AlertEvent[]): Promise<void> {
  await Promise.all(
    events.map((event) => {
      const key = `${channel}:${digest(wordsOf(event.name)).slice(0, 20)}`;
      return engine.once(`alerts:${channel}:${event.id}`, [alertMailbox.send(key, event)]);
    }),
  );
}

export async function receivePost(deps: AlertDeps, post: AppPost): Promise<void> {
  const settings = deps.channels.get(post.place.channel);
  if (!settings || settings.apps?.every((app) => app !== post.botId && app !== post.appId)) return;
  await report(deps, settings.channel, readPost(post, settings.resolvedWords));
}
