import { z } from "zod";
import { toOutbox } from "../../../engine/index.ts";
import { defineIndex, defineRecord, type Change } from "../../../storage/index.ts";
import type { Door } from "../door.ts";

/** Slack does not say when someone leaves App Home, so a view is kept current for this long after its last use. */
const OPEN_MS = 3_600_000;

/** The most recently used views are kept current, up to what Slack lets an app redraw in a minute. */
const MOST_OPEN = 100;

const LANE = "views";

/** What a view is of. Each view also carries this in its `private_metadata`. */
export const Subject = z.discriminatedUnion("kind", [
  /** `pages`: the page that each list is on, by its position. */
  z.object({ kind: z.literal("home"), pages: z.record(z.string(), z.number()) }),
  z.object({ kind: z.literal("details"), id: z.string(), page: z.number() }),
]);
export type Subject = z.infer<typeof Subject>;

const OpenView = z.object({
  user: z.string(),
  subject: Subject,
  /** The approval or card that the person last acted on in it. */
  pressed: z.string().optional(),
  /** Why that was refused, as mrkdwn. */
  note: z.string().optional(),
  /** Slack's hash of the view. An update that carries it fails if the view has changed since. */
  hash: z.string().optional(),
  /** A digest of what it was drawn from, to skip needless updates. */
  drawn: z.string().optional(),
});
export type OpenView = z.infer<typeof OpenView>;

/** By the id of a window, or of the person whose App Home it is. */
export const openView = defineRecord({
  key: (id: string) => `slack:view:${id}`,
  schema: OpenView,
  version: 1,
  ttl: OPEN_MS,
});

const lastUsed = defineIndex({ key: () => "slack:views", ttl: OPEN_MS })();

/** The changes that have a view kept current from now on, by any process. */
export function track(id: string, view: OpenView): Change[] {
  const now = Date.now();
  return [openView(id).put(view), lastUsed.removeBelow(now - OPEN_MS), lastUsed.add(id, now)];
}

export function untrack(id: string): Change[] {
  return [openView(id).delete(), lastUsed.remove(id)];
}

export function trackedViews({ store }: Door): Promise<string[]> {
  return store.members(lastUsed, { since: Date.now() - OPEN_MS, limit: MOST_OPEN });
}

export function refreshOf(id: string): Change {
  return toOutbox(LANE, { kind: "views", only: id });
}

/** Has the open views redrawn, in a lane of their own so that no post waits for them. */
export async function queueRefresh({ store, engine }: Door): Promise<void> {
  if ((await store.size(lastUsed)) > 0) await engine.send(LANE, { kind: "views" });
}

export function noteInWindow({ store }: Door, id: string, note: string): Promise<void> {
  return store.transact(async (transaction) => {
    const view = await transaction.get(openView(id));
    if (view) transaction.write(openView(id).put({ ...view, note }), refreshOf(id));
  });
}
