import { LRUCache } from "lru-cache";
import type { Attempt, Reply } from "../../../core/outlet.ts";
import { personBehind, type Place } from "../../../core/request.ts";
import { isText, type StoredFile } from "../../../core/files.ts";
import { messageOf } from "../../../core/errors.ts";
import { digest } from "../../../core/ids.ts";
import { mapText } from "../../../core/json.ts";
import { describeUnasked } from "../../../core/unasked.ts";
import { type Chart, exhibitsIn, renderChart } from "../../../present/index.ts";
import { readFile } from "../../../storage/index.ts";
import { refusalOf } from "../api.ts";
import { actions, context } from "../blocks.ts";
import type { Door } from "../door.ts";
import { type Drawing, endWith, layOut, type Page } from "../exhibits/lay-out.ts";
import { offerButtons } from "../offers.ts";
import type { Priority } from "../post-queue.ts";
import { Poster } from "../poster.ts";
import { isUnreachable } from "../refusals.ts";
import { toMessages, type Content } from "../text/markdown.ts";
import { code, escape } from "../text/wire.ts";
import type { ProgressHandle } from "./progress-message.ts";
import { sendPrivately } from "./send-privately.ts";

interface Upload {
  name: string;
  /** The same on every attempt. */
  id: string;
  read: () => Promise<Buffer | undefined>;
}

/** A slash command is visible only to its author, so a private answer to it must be too. */
export const isPrivate = (reply: Reply): boolean =>
  reply.private === true && reply.place.privateUrl !== undefined;

function priorityOf({ background, requester }: Reply): Priority {
  if (background) return "background";
  return requester.kind === "alert" ? "normal" : "urgent";
}

/** Delivers answers, whole and once. */
export class Replies {
  readonly #door: Door;
  /** The newest answer in each thread. */
  readonly #newest = new LRUCache<string, string>({ max: 10_000 });

  constructor(door: Door) {
    this.#door = door;
  }

