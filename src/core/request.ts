import type { Json, JsonObject } from "./json.ts";

export interface Requester {
  kind: "person" | "client" | "alert" | "schedule";
  id: string;
  /** The person who answers for a requester that is not one. They cannot approve where it could not. */
  owner?: string;
}

/** Where replies and cards go. */
export interface Place {
  channel: string;
  thread?: string;
  /** A conversation between the bot and one person. */
  direct?: boolean;
  /** The message that made the request. */
  message?: string;
  /** A short-lived address that reaches the requester alone, even where the bot is not a member. */
  privateUrl?: string;
}

export interface Request {
  /** The same on every delivery of one message. */
  id: string;
  thread: string;
  requester: Requester;
  place: Place;
  text: string;
  /** When it was written, which orders requests that were delivered out of order. */
  at: number;
  /** Left out, the place decides. */
  agent?: string;
  /** Left out, the first planner that accepts the request takes it. */
  planner?: string;
  /** For that planner to read. */
  input?: Json;
  /** Calls to make, side by side, before the planner is first asked. */
  opening?: { tool: string; args: JsonObject }[];
  /** Its answer is read from the thread, and not posted. Its cards still are. */
  quiet?: boolean;
  /** Files that came with it, for the outlet to fetch. */
  attached?: Attached[];
  /** Others who count as having asked for its calls. Such calls always need approval. */
  editors?: string[];
  /** What came with it but is not the requester's own word, such as a forwarded message. */
  quoted?: Remark[];
  /** The place holds talk that the thread has not read. */
  catchUp?: boolean;
  /** Whether another organisation reads the place. Left out, the directory is asked. */
  shared?: boolean;
}

export type Attached = { name: string; mimeType: string; bytes: number; url: string };

/** Something said in a place before the bot was asked. */
export interface Remark {
  id: string;
  author: string;
  /** False for apps, and for people who may not instruct the bot. */
  trusted: boolean;
  text: string;
  /** The key of a record to read afresh for each model call, and show after `text`. Once it is deleted, neither is shown. */
  recall?: string;
}

/** The person who answers for a requester, if there is one. */
export function personBehind(requester: Requester): string | undefined {
  return requester.kind === "person" ? requester.id : requester.owner;
}

/** The name that rules and the audit use: `U0ALICE`, `client:editor`. */
export function nameOf({ kind, id }: Requester): string {
  return kind === "person" ? id : `${kind}:${id}`;
}
