import { z } from "zod";
import { Json, JsonObject } from "./json.ts";

export const Requester = z.object({
  kind: z.enum(["person", "client", "alert", "schedule"]),
  id: z.string(),
  /** The person who answers for a requester that is not one. They cannot approve where it could not. */
  owner: z.string().optional(),
});
export type Requester = z.infer<typeof Requester>;

/** Where replies and cards go. */
export const Place = z.object({
  channel: z.string(),
  thread: z.string().optional(),
  /** A conversation between the bot and one person. */
  direct: z.boolean().optional(),
  /** The message that made the request. */
  message: z.string().optional(),
  /** A short-lived address that reaches the requester alone, even where the bot is not a member. */
  privateUrl: z.string().optional(),
  /** The window that the person acted in. */
  view: z.string().optional(),
});
export type Place = z.infer<typeof Place>;

export const Attached = z.object({
  name: z.string(),
  mimeType: z.string(),
  bytes: z.number(),
  url: z.string(),
  /** Its content, if that came with the message, as an email's does. */
  text: z.string().optional(),
  /** The id by which to look it up, if the message told nothing else about it. */
  lookUp: z.string().optional(),
  /** Where it is from, if the requester did not attach it. */
  from: z.string().optional(),
});
export type Attached = z.infer<typeof Attached>;

/** Something said in a place before the bot was asked. */
export const Remark = z.object({
  id: z.string(),
  author: z.string(),
  /** False for apps, and for people who may not instruct the bot. */
  trusted: z.boolean(),
  text: z.string(),
  /** The key of a record to read afresh for each model call, and show after `text`. Once it is deleted, neither is shown. */
  recall: z.string().optional(),
});
export type Remark = z.infer<typeof Remark>;

export const Request = z.object({
  /** The same on every delivery of one message. */
  id: z.string(),
  thread: z.string(),
  requester: Requester,
  place: Place,
  text: z.string(),
  /** When it was written, which orders requests that were delivered out of order. */
  at: z.number(),
  /** For a requester that is not a person, and so has no profile to say it. */
  timeZone: z.string().optional(),
  /** Left out, the place decides. */
  agent: z.string().optional(),
  /** Left out, the first planner that accepts the request takes it. */
  planner: z.string().optional(),
  /** For that planner to read. */
  input: Json.optional(),
  /** Calls to make, side by side, before the planner is first asked. */
  opening: z.array(z.object({ tool: z.string(), args: JsonObject })).optional(),
  /** Its answer is read from the thread, and not posted. Its cards still are. */
  quiet: z.boolean().optional(),
  /** Nobody waits for its answer, so other posts may go first. */
  background: z.boolean().optional(),
  /** Files that came with it, for the outlet to fetch. */
  attached: z.array(Attached).optional(),
  /** Others who count as having asked for its calls. Such calls always need approval. */
  editors: z.array(z.string()).optional(),
  /** What came with it but is not the requester's own word, such as a forwarded message. */
  quoted: z.array(Remark).optional(),
  /** The place holds messages that the thread has not read. */
  catchUp: z.boolean().optional(),
  /** It does not mention the bot, so it may be meant for the other people in the thread. */
  followUp: z.boolean().optional(),
  /** Whether another organisation reads the place. Left out, the directory is asked. */
  shared: z.boolean().optional(),
});
export type Request = z.infer<typeof Request>;

/** The person who answers for a requester, if there is one. */
export function personBehind(requester: Requester): string | undefined {
  return requester.kind === "person" ? requester.id : requester.owner;
}

/** The name that rules and the audit use: `U0ALICE`, `client:editor`. */
export function nameOf({ kind, id }: Requester): string {
  return kind === "person" ? id : `${kind}:${id}`;
}
