import { getOrInsert } from "../../core/maps.ts";
import type { AppPost } from "../../core/outlet.ts";
import { deduplicate } from "./deduplicate.ts";
import type { AlertChannel } from "./deps.ts";
import type { Episode } from "./episodes.ts";
import { groupOf } from "./intake.ts";
import { interpretPost } from "./interpret-post.ts";
import { idOf, type KnownPost, type PostLookUp } from "./known-posts.ts";

/** Plays posts through in memory. Returns the alerts that end among them, and the ids of those alerts' firings. */
export async function replay(
  posts: AppPost[],
  { channel, resolved_words, fold_for }: AlertChannel,
): Promise<{ over: Episode[]; firings: Set<string> }> {
  const [known, ids] = [new Map<string, KnownPost>(), new Map<string | undefined, string>()];
  const earlier: PostLookUp = {
    at: async (message) => known.get(ids.get(message) ?? ""),
    open: async () => [...known.values()].filter(({ over }) => !over),
  };
  const postedAt = new Map<string | undefined, number>();
  const groups = new Map<string, Episode[]>();
  const episodeOf = new Map<string, Episode | undefined>();
  for (const post of posts) {
    if (!post.edited) postedAt.set(post.place.message, post.at);
    const at = postedAt.get(post.place.message);
    const read = await interpretPost(post, resolved_words, earlier);
    if (read.known) known.set(idOf(read.known.post), read.known);
    if (read.known) ids.set(post.place.message, idOf(read.known.post));
    for (const event of read.events) {
      const episodes = getOrInsert(groups, groupOf(channel, event), () => []);
      deduplicate(episodes, event, fold_for);
      if (event.status === "firing")
        episodeOf.set(
          event.id,
          episodes.findLast(({ first }) => first.key === event.key),
        );
      // The app has edited a post to say that it is over, so its first wording is gone.
      else if (post.edited && at !== undefined && !ids.has(post.place.message)) {
        episodes.push({
          first: { ...event, at },
          count: 1,
          heardAt: at,
          ended: { at: post.at, how: "resolved" },
        });
      }
    }
  }
  const isOver = (episode?: Episode): boolean => episode?.ended?.how === "resolved";
  return {
    over: [...groups.values()]
      .flat()
      .filter(isOver)
      .sort((a, b) => a.first.at - b.first.at),
    firings: new Set([...episodeOf].flatMap(([id, episode]) => (isOver(episode) ? [id] : []))),
  };
}
