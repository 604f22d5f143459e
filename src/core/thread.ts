import type { StoredFile } from "./files.ts";
import { digest } from "./ids.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Remark, Request } from "./request.ts";
import type { Answer, Outcome, Pause } from "./tools.ts";

export interface PlannedCall {
  tool: string;
  args: JsonObject;
  /** Set by a planner that can answer the call itself, with no tool. It then never reaches the gate. */
  outcome?: Outcome;
}

/** What a planner wants next. A step with neither `calls` nor `until` is the answer, and ends its run. */
export interface Step {
  /** Markdown. Beside calls, it is posted only if a card follows. */
  text?: string;
  calls?: PlannedCall[];
  /** Ask again at this time, holding no worker meanwhile. */
  until?: number;
  /** Whatever the planner needs to carry on, stored as it is. */
  memo?: Json;
  /** Of use to the requester alone, such as help. */
  private?: boolean;
  /** Stored results to attach as files. */
  files?: StoredFile[];
  /** Tables, charts and sources, as data, for the door to draw under the text. */
  exhibits?: Json[];
  offers?: Offer[];
  /** A model is told neither this nor the request that it answers. */
  unheard?: boolean;
  /** The text reports an error. */
  failed?: boolean;
}

/** A button. Pressing it is the same as typing its command, so it grants nothing. */
export type Offer = { label: string; command: string };

export type RunEvent =
  | {
      type: "request";
      v: 1;
      request: Request;
      agent: string;
      planner: string;
      author: string;
      earlier: Remark[];
      files?: StoredFile[];
    }
  /** The planner was asked at `began`, when the log was `seen` entries long. */
  | { type: "step"; step: Step; seen: number; began: number }
  /** `why` is what the thread is told once the run has wound down. */
  | { type: "stopped"; by: string; why: string }
  | { type: "asked"; call: string; approval: string; fingerprint: string }
  | { type: "approved"; call: string }
  | { type: "edited"; call: string; args: JsonObject; by: string }
  | { type: "held"; call: string }
  | { type: "started"; call: string; fingerprint: string; write: boolean }
  | { type: "paused"; call: string; pause: Pause; question?: string }
  | { type: "answered"; call: string; answer: Answer }
  /** A read was cut short, and passes the gate again. */
  | { type: "interrupted"; call: string }
  /** `declined`: people, or their silence, said no. */
  | { type: "result"; call: string; outcome: Outcome; declined?: boolean }
  /** Something that a planner should know, and that asks nothing of it. */
  | { type: "note"; text: string };

/** One entry in a thread's log. */
export type ThreadEvent = RunEvent & { run: string; at: number };

export interface Call extends PlannedCall {
  id: string;
  state: "new" | "waiting" | "approved" | "running" | "paused" | "finished";
  approval?: string;
  /** A digest of the tool and its complete arguments. */
  fingerprint?: string;
  write?: boolean;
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
  stopped?: { by: string; why: string };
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

/** The calls of a run's latest step, which are the only ones that can be unfinished. */
export function latestCalls(run: Run): Call[] {
  return run.steps.at(-1)?.calls ?? [];
}

/** A request's run has the same id whichever worker starts it. */
export function runId(request: Pick<Request, "id">): string {
  return digest(request.id).slice(0, 20);
}

export function callId(run: string, step: number, index: number): string {
  return `${run}-${step}-${index}`;
}

export function isAnswer(step: Step): boolean {
  return !step.calls?.length && step.until === undefined;
}
