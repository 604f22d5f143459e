import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import type { AlertDeps } from "./parts.ts";
import { readPost, wordsOf } from "./read-post.ts";
import type { AlertEvent } from "./sighting.ts";

export const DESK = "alerts";

/** Stores sightings at the desks of their kinds. Each kind has its own, so a storm of one holds up no other. */
export async function report({ engine }: AlertDeps, channel: string, sightings: AlertEvent[]): Promise<void> {
  await Promise.all(
    sightings.map((sighting) => {
      const key = `${channel}:${digest(wordsOf(sighting.name)).slice(0, 20)}`;
      return engine.post(`${DESK}:${channel}:${sighting.id}`, DESK, key, sighting);
    }),
  );
}

export async function receivePost(deps: AlertDeps, post: AppPost): Promise<void> {
  const watch = deps.watches.get(post.place.channel);
  if (!watch || watch.apps?.every((app) => app !== post.botId && app !== post.appId)) return;
  await report(deps, watch.channel, readPost(post, watch.resolvedWords));
}
