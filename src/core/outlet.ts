import { z } from "zod";
import { Json } from "./json.ts";
import { Place, Requester, type Attached, type Remark, type Request } from "./request.ts";
import { Offer, Step } from "./thread.ts";
import { Question } from "./tools.ts";

const Reply = Step.pick({ files: true, exhibits: true, offers: true, private: true }).extend({
  kind: z.literal("reply"),
  place: Place,
  requester: Requester,
  /** Markdown, from anyone: the outlet keeps it from pinging or unfurling. */
  text: z.string(),
  /** The tools that were called on the way. */
  used: z.array(z.string()).optional(),
  /** The writes that ran without asking, and the rules or the grant that let them. */
  unasked: z
    .array(
      z.object({
        tool: z.string(),
        allowedBy: z.string(),
        calls: z.number(),
        failed: z.number(),
        unknown: z.number(),
      }),
    )
    .optional(),
  /** From `Progress.end`: what the reply takes the place of. */
  replaces: Json.optional(),
  /** It may report a change to something that people's home pages list. */
  updatesViews: z.boolean().optional(),
  /** Other posts may go first. */
  background: z.boolean().optional(),
});
export type Reply = z.infer<typeof Reply>;

/** Something that must reach people. It is stored with the change that caused it, and tried until it is done. */
export const Delivery = z.discriminatedUnion("kind", [
  Reply,
  z.object({ kind: z.literal("notice"), place: Place, user: z.string(), text: z.string() }),
  z.object({ kind: z.literal("card"), card: z.string() }),
  /** `anew`: redraw even if the card seems unchanged, because another worker may have overwritten it. */
  z.object({ kind: z.literal("redraw"), card: z.string(), anew: z.boolean().optional() }),
  z.object({ kind: z.enum(["reminder", "escalation"]), card: z.string() }),
  z.object({
    kind: z.literal("question"),
    id: z.string(),
    place: Place,
    user: z.string(),
    thread: z.string(),
    call: z.string(),
    tool: z.string(),
    question: Question,
  }),
  /** A question that needs no answer any more. Send it in the lane that the question went in. */
  z.object({ kind: z.literal("question_ended"), id: z.string() }),
  /** Brings the windows and home pages that people have open up to date: all of them, or `only` one. */
  z.object({ kind: z.literal("views"), only: z.string().optional() }),
  z.object({ kind: z.literal("panel"), id: z.string() }),
  /** Removes the message that one attempt made for a post, if another attempt has made one too. */
  z.object({ kind: z.literal("retract"), place: Place, post: z.string(), by: z.string(), since: z.number() }),
  z.object({ kind: z.literal("erase"), place: Place, progress: Json }),
  /** Removes progress that nobody has a handle on: that of one worker, or of every other. Send it in the thread's own lane. */
  z.object({ kind: z.literal("tidy"), place: Place, worker: z.string(), whose: z.enum(["own", "others"]) }),
]);
export type Delivery = z.infer<typeof Delivery>;

export interface Attempt {
  /** The same on every attempt at one delivery. */
  id: string;
  /** When the delivery was stored. */
  since: number;
  /** An earlier attempt may have got through, in whole or in part. */
  repeat: boolean;
  /** Throws if another worker has taken the delivery over. Call it after any wait, just before acting. */
  confirm?: () => Promise<void>;
  /**
   * Registers a repair to send if another worker takes over. Slack checks no fencing token, so a frozen worker can
   * still post.
   */
  ifTakenOver?: (repair: Delivery) => void;
  signal: AbortSignal;
}

/** Shows a run's progress. It is best effort: it may drop any update, and never throws. */
export interface Progress {
  draft(text: string): void;
  call(id: string, tool: string, state: "running" | "done" | "failed", note?: string): void;
  /** Stops, and returns a handle on what is still showing, if anything is. */
  end(): Promise<Json | undefined>;
}

/** Something that was said before a request, with its files. */
export type Earlier = Remark & { attached?: Attached[] };

/** Where people see the engine's work. */
/** The run that a progress message shows, and the worker that drives it. */
export interface ProgressOwner {
  run: string;
  worker: string;
  /** False while another worker may have taken the run over. */
  holdsLease: () => boolean;
}

export interface Outlet {
  /** Throws if it should be tried again. */
  deliver(delivery: Delivery, attempt: Attempt): Promise<void>;
  startProgress(request: Request, owner: ProgressOwner): Progress;
  /** Shows that a request has arrived and waits its turn. */
  acknowledge(request: Request): void;
  /** Fetches a file that came with a request. */
  download(file: Attached, signal: AbortSignal): Promise<Buffer>;
  /** What a file holds, when its message gave only its id. */
  lookUpFile(id: string, signal: AbortSignal): Promise<Attached[]>;
  /** What was said in the place before the request, oldest first. `own` includes the bot's own words. */
  earlier(request: Request, options: { own: boolean; signal: AbortSignal }): Promise<Earlier[]>;
}

const FieldValue = z.union([
  z.string(),
  z.object({ person: z.string() }),
  /** Shows as an age. */
  z.object({ since: z.number() }),
  z.object({ url: z.string(), label: z.string() }),
]);
export type FieldValue = z.infer<typeof FieldValue>;

/** A message that code keeps up to date, such as an incident's card. All of its text is shown as it is. */
export const Panel = z.object({
  title: z.string(),
  text: z.string().optional(),
  fields: z.array(z.object({ label: z.string(), value: FieldValue })).optional(),
  offers: z.array(Offer).optional(),
});
export type Panel = z.infer<typeof Panel>;

export interface Board {
  /** Posts a panel, once for each id, and returns the place of the thread that it is in or starts. `urgent`: a person waits for it. */
  open(id: string, place: Place, panel: Panel, options?: { urgent?: boolean }): Promise<Place>;
  /** Changes a panel. Changes that come faster than the door can draw them are merged. */
  update(id: string, panel: Panel): Promise<void>;
  /** The id of the engine's thread in which people talk to the bot at a place. */
  threadAt(place: Place): string;
  linkTo(place: Place): Promise<string>;
  /** What other apps have posted since some time, in a channel or in one thread. An edit is an entry of its own. */
  appPosts(place: Place, since: number): Promise<AppPost[]>;
  /** What people have written in a thread, oldest first. `toBot`: it mentions the bot. */
  peoplesPosts(
    place: Place,
  ): Promise<{ message: string; at: number; by: string; text: string; toBot: boolean }[]>;
}

/** Something that another app posted, or edited, in a channel or a thread. */
export interface AppPost {
  id: string;
  place: Place;
  at: number;
  edited: boolean;
  botId: string;
  appId?: string;
  /** All that a reader would see. */
  text: string;
  /** Its coloured bar is green. */
  green: boolean;
}

/** A part of a person's home page. */
export interface HomeSection {
  title: string;
  /** A home page is in no channel, so a command that needs an agent's tools names the `agent`. */
  rows: { text: string; offer?: Offer & { agent?: string } }[];
}
