import { isReply, type Message } from "./message.ts";

/** The index of the first timestamp in a sorted list that is not before `ts`. */
export function indexFrom(timestamps: readonly string[], ts: number): number {
  let [low, high] = [0, timestamps.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Number(timestamps[middle]) < ts) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Messages are replaced and never changed in place, so one that was handed out stays as it was. */
export class MessageStore {
  readonly #channels = new Map<string, Map<string, Message>>();
  readonly #lists = new Map<string, string[]>();

  get(channel: string, ts: string): Message | undefined {
    return this.#channels.get(channel)?.get(ts);
  }

  put(message: Message): void {
    const messages = this.#channels.get(message.channel) ?? new Map<string, Message>();
    if (!messages.has(message.ts)) for (const list of this.#listsOf(message)) list.push(message.ts);
    this.#channels.set(message.channel, messages.set(message.ts, message));
  }

  remove(message: Message): void {
    this.#channels.get(message.channel)?.delete(message.ts);
    for (const list of this.#listsOf(message)) list.splice(indexFrom(list, Number(message.ts)), 1);
  }

  /** The timestamps of a channel's own messages, or of one thread's replies, oldest first. */
  timestamps(channel: string, threadTs = ""): readonly string[] {
    return this.#lists.get(`${channel}/${threadTs}`) ?? [];
  }

  resolve(channel: string, timestamps: readonly string[]): Message[] {
    return timestamps.flatMap((ts) => this.get(channel, ts) ?? []);
  }

  thread(channel: string, threadTs: string): Message[] {
    return this.resolve(channel, [threadTs, ...this.timestamps(channel, threadTs)]);
  }

  inChannel(channel: string): Message[] {
    return [...(this.#channels.get(channel)?.values() ?? [])];
  }

  all(): Message[] {
    return [...this.#channels.keys()].flatMap((channel) => this.inChannel(channel));
  }

  #listsOf(message: Message): string[][] {
    const threads = isReply(message) ? [message.thread_ts] : [""];
    if (message.subtype === "thread_broadcast") threads.push("");
    return threads.map((thread) => {
      const key = `${message.channel}/${thread}`;
      const list = this.#lists.get(key) ?? [];
      this.#lists.set(key, list);
      return list;
    });
  }
}
