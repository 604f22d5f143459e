import { z } from "zod";
import { StoredFile } from "./files.ts";
import { digest } from "./ids.ts";
import { isObject, Json, JsonObject } from "./json.ts";
import { Source } from "./origins.ts";
import { Remark, Request } from "./request.ts";
import { Answer, Outcome, Pause } from "./tools.ts";

const PlannedCall = z.object({
  tool: z.string(),
  args: JsonObject,
  /** Set by a planner that can answer the call itself, with no tool. It then never reaches the gate. */
  outcome: Outcome.optional(),
});
export type PlannedCall = z.infer<typeof PlannedCall>;

/** A button. Pressing it is the same as typing its command, so it grants nothing. */
export const Offer = z.object({
  label: z.string(),
  command: z.string(),
  /** A question to ask first. The answer, which may be empty, is added to the command. */
  ask: z.string().optional(),
});
export type Offer = z.infer<typeof Offer>;

/** What a planner wants next. A step with neither `calls` nor `until` is the answer, and ends its run. */
export const Step = z.object({
  /** Markdown. Beside calls, it is posted only if a card follows. */
  text: z.string().optional(),
  calls: z.array(PlannedCall).optional(),
  /** The calls only gather evidence, so one that would need approval is refused, and no card is raised. */
  neverAsks: z.boolean().optional(),
  /** Ask again at this time, holding no worker meanwhile. */
  until: z.number().optional(),
  /** Whatever the planner needs to carry on, stored as it is. */
  memo: Json.optional(),
  /** For the audit: the model that chose it, and a digest of that model's instruction. */
  madeBy: z.object({ model: z.string(), instruction: z.string() }).optional(),
  /** Of use to the requester alone, such as help. */
  private: z.boolean().optional(),
  /** Stored results to attach as files. */
  files: z.array(StoredFile).optional(),
  /** Tables, charts and sources, as data, for the door to draw under the text. */
  exhibits: z.array(Json).optional(),
  offers: z.array(Offer).optional(),
  /** A model is told neither this nor the request that it answers. */
  unheard: z.boolean().optional(),
  /** The text reports an error. */
  failed: z.boolean().optional(),
});
export type Step = z.infer<typeof Step>;

/** What a call added to one total, and when. */
const Counted = z.object({ key: z.string(), per: z.number(), at: z.number(), amount: z.string() });
export type Counted = z.infer<typeof Counted>;

const inRun = { run: z.string(), at: z.number() };
const onCall = { ...inRun, call: z.string() };

/** One entry in a thread's log. */
export const ThreadEvent = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("request"),
    ...inRun,
    request: Request,
    agent: z.string(),
    planner: z.string(),
    author: z.string(),
    timeZone: z.string().optional(),
    earlier: z.array(Remark),
    /** The tools and the untrusted text of the runs that were trimmed from the log. */
    carried: z.array(z.object({ source: Source, at: z.number() })).optional(),
    files: z.array(StoredFile).optional(),
  }),
  /** The planner was asked at `began`, when the log was `seen` entries long. */
  z.object({ type: z.literal("step"), ...inRun, step: Step, seen: z.number(), began: z.number() }),
  /** `why` is what the thread is told once the run has wound down. With `quiet`, it is told only if a write ran. */
  z.object({
    type: z.literal("stopped"),
    ...inRun,
    by: z.string(),
    why: z.string(),
    quiet: z.boolean().optional(),
  }),
  z.object({ type: z.literal("asked"), ...onCall, approval: z.string(), fingerprint: z.string() }),
  z.object({ type: z.literal("approved"), ...onCall }),
  z.object({ type: z.literal("edited"), ...onCall, args: JsonObject, by: z.string() }),
  z.object({ type: z.literal("held"), ...onCall, fingerprint: z.string().optional() }),
  z.object({
    type: z.literal("started"),
    ...onCall,
    fingerprint: z.string(),
    write: z.boolean(),
    /** The rules or the grant that let a write run without asking. */
    allowedBy: z.string().optional(),
    counted: z.array(Counted).optional(),
  }),
  z.object({ type: z.literal("paused"), ...onCall, pause: Pause, question: z.string().optional() }),
  z.object({ type: z.literal("answered"), ...onCall, answer: Answer }),
  /** A read was cut short, and passes the gate again. */
  z.object({ type: z.literal("interrupted"), ...onCall }),
  /** `declined`: people denied it, withdrew it or let it expire. */
  z.object({ type: z.literal("result"), ...onCall, outcome: Outcome, declined: z.boolean().optional() }),
  /** Something that a planner should know, and that asks nothing of it. */
  z.object({
    type: z.literal("note"),
    ...inRun,
    text: z.string(),
    /** What people wrote or sent, which `text` is about. */
    earlier: z.array(Remark).optional(),
    files: z.array(StoredFile).optional(),
    /** The message that was edited or deleted, and when. */
    revises: z.object({ message: z.string(), at: z.number(), deleted: z.boolean().optional() }).optional(),
  }),
  /** Stands in for an entry that cannot be read. It belongs to no run. */
  z.object({ type: z.literal("unreadable"), ...inRun }),
]);
export type ThreadEvent = z.infer<typeof ThreadEvent>;

