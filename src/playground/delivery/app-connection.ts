import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { Ack, Envelope, Send } from "./envelope.ts";
import { signedPost } from "./signed-post.ts";
import { SocketMode } from "./socket-mode.ts";

export interface DeliveryOptions {
  /** How long the app has to ack. Slack allows 3 s. */
  ackTimeoutMs?: number;
  /** The waits between a missed ack and each retry. Slack's are none, 1 min and 5 min. */
  retryDelaysMs?: number[];
}

/** Carries payloads to the app, over its sockets or by HTTP, and retries events that it does not ack. */
export class AppConnection {
  readonly sockets: SocketMode;
  unacked = 0;
  abandoned = 0;
  readonly #closing = new AbortController();
  readonly #signingSecret: string;
  readonly #ackTimeoutMs: number;
  readonly #retryDelaysMs: number[];
  #post?: Send;

  constructor(signingSecret: string, options: DeliveryOptions, connectionChanged: () => void) {
    this.sockets = new SocketMode(connectionChanged);
    this.#signingSecret = signingSecret;
    this.#ackTimeoutMs = options.ackTimeoutMs ?? 3000;
    this.#retryDelaysMs = options.retryDelaysMs ?? [0, 60_000, 300_000];
    setMaxListeners(0, this.#closing.signal);
  }

  get connected(): boolean {
    return this.#post !== undefined || this.sockets.count > 0;
  }

  deliverTo(url: string | undefined): void {
    this.#post = url === undefined ? undefined : signedPost(url, this.#signingSecret);
  }

  /** Sends once. Slack retries no click, command or form. */
  async send(envelope: Envelope): Promise<Ack | undefined> {
    if (this.#closing.signal.aborted) return undefined;
    return this.#post
      ? this.#post(envelope, this.#ackTimeoutMs)
      : this.sockets.send(envelope, this.#ackTimeoutMs);
  }

  emit(payload: Envelope["payload"], deliveries: number): void {
    for (let copy = 0; copy < deliveries; copy++) void this.#deliver(payload, copy);
  }

  close(): void {
    this.#closing.abort();
    this.sockets.close();
  }

  async #deliver(payload: Envelope["payload"], copy: number): Promise<void> {
    const { signal } = this.#closing;
    const attempt = (retry: number) =>
      this.send({ type: "events_api", payload, attempt: Math.min(copy + retry, 3) });
    this.unacked++;
    let ack = await attempt(0);
    for (const [index, delayMs] of this.#retryDelaysMs.entries()) {
      if (ack || !(await delay(delayMs, true, { signal }).catch(() => false))) break;
      ack = await attempt(index + 1);
    }
    this.unacked--;
    if (!ack) this.abandoned++;
  }
}
