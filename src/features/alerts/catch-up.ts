import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import type { AppPost } from "../../core/outlet.ts";
import { count, elapsed, quoted } from "../../core/words.ts";
import { toOutbox } from "../../engine/index.ts";
import { defineMailbox, defineRecord, type Change, type Consumer } from "../../storage/index.ts";
import { titleOf } from "./alert-event.ts";
import type { AlertChannel, AlertDeps } from "./deps.ts";
import { listensTo, receivePost } from "./intake.ts";
import { idOf, storedPosts, wasRead } from "./known-posts.ts";
import { replay } from "./replay-posts.ts";

/** Slack gives up on an event after a few minutes, and a lost connection is not always noticed. */
const EVERY_MS = 2 * 60_000;

/** Each reading overlaps the last, in case Slack's clock is behind ours. */
const OVERLAP_MS = 30_000;

const MOST = { ageMs: 7 * 86_400_000, threads: 50, listed: 20 };

/** Its id is a channel's. A message means that a process has started. */
const catchUpMailbox = defineMailbox({ name: "alerts-catch-up", schema: z.object({}), version: 1 });

const progress = defineRecord({
  key: (channel: string) => `alerts-read:${channel}`,
  schema: z.object({ since: z.number(), upTo: z.number() }),
  version: 1,
  ttl: "retention",
});

export async function startCatchingUp({ store, channels }: AlertDeps): Promise<void> {
  await store.write(...[...channels.keys()].map((channel) => catchUpMailbox.send(channel, {})));
}

/** Reads each alert channel's history for what Slack did not deliver. */
export function catchUpConsumer(deps: AlertDeps): Consumer {
  return catchUpMailbox.consumer(async (lease) => {
    const [settings, now, hasStarted] = [deps.channels.get(lease.id), Date.now(), lease.messages.length > 0];
    for (const message of lease.messages) lease.take(message);
    if (!settings) return undefined;
    const read = await deps.store.get(progress(lease.id));
    try {
      if (read) {
        // What was posted before the bot first watched the channel is not its business.
        const since = Math.max(read.since, read.upTo - OVERLAP_MS, now - MOST.ageMs);
        const wasAway = hasStarted || now - read.upTo > 1.5 * EVERY_MS;
        lease.stage(...(await catchUp(deps, settings, await postsSince(deps, settings, since, wasAway))));
      }
      await lease.commit([], [progress(lease.id).put({ since: read?.since ?? now, upTo: now })]);
    } catch (error) {
      deps.logger.warn({ channel: lease.id, cause: messageOf(error) }, "could not read an alert channel");
    }
    return now + EVERY_MS;
  });
}

/** With `oldThreads`, also the replies and edits under earlier alerts that are still open. */
async function postsSince(
  { board, store }: AlertDeps,
  settings: AlertChannel,
  since: number,
  oldThreads: boolean,
): Promise<AppPost[]> {
  const { channel } = settings;
  const posts = await board.appPosts({ channel }, since);
  const open = oldThreads ? await storedPosts(store, channel).open() : [];
  for (const { post } of open.slice(0, MOST.threads))
    // The post may have been deleted.
    posts.push(...(await board.appPosts(post.place, since).catch(() => [])));
  const distinct = new Map(posts.filter((post) => listensTo(settings, post)).map((post) => [post.id, post]));
  return [...distinct.values()].sort((a, b) => a.at - b.at);
}

/** Takes in the posts that were missed. Alerts that are already over are only listed. */
async function catchUp(deps: AlertDeps, settings: AlertChannel, posts: AppPost[]): Promise<Change[]> {
  const wereRead = await Promise.all(posts.map((post) => wasRead(deps.store, post)));
  const missed = posts.filter((post, index) => post.edited || !wereRead[index]);
  if (missed.length === 0) return [];
  const messages = new Set(missed.flatMap(({ edited, place }) => (edited ? [] : [place.message])));
  const { over, firings } = await replay(posts, settings);
  const open = new Set(
    (await storedPosts(deps.store, settings.channel).open()).map(({ post }) => idOf(post)),
  );
  for (const post of missed) await receivePost(deps, post, firings);

  const unseen = over.filter(
    ({ first: { post } }) => post && messages.has(post.place.message) && !open.has(idOf(post)),
  );
  if (unseen.length === 0) return [];
  const lines = unseen.slice(0, MOST.listed).map(async ({ first, ended }) => {
    const url = first.post && (await deps.board.linkTo(first.post.place).catch(() => undefined));
    const when = `${elapsed(Date.now() - first.at)} ago`;
    return `- ${quoted(titleOf(first))}: fired ${url ? `[${when}](${url})` : when}, for ${elapsed((ended?.at ?? 0) - first.at)}`;
  });
  const text = [
    `**${count(unseen.length, "alert")} came and went unseen** while I was away, and had no triage:`,
    ...(await Promise.all(lines)),
    ...(unseen.length > MOST.listed ? [`- and ${unseen.length - MOST.listed} more`] : []),
  ].join("\n");
  const [place, requester] = [{ channel: settings.channel }, { kind: "alert", id: "catch-up" } as const];
  return [toOutbox(`alerts:${place.channel}`, { kind: "reply", place, requester, text })];
}
