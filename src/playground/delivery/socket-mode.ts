import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import { z } from "zod";
import { BOT, newSecret } from "../workspace/identity.ts";
import { Ack, type Envelope } from "./envelope.ts";

const MAX_SOCKETS = 10;
const PING_INTERVAL_MS = 10_000;

const ackFrame = z.object({ envelope_id: z.string(), payload: Ack });

export class SocketMode {
  readonly #tickets = new Set<string>();
  readonly #awaited = new Map<string, (ack?: Ack) => void>();
  readonly #changed: () => void;
  #sockets: WebSocket[] = [];
  #turn = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get count(): number {
    return this.#sockets.length;
  }

  issueTicket(): string {
    const token = newSecret();
    this.#tickets.add(token);
    return token;
  }

  redeemTicket(token: string): boolean {
    return this.#tickets.delete(token);
  }

  accept(socket: WebSocket): void {
    if (this.count >= MAX_SOCKETS) {
      socket.send(JSON.stringify({ type: "disconnect", reason: "too_many_websockets" }));
      return socket.close();
    }
    const pings = setInterval(() => socket.ping(), PING_INTERVAL_MS);
    socket.on("message", (frame: Buffer) => this.#receive(socket, frame));
    socket.on("close", () => {
      clearInterval(pings);
      this.#setSockets(this.#sockets.filter((other) => other !== socket));
    });
    socket.send(
      JSON.stringify({
        type: "hello",
        num_connections: this.count + 1,
        connection_info: { app_id: BOT.appId },
        debug_info: { host: "playground", approximate_connection_time: 18_060 },
      }),
    );
    this.#setSockets([...this.#sockets, socket]);
  }

  /** Asks each client for a new socket. The old ones get nothing more, but can still ack. */
  refresh(reason: string): void {
    for (const socket of this.#sockets) socket.send(JSON.stringify({ type: "disconnect", reason }));
    this.#setSockets([]);
  }

  send({ type, payload, attempt }: Envelope, timeoutMs: number): Promise<Ack | undefined> {
    const socket = this.#sockets[this.#turn++ % this.count];
    // With no socket, an event still waits for the full timeout, as if it were sent to a dead socket.
    if (!socket && type !== "events_api") return Promise.resolve(undefined);
    const id = randomUUID();
    return new Promise((resolve) => {
      const settle = (ack?: Ack): void => {
        clearTimeout(timer);
        this.#awaited.delete(id);
        resolve(ack);
      };
      const timer = setTimeout(settle, timeoutMs);
      this.#awaited.set(id, settle);
      socket?.send(
        JSON.stringify({
          envelope_id: id,
          type,
          payload,
          accepts_response_payload: type === "slash_commands" || payload.type === "view_submission",
          ...(attempt !== undefined && {
            retry_attempt: attempt,
            retry_reason: attempt > 0 ? "timeout" : "",
          }),
        }),
      );
    });
  }

  close(): void {
    for (const settle of this.#awaited.values()) settle();
  }

  #receive(socket: WebSocket, frame: Buffer): void {
    try {
      const ack = ackFrame.parse(JSON.parse(frame.toString()));
      this.#awaited.get(ack.envelope_id)?.(ack.payload);
    } catch {
      socket.close(1007, "Expected an ack");
    }
  }

  #setSockets(sockets: WebSocket[]): void {
    this.#sockets = sockets;
    this.#changed();
  }
}