  async deliver(reply: Reply, attempt: Attempt): Promise<void> {
    const { maskSecretsAndTokens } = this.#door.secrets;
    const exhibits = mapText(exhibitsIn(reply), maskSecretsAndTokens);
    const text = exhibits.some(({ replacesText }) => replacesText) ? "" : maskSecretsAndTokens(reply.text);
    const pages = layOut(toMessages(text), exhibits);
    const { requester } = reply;
    let { place } = reply;
    const privately = isPrivate(reply);

    const footer = [
      !privately && !place.thread && requester.kind === "person" && !place.direct && `For <@${requester.id}>`,
      reply.used?.length &&
        `Used ${reply.used.slice(0, 10).map(code).join(", ")}${reply.used.length > 10 ? " and more" : ""}`,
      reply.unasked && describeUnasked(reply.unasked, { code, escape }),
    ].filter(Boolean);
    if (footer.length > 0) endWith(pages, [context(footer.join(" · "))]);

    if (reply.offers?.length) endWith(pages, [actions(...(await offerButtons(this.#door, reply.offers)))]);

    if (privately) {
      const user = requester.id;
      // Only a real message can have a file, and a table or chart may be refused in any other.
      if (!reply.files?.length && exhibits.length === 0) {
        for (const [index, { content }] of pages.entries())
          await sendPrivately(this.#door, attempt, { place, user }, String(index), content);
        return;
      }
      place = { channel: await this.#door.workspace.directChannel(user), direct: true };
    }

    // The progress message, in which an earlier attempt may have put the answer, is older than the delivery.
    const progress = reply.replaces as ProgressHandle | undefined;
    const since = Math.min(attempt.since, Number(progress?.ts ?? Infinity) * 1000);
    const poster = new Poster(this.#door, { ...attempt, since }, priorityOf(reply));
    let first: string | undefined;
    await poster.inOrDirect(place, personBehind(requester), async (where) => {
      const upload = (file: Upload): Promise<void> => this.#upload(poster, where, file, attempt.signal);
      for (const [index, page] of pages.entries()) {
        const inPlace =
          index === 0 &&
          progress &&
          where === place &&
          (await this.#replace(poster, place, progress, page.content));
        const { ts, images } = inPlace
          ? { ...page, ts: progress.ts }
          : await post(poster, where, String(index), page);
        this.#newest.set(`${where.channel} ${where.thread}`, ts);
        first ??= ts;
        for (const [number, chart] of images.entries())
          await upload(this.#imageOf(chart, `${attempt.id}-${index}-${number}`));
      }
      for (const file of reply.files ?? []) await upload(this.#uploadOf(file, attempt.id));
    });
    if (progress && first !== progress.ts)
      await this.#door.engine.send(`tidy:${place.channel}`, { kind: "erase", place, progress });
  }

  /** Puts an answer where its progress message is, if that is safe and cheap. The answer never waits for it. */
  async #replace(
    poster: Poster,
    place: Place,
    { ts, streaming }: ProgressHandle,
    content: Content,
  ): Promise<boolean> {
    const { api } = this.#door;
    const { channel } = place;
    const outOfOrder = Number(this.#newest.get(`${channel} ${place.thread}`)) > Number(ts);
    // An edit has no option to turn off link previews.
    const hasLink = /:\/\/|\w\.[a-z]{2,}[/?]|\w\.[\w-]+\.[a-z]{2}/i.test(JSON.stringify(content));
    if (outOfOrder || hasLink || !api.rateLimits.hasSpare("chat.update")) return false;
    if ((await poster.find(place, "0")) ?? (await poster.find(place, simplerPart("0")))) return false;
    if (streaming) {
      if (api.rateLimits.wait("chat.stopStream", channel) > 0) return false;
      const closed = await api.once("chat.stopStream", { channel, ts }).then(() => true, refusalOf);
      if (!closed) return false;
    }
    const args = { channel, ts, ...content, metadata: poster.metadata("0") };
    return (await api.callIfSpare("chat.update", args)) !== undefined;
  }

  /** A chart that cannot be drawn must not hold up the thread: its table has arrived. */
  #imageOf(chart: Chart, id: string): Upload {
    const giveUp = (error: unknown): undefined => {
      this.#door.logger.error({ cause: messageOf(error) }, "could not draw a chart");
    };
    return { name: "chart.png", id, read: () => renderChart(chart).catch(giveUp) };
  }

  #uploadOf(stored: StoredFile, delivery: string): Upload {
    const { store, secrets } = this.#door;
    return {
      name: stored.name,
      id: `${delivery} ${stored.key}`,
      async read() {
        const data = await readFile(store, stored);
        return data && isText(stored.mimeType)
          ? Buffer.from(secrets.maskSecretsAndTokens(data.toString()))
          : data;
      },
    };
  }

  /** An upload has no metadata, so its title is what tells a later attempt that it got through. */
  async #upload(
    poster: Poster,
    place: Place,
    { name, id, read }: Upload,
    signal: AbortSignal,
  ): Promise<void> {
    const title = `${name} (${digest(id).slice(0, 6)})`;
    if ((await poster.posted(place)).some(({ files = [] }) => files.some((file) => file.title === title)))
      return;
    const file = await read();
    if (file?.length) await this.#door.api.upload(place, { filename: name, title, file }, signal);
  }
}

const simplerPart = (part: string): string => `${part}:simpler`;

/** Posts a page or, if Slack refuses its tables or charts, its simpler form. Returns the images that must follow. */
async function post(
  poster: Poster,
  place: Place,
  part: string,
  page: Page,
): Promise<{ ts: string; images: Chart[] }> {
  const { simpler } = page;
  const send = async (id: string, { content, images }: Drawing): ReturnType<typeof post> => ({
    ts: await poster.post(place, id, content),
    images,
  });
  if (!simpler) return send(part, page);
  if (await poster.find(place, simplerPart(part))) return send(simplerPart(part), simpler);
  return send(part, page).catch((error: unknown) => {
    if (!refusalOf(error) || isUnreachable(error)) throw error;
    return send(simplerPart(part), simpler);
  });
}
