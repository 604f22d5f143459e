import { z } from "zod";
import { Problem } from "./errors.ts";
import { Json, JsonObject } from "./json.ts";

const ModelCall = z.object({
  /** The model's own id, if it gave one. */
  id: z.string().optional(),
  name: z.string(),
  args: JsonObject,
});
export type ModelCall = z.infer<typeof ModelCall>;

export const ModelTurn = z.object({
  role: z.literal("model"),
  text: z.string(),
  calls: z.array(ModelCall),
  /** The reply in the provider's own form, which that model must be given back unchanged. */
  native: z.object({ model: z.string(), content: Json }).optional(),
});
export type ModelTurn = z.infer<typeof ModelTurn>;

/** The kinds of file, other than text, that a model is shown. */
export const MEDIA_TYPES = ["image/png", "image/jpeg", "image/webp", "application/pdf"];

export type Media = { name: string; mimeType: string; base64: string };

export interface Content {
  text: string;
  media?: Media[];
}

export interface CallResult extends Content {
  call: ModelCall;
  ok: boolean;
}

/** A `results` turn follows each model turn that has calls, and answers all of them in order. */
export type Turn = ({ role: "user" } & Content) | ModelTurn | { role: "results"; results: CallResult[] };

export interface Declaration {
  name: string;
  description: string;
  schema: JsonObject;
}

/** Turns and declarations never change once made, so a model may keep what it works out from each. */
export interface Prompt {
  system: string;
  turns: readonly Turn[];
  tools: readonly Declaration[];
  /** The model must answer in words. */
  textOnly: boolean;
}

/** In tokens. `input` includes `cached`, and `output` includes thinking. */
export const Usage = z.object({ input: z.number(), cached: z.number(), output: z.number() });
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return { input: a.input + b.input, cached: a.cached + b.cached, output: a.output + b.output };
}

export function totalOf({ input, output }: Usage): number {
  return input + output;
}

/** A rough count, for where no provider has made one. */
export function tokensIn(text: string | Buffer): number {
  return Math.ceil(Buffer.byteLength(text) / 4);
}

export interface ModelReply {
  turn: ModelTurn;
  /** The reply hit its length limit. */
  cut: boolean;
  usage: Usage;
}

export interface Model {
  readonly name: string;
  /** Stands in while this one fails. */
  readonly fallback?: Model;
  /** Makes one attempt. Throws a `ModelError` for anything but a usable reply. */
  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply>;
}

export type ModelFailure =
  | "model_unreachable"
  | "model_timeout"
  | "model_busy"
  | "model_quota"
  | "model_auth"
  | "model_unknown"
  /** The reply was empty, broken off or unreadable. */
  | "model_flawed"
  /** The provider's filters declined it. */
  | "model_blocked"
  /** The prompt is longer than the model can take. */
  | "model_overflow"
  | "model_signature"
  /** Something in the prompt is not acceptable, such as a declaration or a file. */
  | "model_invalid"
  | "model_refused";

export class ModelError extends Problem {
  /** Another attempt may work, after `afterMs` if the provider named a wait. */
  readonly retry: { afterMs?: number } | undefined;
  /** What the provider answered, if it refused the request. */
  readonly answer: { status: number; words: string } | undefined;

  constructor(
    code: ModelFailure,
    message: string,
    retry?: ModelError["retry"],
    answer?: ModelError["answer"],
  ) {
    super(code, message);
    this.retry = retry;
    this.answer = answer;
  }
}

export function failedWith(error: unknown, code: ModelFailure): error is ModelError {
  return error instanceof ModelError && error.code === code;
}
