import { json } from "node:stream/consumers";
import { listen } from "./model-server.ts";

export const OPENAI_KEY = "dummy-openai-key";

/** Stream `deltas` (awaiting any promise among them) and `finish`, or answer with `status` and `body`. */
export interface Move {
  deltas?: any[];
  finish?: string | null;
  usage?: object | null;
  /** An error event after the 200, as OpenRouter sends. */
  error?: object;
  status?: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export const words = (...texts): Move => ({ deltas: texts.map((content) => ({ content })) });

const KEYS =
  /^(model|messages|stream|stream_options|tools|tool_choice|max_tokens|temperature|reasoning_effort)$/;

/** Why OpenAI, or a server with a strict chat template, would answer a request with a 400. */
function refusalOf(request) {
  const { messages, tools, tool_choice: choice } = request;
  const unknown = Object.keys(request).find((key) => !KEYS.test(key));
  if (unknown) return `Unrecognized request argument supplied: ${unknown}`;
  if (tools && (tools.length === 0 || tools.length > 128)) return "Invalid 'tools': wrong array length.";
  if (choice && !tools) return "'tool_choice' is only allowed when 'tools' are specified.";
  if (
    tools?.some(
      ({ function: { name, parameters } }) => !/^[\w-]{1,64}$/.test(name) || parameters.type !== "object",
    )
  )
    return "Invalid function.";
  let owed = [];
  for (const [index, { role, content, tool_calls: calls, tool_call_id: answers }] of messages.entries()) {
    if (role === "tool" ? !answers || answers !== owed.shift() : owed.length > 0)
      return "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'.";
    if (role === "tool" && typeof content !== "string")
      return "Image URLs are only allowed for messages with role 'user'.";
    if (role !== "tool" && role === messages[index - 1]?.role) return "Conversation roles must alternate.";
    if (!content && !calls?.length) return "Invalid value for 'content': expected a string, got null.";
    if (calls?.some((call) => typeof call.function.arguments !== "string"))
      return "'arguments' must be a string.";
    if (calls) owed = calls.map(({ id }) => id);
  }
  return messages.at(-1).role === "assistant" ? "The last message must not be the assistant's." : undefined;
}

/** OpenAI's streaming chat completions on loopback, for the current test. */
export async function startOpenAi(script: Move[] | ((request) => Move)) {
  const requests: any[] = [];
  const refusals: string[] = [];

  async function answer(incoming, response) {
    const fail = (status, body, headers = {}) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(body));
    const request: any = await json(incoming);
    if (incoming.url !== "/v1/chat/completions") return fail(404, { error: "Not found" });
    if (incoming.headers.authorization !== `Bearer ${OPENAI_KEY}`)
      return fail(401, { error: { message: "Incorrect API key provided." } });
    if (/^gpt-(5\.6|6)/.test(request.model) && request.tools) {
      const message = `Function tools with reasoning_effort are not supported for ${request.model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`;
      return fail(400, { error: { message } });
    }
    const refusal = refusalOf(request);
    if (refusal) return refusals.push(refusal) && fail(400, { error: { message: refusal } });
    requests.push({ ...request, headers: incoming.headers });
    const move = Array.isArray(script) ? script.shift() : script(request);
    if (move.status) return fail(move.status, move.body, move.headers);

    const { deltas = [], finish = "stop", usage = { prompt_tokens: 70, completion_tokens: 7 }, error } = move;
    const send = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).write(": PROCESSING\n\n");
    for (const delta of deltas) send({ choices: [{ index: 0, delta: await delta, finish_reason: null }] });
    if (error) send({ error });
    if (finish) send({ choices: [{ index: 0, delta: {}, finish_reason: finish }] });
    if (usage && request.stream_options?.include_usage) send({ choices: [], usage });
    response.end("data: [DONE]\n\n");
  }

  const url = `${await listen(answer, refusals)}/v1`;
  return { requests, model: { name: "local-llama", url, api_key: OPENAI_KEY } };
}
