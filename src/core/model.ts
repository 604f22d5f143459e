import { Problem } from "./errors.ts";
import type { Json, JsonObject } from "./json.ts";

export type ModelCall = {
  /** The model's own id, if it gave one. */
  id?: string;
  name: string;
  args: JsonObject;
};

export type ModelTurn = {
  role: "model";
  text: string;
  calls: ModelCall[];
  /** The reply in the provider's own form, which that model must be given back unchanged. */
  native?: { model: string; content: Json };
};

export interface CallResult {
  call: ModelCall;
  ok: boolean;
  text: string;
}

/** A `results` turn follows each model turn that has calls, and answers all of them in order. */
export type Turn = { role: "user"; text: string } | ModelTurn | { role: "results"; results: CallResult[] };

export interface Declaration {
  name: string;
  description: string;
  schema: JsonObject;
}

export interface Prompt {
  system: string;
  turns: readonly Turn[];
  tools: readonly Declaration[];
  /** The model must answer in words. */
  textOnly: boolean;
}

export type Usage = { input: number; cached: number; output: number };

export interface ModelReply {
  turn: ModelTurn;
  /** The reply hit its length limit. */
  cut: boolean;
  usage: Usage;
}

export interface Model {
  /** Makes one attempt. Throws a `ModelError` for anything but a usable reply. */
  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply>;
}

export class ModelError extends Problem {
  /** Another attempt may work, after `afterMs` if the provider named a wait. */
  readonly retry: { afterMs?: number } | undefined;

  constructor(code: string, message: string, retry?: { afterMs?: number }) {
    super(code, message);
    this.retry = retry;
  }
}
