import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { tokensIn, type ModelReply, type Usage } from "../../core/model.ts";
import { clip } from "../../core/words.ts";
import { blocked, malformed } from "../model-api/failures.ts";
import { parseCall } from "../model-api/history.ts";
import { signerOf, type Extras } from "./messages.ts";

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | JsonObject | null };
  extra_content?: Json;
}

export interface Chunk {
  choices?: {
    delta?: {
      content?: string | null;
      refusal?: string | null;
      tool_calls?: CallDelta[] | null;
      reasoning_details?: JsonObject[] | null;
    };
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
  } | null;
}

/** Of a reply that was cut off for its length, this many characters are kept. The rest would flood the thread and the next prompt. */
const KEPT_WHEN_CUT_OFF = 4000;

type PartialCall = { index?: number; id?: string; name: string; args: string; extra?: Json };

/** A reply as it streams in. Servers differ in how they number and split calls, and all their ways are accepted. */
export class ReplyBuilder {
  readonly #model: string;
  readonly #calls: PartialCall[] = [];
  readonly #reasoning: JsonObject[] = [];
  #written = "";
  #finish: string | undefined;
  #usage: Usage | undefined;
  #wasCutOff = false;

  constructor(model: string) {
    this.#model = model;
  }

  /** The words so far, without the thinking that some local models write before them. */
  get text(): string {
    return this.#written.replace(/^\s*<think>[^]*?(?:<\/think>\s*|$)/, "");
  }

  add({ choices, usage }: Chunk): void {
    const { delta, finish_reason: finish } = choices?.[0] ?? {};
    this.#written += delta?.content || delta?.refusal || "";
    for (const call of delta?.tool_calls ?? []) this.#addCall(call);
    for (const detail of delta?.reasoning_details ?? []) this.#addReasoning(detail);
    this.#finish = finish || this.#finish;
    if (usage) {
      const { prompt_tokens: input = 0, completion_tokens: output = 0 } = usage;
      this.#usage = { input, cached: usage.prompt_tokens_details?.cached_tokens ?? 0, output };
    }
  }

  /** Ends the reply as if at its length limit, unless the server has ended it. */
  cutOff(): this {
    this.#wasCutOff = this.#finish === undefined;
    this.#finish ??= "length";
    return this;
  }

  /** Throws unless the reply can be used. If the server reports no usage, it is estimated from `request`, so that the token budget holds. */
  finish(request: object): ModelReply {
    const [model, finish] = [this.#model, this.#finish];
    const text = this.#wasCutOff ? clip(this.text, KEPT_WHEN_CUT_OFF) : this.text;
    if (finish === undefined || finish === "error") throw malformed(model, "broken");
    if (finish === "content_filter") throw blocked(model, finish);
    const cut = finish === "length";
    const calls = cut ? [] : this.#calls.map(({ id, name, args }) => parseCall(model, id, name, args));

    const content: Extras = {
      message: this.#reasoning.length > 0 ? { reasoning_details: this.#reasoning } : {},
      calls: this.#calls.map(({ extra }) => ({ extra_content: extra })),
    };
    const output = tokensIn(this.#written + this.#calls.map(({ args }) => args).join(""));
    const usage = this.#usage ?? { input: tokensIn(JSON.stringify(request)), cached: 0, output };
    return { turn: { role: "model", text, calls, native: { model: signerOf(model), content } }, cut, usage };
  }

  #addCall({ index, id, function: part, extra_content: extra }: CallDelta): void {
    let call = this.#calls.findLast((each) =>
      id ? each.id === id : index === undefined || each.index === index,
    );
    // With no ids, only a second name tells that another call has begun under the same index.
    if (!call || (!id && part?.name && call.name))
      this.#calls.push((call = { index, id: id || undefined, name: "", args: "" }));
    call.name ||= part?.name ?? "";
    call.args += isObject(part?.arguments) ? JSON.stringify(part.arguments) : (part?.arguments ?? "");
    call.extra ??= extra;
  }

  /** One block of reasoning comes in many fragments, and its signature is for the whole. */
  #addReasoning(detail: JsonObject): void {
    const last = this.#reasoning.at(-1);
    const field = detail.type === "reasoning.text" ? "text" : "summary";
    const continues = last?.type === detail.type && last?.index === detail.index && detail.data === undefined;
    if (!last || !continues) return void this.#reasoning.push({ ...detail });
    const whole = [last[field], detail[field]].filter((each) => typeof each === "string").join("");
    Object.assign(last, detail, { [field]: whole, signature: detail.signature ?? last.signature });
  }
}
