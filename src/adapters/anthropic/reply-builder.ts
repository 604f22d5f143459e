import type { ContentBlock, RawMessageStreamEvent, StopReason } from "@anthropic-ai/sdk/resources/messages";
import type { Json } from "../../core/json.ts";
import type { ModelCall, ModelReply } from "../../core/model.ts";
import { blocked, malformed } from "../model-api/failures.ts";
import { parseCall, validName } from "../model-api/history.ts";

/** A reply as it streams in. The SDK's own helper guesses at arguments that are incomplete, and a guess must not run. */
export class ReplyBuilder {
  text = "";
  readonly #model: string;
  readonly #blocks = new Map<number, { block: ContentBlock; json: string }>();
  readonly #tokens = { fresh: 0, written: 0, read: 0, output: 0 };
  #stop: StopReason | null = null;

  constructor(model: string) {
    this.#model = model;
  }

  add(event: RawMessageStreamEvent): void {
    if (event.type === "content_block_start") {
      this.#blocks.set(event.index, { block: event.content_block, json: "" });
      if (event.content_block.type === "text" && this.text) this.text += "\n\n";
    } else if (event.type === "content_block_delta") {
      const [open, { delta }] = [this.#blocks.get(event.index), event];
      if (open && delta.type === "input_json_delta") open.json += delta.partial_json;
      else if (open?.block.type === "text" && delta.type === "text_delta") {
        open.block.text += delta.text;
        this.text += delta.text;
      } else if (open?.block.type === "thinking") {
        if (delta.type === "thinking_delta") open.block.thinking += delta.thinking;
        if (delta.type === "signature_delta") open.block.signature = delta.signature;
      }
    } else if (event.type === "message_start" || event.type === "message_delta") {
      // The counts are totals so far, and a later event may leave some out.
      const [{ usage }, tokens] = [event.type === "message_start" ? event.message : event, this.#tokens];
      tokens.fresh = usage.input_tokens ?? tokens.fresh;
      tokens.written = usage.cache_creation_input_tokens ?? tokens.written;
      tokens.read = usage.cache_read_input_tokens ?? tokens.read;
      tokens.output = usage.output_tokens;
      if (event.type === "message_delta") this.#stop = event.delta.stop_reason;
    }
  }

  /** Throws unless the reply can be used. */
  finish(signer: string): ModelReply {
    const [model, stop, { text }] = [this.#model, this.#stop, this];
    const { fresh, written, read, output } = this.#tokens;
    const usage = { input: fresh + written + read, cached: read, output };
    if (stop === "refusal") throw blocked(model, stop);
    if (stop === "max_tokens" || stop === "model_context_window_exceeded")
      return { turn: { role: "model", text, calls: [] }, cut: true, usage };
    if (!stop) throw malformed(model, "broken");
    if (stop !== "end_turn" && stop !== "tool_use") throw malformed(model, "glitch", stop);

    const calls: ModelCall[] = [];
    const content: Json[] = [];
    for (const { block, json } of this.#blocks.values()) {
      if (block.type === "tool_use") {
        const call = parseCall(model, block.id, block.name, json);
        calls.push(call);
        content.push({ type: block.type, id: block.id, name: validName(block.name), input: call.args });
      } else if (block.type === "thinking" || block.type === "redacted_thinking") content.push({ ...block });
      else if (block.type === "text" && block.text.trim()) content.push({ type: "text", text: block.text });
    }
    return { turn: { role: "model", text, calls, native: { model: signer, content } }, cut: false, usage };
  }
}
