import { z } from "zod";

export interface Envelope {
  type: "events_api" | "interactive" | "slash_commands";
  payload: Record<string, unknown>;
  /** For events: 0 at first, then 1 to 3. */
  attempt?: number;
}

/** What the app sent with its ack, which is often nothing. */
export const Ack = z.record(z.string(), z.unknown()).catch({});
export type Ack = z.infer<typeof Ack>;

/** Resolves to the ack, or to undefined if none came in time. */
export type Send = (envelope: Envelope, timeoutMs: number) => Promise<Ack | undefined>;
