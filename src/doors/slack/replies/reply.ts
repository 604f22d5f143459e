import { LRUCache } from "lru-cache";
import type { Attempt, Reply } from "../../../core/outlet.ts";
import { personBehind, type Place } from "../../../core/request.ts";
import { isText, readFile, type StoredFile } from "../../../core/files.ts";
import { refusalOf } from "../api.ts";
import { actions, context } from "../blocks.ts";
import type { Door } from "../door.ts";
import { offerButtons } from "../offers.ts";
import { Poster } from "../poster.ts";
import { toMessages, type Content } from "../text/markdown.ts";
import { code } from "../text/wire.ts";
import type { Showing } from "./live-message.ts";
import { respond } from "./notice.ts";

/** Delivers answers, whole and once. */
export class Replies {
  readonly #door: Door;
  /** The newest answer in each thread. */
  readonly #newest = new LRUCache<string, string>({ max: 10_000 });

  constructor(door: Door) {
    this.#door = door;
  }

  async deliver(reply: Reply, attempt: Attempt): Promise<void> {
    const messages = toMessages(this.#door.secrets.hideAll(reply.text));
    const { place, requester } = reply;
    if (reply.private && place.privateUrl && (await respond(place.privateUrl, messages))) return;

    const footer = [
      !place.thread && requester.kind === "person" && !place.direct && `For <@${requester.id}>`,
      reply.used?.length &&
        `Used ${reply.used.slice(0, 10).map(code).join(", ")}${reply.used.length > 10 ? " and more" : ""}`,
    ].filter(Boolean);
    if (footer.length > 0) messages.at(-1)?.blocks.push(context(footer.join(" · ")));

    if (reply.offers?.length)
      messages.at(-1)?.blocks.push(actions(...(await offerButtons(this.#door, reply.offers))));

    // The live message, in which an earlier attempt may have put the answer, is older than the delivery.
    const live = reply.replaces as Showing | undefined;
    const poster = new Poster(this.#door, {
      ...attempt,
      since: Math.min(attempt.since, Number(live?.ts ?? Infinity) * 1000),
    });
    let first: string | undefined;
    await poster.inOrDirect(place, personBehind(requester), async (where) => {
      for (const [index, content] of messages.entries()) {
        const inPlace =
          index === 0 && live && where === place && (await this.#replace(poster, place, live, content));
        const ts = inPlace ? live.ts : await poster.post(where, String(index), content);
        this.#newest.set(`${where.channel} ${where.thread}`, ts);
        first ??= ts;
      }
      for (const file of reply.files ?? []) await this.#upload(poster, where, file, attempt.signal);
    });
    if (live && first !== live.ts)
      await this.#door.engine.send(`tidy:${place.channel}`, { kind: "erase", place, progress: live });
  }

  /** Puts an answer where its live message is, if that is safe and cheap. The answer never waits for it. */
  async #replace(
    poster: Poster,
    place: Place,
    { ts, streaming }: Showing,
    content: Content,
  ): Promise<boolean> {
    const { api } = this.#door;
    const { channel } = place;
    const outOfOrder = Number(this.#newest.get(`${channel} ${place.thread}`)) > Number(ts);
    // An edit cannot be told not to unfurl.
    const hasLink = /:\/\/|\bwww\./i.test(JSON.stringify(content));
    if (outOfOrder || hasLink || !api.budget.hasSpare("chat.update") || (await poster.find(place, "0")))
      return false;
    if (streaming) {
      if (api.budget.wait("chat.stopStream", channel) > 0) return false;
      const closed = await api.once("chat.stopStream", { channel, ts }).then(() => true, refusalOf);
      if (!closed) return false;
    }
    return (
      (await api.decorate("chat.update", { channel, ts, ...content, metadata: poster.metadata("0") })) !==
      undefined
    );
  }

  async #upload(poster: Poster, place: Place, stored: StoredFile, signal: AbortSignal): Promise<void> {
    const { api, store, secrets } = this.#door;
    const { name, key, mimeType } = stored;
    const title = `${name} (${key.split(":").at(-1)})`;
    if ((await poster.posted(place)).some(({ files = [] }) => files.some((file) => file.title === title)))
      return;
    const data = await readFile(store, stored);
    if (!data) return;
    const file = isText(mimeType) ? Buffer.from(secrets.hideAll(data.toString())) : data;
    await api.call(
      "files.uploadV2",
      { channel_id: place.channel, thread_ts: place.thread, filename: name, title, file },
      signal,
    );
  }
}
