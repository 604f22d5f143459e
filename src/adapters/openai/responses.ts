import type {
  Response,
  ResponseCreateParamsStreaming as Request,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { tokensIn, type Model, type ModelReply, type Prompt } from "../../core/model.ts";
import { blocked, malformed } from "../model-api/failures.ts";
import { parseCall, retryUnsigned } from "../model-api/history.ts";
import type { EndpointSettings } from "../model-api/settings.ts";
import { Client } from "./client.ts";
import { itemsOf, replayOf, textOf } from "./items.ts";

/** A model behind OpenAI's Responses API, where it can use tools while it reasons. */
export class Responses implements Model {
  readonly name: string;
  readonly #signer: string;
  readonly #settings: EndpointSettings;
  readonly #client: Client;

  constructor(settings: EndpointSettings) {
    this.name = settings.name;
    this.#signer = `responses:${settings.name}`;
    this.#settings = settings;
    this.#client = new Client(settings);
  }

  generate(prompt: Prompt, signal: AbortSignal, onText: (soFar: string) => void): Promise<ModelReply> {
    return retryUnsigned((signed) =>
      this.#client.attempt(signal, async (signal, onActivity) => {
        const request = this.#requestFor(prompt, signed);
        const events = await this.#client.responses.create(request, { signal });
        return this.#replyOf(await this.#read(events, onActivity, onText), request);
      }),
    );
  }

  #requestFor({ system, turns, tools, textOnly }: Prompt, signed: boolean): Request {
    const { name: model, maxOutputTokens = 16_384, thinking, temperature } = this.#settings;
    return {
      model,
      instructions: system,
      input: itemsOf(turns, signed ? this.#signer : undefined),
      stream: true,
      store: false,
      max_output_tokens: maxOutputTokens,
      reasoning: thinking && { effort: thinking },
      temperature,
      ...(tools.length > 0 && {
        // Strict is the default, and would make every optional argument required.
        tools: tools.map(({ name, description, schema }) => ({
          type: "function",
          name,
          description,
          parameters: schema,
          strict: false,
        })),
        tool_choice: textOnly ? "none" : undefined,
      }),
    };
  }

  async #read(
    events: AsyncIterable<ResponseStreamEvent>,
    onActivity: () => void,
    onText: (soFar: string) => void,
  ): Promise<Response> {
    let text = "";
    let ended: Response | undefined;
    for await (const event of events) {
      onActivity();
      if (event.type === "response.output_text.delta") onText((text += event.delta));
      if (event.type === "response.completed" || event.type === "response.incomplete") ended = event.response;
      if (event.type === "error") throw this.#client.failure(event.code, event);
      if (event.type === "response.failed")
        throw this.#client.failure(event.response.error?.code, event.response.error);
    }
    if (!ended) throw malformed(this.name, "broken");
    return ended;
  }

  #replyOf({ status, incomplete_details: why, output, usage: used }: Response, request: Request): ModelReply {
    if (why?.reason === "content_filter") throw blocked(this.name, why.reason);
    const cut = status === "incomplete";
    const text = output.map(textOf).filter(Boolean).join("\n\n");
    const calls = output.flatMap((item) =>
      item.type === "function_call" && !cut
        ? parseCall(this.name, item.call_id, item.name, item.arguments)
        : [],
    );
    if (!cut && calls.length === 0 && text.trim() === "") throw malformed(this.name, "empty");
    // Reasoning is refused without the item that it led to, which a cut reply may lack.
    const native = cut ? undefined : { model: this.#signer, content: output.flatMap(replayOf) };
    const usage = {
      input: used?.input_tokens ?? tokensIn(JSON.stringify(request)),
      cached: used?.input_tokens_details?.cached_tokens ?? 0,
      output: used?.output_tokens ?? tokensIn(JSON.stringify(output)),
    };
    return { turn: { role: "model", text, calls, native }, cut, usage };
  }
}
