import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import type { AlertParts } from "./parts.ts";
import { readPost, wordsOf } from "./read-post.ts";
import type { Sighting } from "./sighting.ts";

export const DESK = "alerts";

/** Stores sightings at the desks of their kinds. Each kind has its own, so a storm of one holds up no other. */
export async function report({ engine }: AlertParts, channel: string, sightings: Sighting[]): Promise<void> {
  await Promise.all(
    sightings.map((sighting) => {
      const key = `${channel}:${digest(wordsOf(sighting.name)).slice(0, 20)}`;
      return engine.post(`${DESK}:${channel}:${sighting.id}`, DESK, key, sighting);
    }),
  );
}

export async function overhear(parts: AlertParts, post: AppPost): Promise<void> {
  const watch = parts.watches.get(post.place.channel);
  if (!watch || watch.apps?.every((app) => app !== post.botId && app !== post.appId)) return;
  await report(parts, watch.channel, readPost(post, watch.resolvedWords));
}
