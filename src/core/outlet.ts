import type { Json } from "./json.ts";
import type { Place, Remark, Request, Requester } from "./request.ts";
import type { StoredFile } from "./thread.ts";

export interface Reply {
  kind: "reply";
  place: Place;
  requester: Requester;
  /** Markdown, from anyone: the outlet keeps it from pinging or unfurling. */
  text: string;
  /** The tools that were called on the way. */
  used?: string[];
  files?: StoredFile[];
  private?: boolean;
  /** From `Progress.end`: what the reply takes the place of. */
  replaces?: Json;
}

/** Something that must reach people. It is stored with the change that caused it, and tried until it is done. */
export type Delivery =
  | Reply
  | { kind: "notice"; place: Place; user: string; text: string }
  | { kind: "card" | "redraw"; card: string }
  | { kind: "reminder" | "escalation"; card: string }
  | { kind: "erase"; place: Place; progress: Json }
  /** Removes progress that nobody has a handle on: that of one worker, or of every other. Send it in the thread's own lane. */
  | { kind: "tidy"; place: Place; worker: string; whose: "own" | "others" };

export interface Attempt {
  /** The same on every attempt at one delivery. */
  id: string;
  /** When the delivery was stored. */
  since: number;
  /** An earlier attempt may have got through, in whole or in part. */
  repeat: boolean;
  signal: AbortSignal;
}

/** Shows a run at work. All of it is decoration: it may drop anything, and never throws. */
export interface Progress {
  draft(text: string): void;
  call(id: string, tool: string, state: "running" | "done" | "failed", note?: string): void;
  /** Stops, and returns a handle on what is still showing, if anything is. */
  end(): Promise<Json | undefined>;
}

/** Where people see the engine's work. */
export interface Outlet {
  /** Throws if it should be tried again. */
  deliver(delivery: Delivery, attempt: Attempt): Promise<void>;
  watch(request: Request, ids: { run: string; worker: string }): Progress;
  /** Shows that a request has arrived and waits its turn. */
  acknowledge(request: Request): void;
  /** What was said in the place before the request, oldest first. `own` includes the bot's own words. */
  earlier(request: Request, options: { own: boolean; signal: AbortSignal }): Promise<Remark[]>;
}
