import type { Episode } from "./episodes.ts";
import type { AlertEvent, Post } from "./alert-event.ts";
import { disagree } from "./labels.ts";

const LATE_DELIVERY_MS = 60_000;

/** Applies an event to the episodes of its group: as a repeat, an ending, or a new episode. */
export function deduplicate(episodes: Episode[], event: AlertEvent, foldFor: number): void {
  const { at, key, post, startedAt } = event;
  if (event.status === "resolved") return end(episodes, event);
  const last = episodes.findLast(({ first }) => first.key === key);
  if (last && isStale(event, last)) return;
  // Apps edit a post to say who took it, and the like. So an edit counts only if it lists a new alert.
  if (post?.edited && (!event.labels.alertname || (last && !last.ended))) return;

  if (last && !last.ended && !hasGrown(event, last)) {
    // Posts that differ only in such things as their colour have the same key.
    if (isHopeful(post) !== isHopeful(last.latest)) last.maybeOver = true;
    const sameStart = startedAt && last.first.startedAt ? startedAt === last.first.startedAt : undefined;
    if (!last.maybeOver && (sameStart ?? at - last.heardAt < foldFor)) {
      Object.assign(last, { count: last.count + 1, heardAt: Math.max(at, last.heardAt), latest: post });
      return;
    }
    last.ended = { at, how: "replaced" };
  }
  episodes.push(episodeAfter(last, event));
}

function episodeAfter(last: Episode | undefined, first: AlertEvent): Episode {
  const before = last?.look ? { place: last.look.place, at: last.first.at } : last?.before;
  return { first, latest: first.post, count: 1, heardAt: first.at, before };
}

function end(episodes: Episode[], event: AlertEvent): void {
  const { at, key, labels, post, unsure } = event;
  const found = endedBy(event, episodes);
  // A template may print other labels for a recovery than for the alert.
  if (post && found.length === 0 && labels.alertname && !episodes.some(({ first }) => first.key === key))
    for (const episode of episodes) if (!disagree(episode.first.labels, labels)) episode.maybeOver = true;
  for (const episode of found) {
    const { first, latest, heardAt } = episode;
    if (unsure) episode.maybeOver = true;
    else episode.ended = { at, how: "resolved" };
    // The recovery was delivered late, so what was counted as a repeat was the alert's return.
    if (!unsure && post && heardAt > at)
      episodes.push(episodeAfter(episode, { ...first, id: `${first.id}:again`, at: heardAt, post: latest }));
  }
}

/**
 * A delivery that was retried can arrive just after the alert was resolved, and is ignored. A later one counts, because
 * Alertmanager resolves what Prometheus fails to repeat, and the alert then comes back with its old start.
 */
function isStale({ at, startedAt }: AlertEvent, { first, ended }: Episode): boolean {
  if (ended?.how !== "resolved" || at - ended.at > LATE_DELIVERY_MS) return false;
  return startedAt && first.startedAt ? Date.parse(startedAt) <= Date.parse(first.startedAt) : at < ended.at;
}

const isHopeful = (post?: Post): boolean => post?.says === "better" || post?.says === "unclear";

/** `[FIRING:3]` after `[FIRING:2]`, with no labels to go by, means another host or service. */
function hasGrown({ labels, post }: AlertEvent, { latest }: Episode): boolean {
  return !labels.alertname && (post?.size ?? 1) > (latest?.size ?? 1);
}

function endedBy({ at, key, labels, post, startedAt }: AlertEvent, episodes: Episode[]): Episode[] {
  const open = episodes.filter(({ ended, first }) => !ended && first.at <= at);
  const isLater = ({ first }: Episode): boolean =>
    Date.parse(first.startedAt ?? "") > Date.parse(startedAt ?? "");
  const same = open.filter((episode) => episode.first.key === key && !isLater(episode));
  if (!post) return same;

  const lastIn = (episode: Episode): string | undefined => episode.latest?.place.message;
  if (post.edited && (post.allResolved || !labels.alertname))
    return open.filter((episode) =>
      [episode.first.post?.place.message, lastIn(episode)].includes(post.place.message),
    );

  // A post that says "recovered" is seldom the firing one word for word, but it names the same things.
  const isNamed = ({ latest }: Episode): boolean =>
    latest?.anchors.every((word) => post.words.includes(word)) === true;
  const alike = labels.alertname ? [] : open.filter(isNamed);
  const isClear = post.allResolved || alike.length === 1;
  const found = same.length > 0 ? same : isClear ? alike : [];
  // Alertmanager leaves out of its last post the alerts of the group that were over earlier.
  const posts = new Set(post.allResolved ? found.flatMap((episode) => lastIn(episode) ?? []) : []);
  return open.filter((episode) => found.includes(episode) || posts.has(lastIn(episode) ?? ""));
}