/** An event before the thread's writer has added its run and its time. */
export type RunEvent<Event = ThreadEvent> = Event extends ThreadEvent ? Omit<Event, "run" | "at"> : never;

export interface Call extends PlannedCall {
  id: string;
  state: "new" | "waiting" | "approved" | "running" | "paused" | "finished";
  approval?: string;
  /** A digest of the tool and its complete arguments. */
  fingerprint?: string;
  write?: boolean;
  /** When it was last sent through the gate. */
  startedAt?: number;
  allowedBy?: string;
  counted?: Counted[];
  /** People denied it, withdrew it or let it expire. */
  declined?: boolean;
  justification?: string;
  /** Since when it has waited for writes to be resumed. */
  heldAt?: number;
  editors: string[];
  /** Its latest pause, with the id of the question that it asked and the answer, once there is one. */
  pause?: Pause & { questionId?: string; answer?: Answer };
}

/** The work of answering one request. */
export interface Run {
  id: string;
  request: Request;
  agent: string;
  planner: string;
  steps: (Omit<Step, "calls"> & { calls: Call[] })[];
  stopped?: { by: string; why: string; quiet?: boolean };
}

/** A thread's state: a pure fold of its log. */
export interface Thread {
  id: string;
  events: ThreadEvent[];
  /** Every run, oldest first. */
  runs: Map<string, Run>;
  /** The runs that have not ended. */
  open: Set<Run>;
  calls: Map<string, Call>;
  /** Fingerprints of the calls declined since a person last asked for anything. */
  declined: Set<string>;
}

/** A call, and where it was made. */
export type CallInRun = { thread: Thread; run: Run; call: Call };

/** The calls of a run's latest step, which are the only ones that can be unfinished. */
export function latestCalls(run: Run): Call[] {
  return run.steps.at(-1)?.calls ?? [];
}

export function allCalls(run: Run): Call[] {
  return run.steps.flatMap(({ calls }) => calls);
}

/** The open run that has a call in its latest step. */
export function openRunOf({ open }: Thread, call: Call | undefined): Run | undefined {
  return call && [...open].find((run) => latestCalls(run).includes(call));
}

/** A request's run has the same id whichever worker starts it. */
export function runId(request: Pick<Request, "id">): string {
  return digest(request.id).slice(0, 20);
}

/** The start of the key of each file that came with a message. */
export function fileKeyPrefix(message: string): string {
  return `file:${runId({ id: message })}-`;
}

export function callId(run: string, step: number, index: number): string {
  return `${run}-${step}-${index}`;
}

export function isAnswer(step: Step): boolean {
  return !step.calls?.length && step.until === undefined;
}

/** The memo of the step that leaves a follow-up unanswered, as words for the other people in the thread. */
export const REMARK = "remark";

export function isRemark({ steps }: Run): boolean {
  return steps[0]?.memo === REMARK;
}

/** The memo of the `new` command's step. The model is told nothing that came before that step. */
export const RESET_MEMO = { afresh: true };

export function isReset({ memo }: Step): boolean {
  return isObject(memo) && memo.afresh === true;
}

/** Whether a model chooses a run's calls and words. */
export function isModelsRun({ planner }: Run): boolean {
  return planner === "agent";
}

/** A request's opening calls are its own. */
export function isModelsCall(run: Run, call: Call): boolean {
  return isModelsRun(run) && !(run.request.opening?.length && run.steps[0]?.calls.includes(call));
}
