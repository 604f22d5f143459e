import { setTimeout as sleep } from "node:timers/promises";
import type { KnownBlock } from "@slack/types";
import type { ChatGetPermalinkResponse } from "@slack/web-api";
import { digest } from "../../core/ids.ts";
import { mapText } from "../../core/json.ts";
import type { Attempt, Board, Panel } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import type { Change } from "../../storage/index.ts";
import { clip } from "../../core/words.ts";
import { actions, localTime, plain, richText } from "./blocks.ts";
import { threadOf, type Door } from "./door.ts";
import { offerButtons } from "./offers.ts";
import { Poster } from "./poster.ts";
import type { Content } from "./text/markdown.ts";
import { escape } from "./text/wire.ts";

/** Cards come first: after a short burst, a panel is redrawn at most this often, and only out of spare budget. */
const REDRAW_MS = 5000;
const BURST = 4;
const POST_PATIENCE_MS = 120_000;

/** `ts` is unset while the post is under way. */
interface Posted {
  place: Place;
  since: number;
  ts?: string;
  drawn?: string;
  /** When it may next be redrawn. */
  nextAt?: number;
}

const contentKey = (id: string): string => `slack:panel:${id}`;
const postedKey = (id: string): string => `slack:panel-post:${id}`;

function put({ retention }: Door, key: string, value: Panel | Posted): Change {
  return { do: "put", key, value: JSON.stringify(value), ttl: retention };
}

async function load({ store }: Door, id: string): Promise<[Panel | undefined, Posted | undefined]> {
  const records = await store.getMany([contentKey(id), postedKey(id)]);
  return records.map((record) => record && (JSON.parse(record) as unknown)) as [
    Panel | undefined,
    Posted | undefined,
  ];
}

function updatePanel(door: Door, id: string, panel: Panel): Promise<void> {
  return door.engine.send(`panel:${id}`, { kind: "panel", id }, [put(door, contentKey(id), panel)]);
}

/** A worker that was taken over may still be posting the same panel. The first to record its message keeps it. */
async function postPanel(door: Door, id: string, { channel, thread }: Place, panel: Panel): Promise<Posted> {
  const [{ store }, key] = [door, postedKey(id)];
  const again = (): Promise<Posted> => postPanel(door, id, { channel, thread }, panel);
  const stored = await store.get(key);
  const posted: Posted = stored
    ? (JSON.parse(stored) as Posted)
    : { place: { channel, thread }, since: Date.now() };
  if (posted.ts) return posted;

  const underWay = JSON.stringify(posted);
  const starting = [put(door, contentKey(id), panel), put(door, key, posted)];
  const beaten = await store.commit([{ is: "record", key, value: stored }], starting);
  // The reply to a commit can arrive long after Redis made it.
  if (beaten || (await store.get(key)) !== underWay) return again();

  const repeat = stored !== undefined;
  const signal = AbortSignal.timeout(POST_PATIENCE_MS);
  const poster = new Poster(door, { id, since: posted.since, repeat, signal });
  const content = await draw(door, panel);
  const ts = await poster.post(posted.place, "panel", content).catch(async (error: unknown) => {
    if ((await store.get(key)) !== underWay)
      await door.engine.send(`panel:${id}`, poster.retraction(posted.place, "panel"));
    throw error;
  });
  const done = { ...posted, ts, drawn: repeat ? undefined : digest(panel) };
  if (await store.commit([{ is: "record", key, value: underWay }], [put(door, key, done)])) {
    const kept = await again();
    if (kept.ts !== ts) await door.api.call("chat.delete", { channel: posted.place.channel, ts }, signal);
    return kept;
  }
  const [now = panel] = await load(door, id);
  if (repeat || digest(now) !== digest(panel)) await updatePanel(door, id, now);
  return done;
}

export function slackBoard(door: Door): Board {
  return {
    update: (id, panel) => updatePanel(door, id, panel),
    async open(id, place, panel) {
      const posted = await postPanel(door, id, place, panel);
      return {
        ...place,
        channel: posted.place.channel,
        thread: posted.place.thread ?? posted.ts,
        message: posted.ts,
      };
    },
    threadAt: (place) => threadOf(place, ""),
    async linkTo({ channel, message, thread }) {
      return (
        (
          await door.api.call<ChatGetPermalinkResponse>("chat.getPermalink", {
            channel,
            message_ts: message ?? thread,
          })
        ).permalink ?? ""
      );
    },
  };
}

export async function redrawPanel(door: Door, id: string, { signal }: Attempt): Promise<void> {
  for (;;) {
    const [panel, posted] = await load(door, id);
    if (!panel || !posted?.ts || posted.drawn === digest(panel)) return;
    const wait = door.api.budget.hasSpare("chat.update") ? (posted.nextAt ?? 0) - Date.now() : REDRAW_MS;
    if (wait > 0) await sleep(wait, undefined, { signal });
    else {
      await door.api.call(
        "chat.update",
        { channel: posted.place.channel, ts: posted.ts, ...(await draw(door, panel)) },
        signal,
      );
      const nextAt = Math.max(posted.nextAt ?? 0, Date.now() - (BURST - 1) * REDRAW_MS) + REDRAW_MS;
      await door.store.commit([], [put(door, postedKey(id), { ...posted, drawn: digest(panel), nextAt })]);
      return;
    }
  }
}

async function draw(door: Door, panel: Panel): Promise<Content> {
  const { title, text, fields = [] } = mapText(panel, door.secrets.maskSecretsAndTokens);
  const blocks: KnownBlock[] = [{ type: "header", text: plain(title, 150) }];
  if (text)
    blocks.push(
      richText({ type: "rich_text_section", elements: [{ type: "text", text: clip(text, 3000) }] }),
    );
  const shown = fields.slice(0, 10).map(({ label, value }) => ({
    type: "mrkdwn" as const,
    text: `*${escape(label)}*\n${showValue(value)}`,
    verbatim: true,
  }));
  if (shown.length > 0) blocks.push({ type: "section", fields: shown });
  if (panel.offers?.length) blocks.push(actions(...(await offerButtons(door, panel.offers))));
  return { text: escape(clip(title.replace(/\S+:\/\/\S+/g, "…"), 300)), blocks };
}

function showValue(value: NonNullable<Panel["fields"]>[number]["value"]): string {
  if (typeof value === "string") return escape(clip(value, 300));
  if ("person" in value) return `<@${value.person.replace(/\W/g, "")}>`;
  if ("since" in value) return localTime(value.since, "{ago}");
  return /^https?:\/\/[^\s<>|]{1,1000}$/.test(value.url)
    ? `<${escape(value.url)}|${escape(clip(value.label, 100))}>`
    : escape(clip(value.label, 300));
}
