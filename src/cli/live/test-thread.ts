import { randomInt } from "node:crypto";
import { newId } from "../../core/ids.ts";
import type { Attempt } from "../../core/outlet.ts";
import type { Place } from "../../core/request.ts";
import { count } from "../../core/words.ts";
import { refusedWith } from "../../doors/slack/api.ts";
import type { Door } from "../../doors/slack/door.ts";
import { messagesIn } from "../../doors/slack/history.ts";
import { Poster } from "../../doors/slack/poster.ts";
import { PROGRESS_BLOCK } from "../../doors/slack/replies/progress-message.ts";
import { findThread, markedMessage, markOf, SELF_TEST } from "../../doors/slack/self-test/messages.ts";
import type { Content } from "../../doors/slack/text/markdown.ts";
import type { SlackMessage } from "../../doors/slack/text/read-message.ts";
import type { StrictApi } from "./strict-api.ts";

export type StrictDoor = Door & { api: StrictApi };

/** The Slack thread that holds all that a self-test posts. */
export class TestThread {
  readonly code = String(randomInt(100_000, 1_000_000));
  /** Starts the id of each of its deliveries, and names the worker of its streams. */
  readonly id = `${SELF_TEST}:${this.code}`;
  readonly door: Door;
  readonly place: Place;
  /** Whom its streams are addressed to, and whose App Home is drawn. */
  readonly person: string;
  /** The ids of the files that it uploaded. */
  readonly files = new Set<string>();
  readonly #newApi: () => StrictApi;
  readonly #apis: StrictApi[] = [];

  constructor(door: Door, newApi: () => StrictApi, channel: string, person: string) {
    this.door = door;
    this.#newApi = newApi;
    this.place = { channel, direct: channel.startsWith("D") };
    this.person = person;
  }

  async start(signal: AbortSignal): Promise<void> {
    const text =
      "`countersign doctor --live` is testing the bot in this thread, and will delete it afterwards.";
    this.place.thread = await this.post(markedMessage(this.code, "start", text), signal);
  }

  /** Runs some of the bot's code, and fails with the first error from Slack, even one that the code got around. */
  async strictly<T>(work: (door: StrictDoor) => Promise<T>): Promise<T> {
    const api = this.#newApi();
    this.#apis.push(api);
    return work({ ...this.door, api }).finally(() => api.throwIfFailed());
  }

  attempt(signal: AbortSignal): Attempt {
    return { id: `${this.id}:${newId()}`, repeat: false, since: Date.now(), signal };
  }

  post(content: Content, signal: AbortSignal, attempt = this.attempt(signal)): Promise<string> {
    return this.strictly((door) => new Poster(door, attempt).post(this.place, "post", content));
  }

  messages(signal: AbortSignal): Promise<SlackMessage[]> {
    return messagesIn(this.door, this.place, signal);
  }

  /** Deletes only what the test made: someone may have asked a running bot a real question in its thread. */
  async delete(signal: AbortSignal): Promise<string> {
    const { channel } = this.place;
    // A post can take effect although its call failed.
    this.place.thread ??= await findThread(this.door, channel, this.code).catch(() => undefined);
    const { thread } = this.place;
    if (!thread) return "nothing was posted";
    const failures: unknown[] = [];
    const keep = (error: unknown): undefined => {
      if (!refusedWith(error, "message_not_found", "file_not_found", "file_deleted")) failures.push(error);
    };
    const find = async (): Promise<SlackMessage[]> =>
      ((await this.messages(signal).catch(keep)) ?? []).filter((each) => this.#made(each));
    const deleted = new Set<string>();
    const remove = async (timestamps: string[]): Promise<void> => {
      for (const ts of timestamps) {
        if (!deleted.has(ts)) await this.door.api.call("chat.delete", { channel, ts }, signal).catch(keep);
        deleted.add(ts);
      }
    };

    const found = await find();
    for (const { id } of found.flatMap(({ files = [] }) => files)) if (id) this.files.add(id);
    for (const file of this.files) await this.door.api.call("files.delete", { file }, signal).catch(keep);
    const known = [...this.#apis.flatMap(({ posted }) => posted), ...found.map(({ ts }) => ts)];
    await remove(known.filter((ts) => ts !== thread));
    // A receipt may have come meanwhile. The first message goes last, since it leaves a trace while it has replies.
    await remove([...(await find()).map(({ ts }) => ts).reverse(), thread]);
    if (failures.length > 0) throw failures[0];
    return `deleted ${count(deleted.size, "message")} and ${count(this.files.size, "file")}`;
  }

  #made(message: SlackMessage): boolean {
    const { metadata, blocks = [], files = [] } = message;
    return (
      this.door.workspace.isOwn(message) &&
      (markOf(this.door, message)?.code === this.code ||
        String(metadata?.event_payload?.id).startsWith(this.id) ||
        blocks.some(({ block_id }) => block_id === PROGRESS_BLOCK + this.id) ||
        files.some(({ title }) => title?.startsWith(this.id)))
    );
  }
}
