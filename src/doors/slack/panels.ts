import { setTimeout as sleep } from "node:timers/promises";
import type { KnownBlock } from "@slack/types";
import { z } from "zod";
import { digest } from "../../core/ids.ts";
import { mapText } from "../../core/json.ts";
import { Panel, type Attempt, type Board, type FieldValue } from "../../core/outlet.ts";
import { Place } from "../../core/request.ts";
import { clip } from "../../core/words.ts";
import { defineRecord } from "../../storage/index.ts";
import { appPostsIn } from "./app-posts.ts";
import { actions, header, localTime } from "./blocks.ts";
import { paragraph, richText, span } from "./rich-blocks.ts";
import { threadOf, type Door } from "./door.ts";
import { peoplesPostsIn } from "./peoples-posts.ts";
import { offerButtons } from "./offers.ts";
import type { Priority } from "./post-queue.ts";
import { Poster } from "./poster.ts";
import type { Content } from "./text/markdown.ts";
import { escape } from "./text/wire.ts";

/** Cards need the same rate limit, so after a short burst a panel is redrawn at most this often. */
const REDRAW_MS = 5000;
const BURST = 4;
const POST_TIMEOUT_MS = 120_000;

/** What a panel should show now. */
const panelContent = defineRecord({
  key: (id: string) => `slack:panel:${id}`,
  schema: Panel,
  version: 1,
  ttl: "retention",
});

const PanelPost = z.object({
  place: Place,
  since: z.number(),
  /** Unset until Slack has accepted the post. */
  ts: z.string().optional(),
  /** A digest of the content that the message shows. */
  drawn: z.string().optional(),
  /** When it may next be redrawn. */
  nextAt: z.number().optional(),
});
type PanelPost = z.infer<typeof PanelPost>;

const panelPost = defineRecord({
  key: (id: string) => `slack:panel-post:${id}`,
  schema: PanelPost,
  version: 1,
  ttl: "retention",
});

function updatePanel(door: Door, id: string, panel: Panel): Promise<void> {
  return door.engine.send(`panel:${id}`, { kind: "panel", id }, [panelContent(id).put(panel)]);
}

/** A worker that lost its lease may still be posting the same panel. The message that is recorded first is kept. */
async function postPanel(
  door: Door,
  id: string,
  { channel, thread }: Place,
  panel: Panel,
  priority: Priority,
): Promise<PanelPost> {
  const { store } = door;
  const record = panelPost(id);
  const { posted, repeat } = await store.transact(async ({ get, write }) => {
    const earlier = await get(record);
    const next: PanelPost = earlier ?? { place: { channel, thread }, since: Date.now() };
    if (!next.ts) write(panelContent(id).put(panel), record.put(next));
    return { posted: next, repeat: earlier !== undefined };
  });
  // The reply to a commit can arrive late, so another worker may have posted the panel since.
  const latest = posted.ts ? posted : await store.get(record);
  if (latest?.ts) return latest;

  const signal = AbortSignal.timeout(POST_TIMEOUT_MS);
  const poster = new Poster(door, { id, since: posted.since, repeat, signal }, priority);
  const content = await draw(door, panel);
  const ts = await poster.post(posted.place, "panel", content).catch(async (error: unknown) => {
    if ((await store.get(record))?.ts)
      await door.engine.send(`panel:${id}`, poster.retraction(posted.place, "panel"));
    throw error;
  });
  const done = { ...posted, ts, drawn: repeat ? undefined : digest(panel) };
  const other = await store.transact(async ({ get, write }) => {
    const stored = await get(record);
    if (stored?.ts) return stored;
    write(record.put(done));
    return undefined;
  });
  if (other) {
    if (other.ts !== ts) await door.api.call("chat.delete", { channel: posted.place.channel, ts }, signal);
    return other;
  }
  const current = (await store.get(panelContent(id))) ?? panel;
  if (repeat || digest(current) !== digest(panel)) await updatePanel(door, id, current);
  return done;
}

export function slackBoard(door: Door): Board {
  return {
    update: (id, panel) => updatePanel(door, id, panel),
    async open(id, place, panel, { urgent } = {}) {
      const posted = await postPanel(door, id, place, panel, urgent ? "urgent" : "normal");
      const { channel, thread = posted.ts } = posted.place;
      return { ...place, channel, thread, message: posted.ts };
    },
    appPosts: (place, since) => appPostsIn(door, place, since),
    peoplesPosts: (place) => peoplesPostsIn(door, place),
    threadAt: (place) => threadOf(place, ""),
    linkTo: ({ channel, message, thread }) => door.workspace.permalink(channel, message ?? thread),
  };
}

export async function redrawPanel(door: Door, id: string, { signal }: Attempt): Promise<void> {
  for (;;) {
    const [panel, posted] = await door.store.getMany([panelContent(id), panelPost(id)]);
    if (!panel || !posted?.ts || posted.drawn === digest(panel)) return;
    const wait = door.api.rateLimits.hasSpare("chat.update") ? (posted.nextAt ?? 0) - Date.now() : REDRAW_MS;
    if (wait > 0) await sleep(wait, undefined, { signal });
    else {
      const args = { channel: posted.place.channel, ts: posted.ts, ...(await draw(door, panel)) };
      await door.api.call("chat.update", args, signal);
      const nextAt = Math.max(posted.nextAt ?? 0, Date.now() - (BURST - 1) * REDRAW_MS) + REDRAW_MS;
      await door.store.write(panelPost(id).put({ ...posted, drawn: digest(panel), nextAt }));
      return;
    }
  }
}

async function draw(door: Door, panel: Panel): Promise<Content> {
  const { title, text, fields = [] } = mapText(panel, door.secrets.maskSecretsAndTokens);
  const blocks: KnownBlock[] = [header(title)];
  if (text) blocks.push(richText(paragraph(span(clip(text, 3000)))));
  const shown = fields.slice(0, 10).map(({ label, value }) => ({
    type: "mrkdwn" as const,
    text: `*${escape(label)}*\n${showValue(value)}`,
    verbatim: true,
  }));
  if (shown.length > 0) blocks.push({ type: "section", fields: shown });
  if (panel.offers?.length) blocks.push(actions(...(await offerButtons(door, panel.offers))));
  return { text: escape(clip(title.replace(/\S+:\/\/\S+/g, "…"), 300)), blocks };
}

function showValue(value: FieldValue): string {
  if (typeof value === "string") return escape(clip(value, 300));
  if ("person" in value) return `<@${value.person.replace(/\W/g, "")}>`;
  if ("since" in value) return localTime(value.since, "{ago}");
  return /^https?:\/\/[^\s<>|]{1,1000}$/.test(value.url)
    ? `<${escape(value.url)}|${escape(clip(value.label, 100))}>`
    : escape(clip(value.label, 300));
}
