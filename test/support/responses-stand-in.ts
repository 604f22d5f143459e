import { randomUUID } from "node:crypto";
import { isName, jsonOf, serveModel, type Reply, type Script } from "./model-server.ts";
import { OPENAI_KEY } from "./openai-stand-in.ts";

const KEYS =
  /^(model|instructions|input|stream|store|include|tools|tool_choice|max_output_tokens|temperature|reasoning)$/;

const isPart = (part) =>
  ({
    input_text: typeof part.text === "string",
    input_image: part.image_url?.startsWith("data:image/"),
    input_file: part.filename && part.file_data?.startsWith("data:application/pdf;base64,"),
  })[part.type];

function refusalOf(request) {
  const { input, tools = [], store } = request;
  const unknown = Object.keys(request).find((key) => !KEYS.test(key));
  if (unknown) return `Unknown parameter: '${unknown}'.`;
  for (const { name, parameters, strict } of tools) {
    if (!name || !isName(name)) return "Missing required parameter: 'tools[0].name'.";
    if (strict && parameters.additionalProperties !== false)
      return `Invalid schema for function '${name}': 'additionalProperties' is required to be supplied and to be false.`;
  }
  const [made, owed] = [new Set(), new Set()];
  for (const [index, item] of input.entries()) {
    const parts = item.content ?? item.output;
    if (Array.isArray(parts) && !parts.every(isPart)) return `Invalid value for 'input[${index}]'.`;
    if (item.type === "reasoning") {
      if (!item.encrypted_content && store === false)
        return `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`;
      if (item.encrypted_content !== `sealed ${item.id}`)
        return `The encrypted content for item ${item.id} could not be verified.`;
      const next = input[index + 1];
      if (next?.type !== "function_call" && next?.role !== "assistant")
        return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    } else if (item.type === "function_call") {
      if (!isName(item.name) || !isName(item.call_id ?? "") || typeof item.arguments !== "string")
        return `Invalid 'input[${index}]'.`;
      if (made.has(item.call_id)) return `Duplicate item found with id ${item.call_id}.`;
      for (const ids of [made, owed]) ids.add(item.call_id);
    } else if (item.type === "function_call_output" && !owed.delete(item.call_id))
      return `No tool call found for function call output with call_id ${item.call_id}.`;
  }
  return owed.size > 0 ? `No tool output found for function call ${[...owed].join()}.` : undefined;
}

async function* events({ text = [], calls = [], end }: Reply) {
  const id = `rs_${randomUUID()}`;
  const output: object[] = [{ type: "reasoning", id, summary: [], encrypted_content: `sealed ${id}` }];
  yield { type: "response.created", response: { status: "in_progress", output: [] } };
  let whole = "";
  for (const piece of text) {
    const delta = await piece;
    whole += delta;
    yield { type: "response.output_text.delta", delta };
  }
  const content = [{ type: "output_text", text: whole, annotations: [] }];
  if (whole)
    output.push({ type: "message", id: `msg_${id}`, role: "assistant", phase: "commentary", content });
  for (const { name, args } of calls) {
    const call = randomUUID();
    const item = {
      type: "function_call",
      id: `fc_${call}`,
      call_id: `call_${call}`,
      name,
      arguments: jsonOf(args),
    };
    output.push(item);
    yield { type: "response.output_item.done", item };
  }
  if (end === "broken") return;
  const error = end === "overloaded" ? { code: "server_error", message: "Overloaded" } : null;
  const reason = { cut: "max_output_tokens", blocked: "content_filter" }[end];
  const status = error ? "failed" : reason ? "incomplete" : "completed";
  const usage = { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 20 };
  yield {
    type: `response.${status}`,
    response: { status, error, incomplete_details: reason ? { reason } : null, output, usage },
  };
}

/** OpenAI's Responses API, with a model that reasons. */
export async function startResponses(script: Script) {
  const api = {
    path: "/v1/responses",
    hasKey: ({ authorization }) => authorization === `Bearer ${OPENAI_KEY}`,
    errorBody: (message) => ({ error: { message, type: "invalid_request_error", param: null, code: null } }),
    refusalOf,
    events,
  };
  const { url, requests } = await serveModel(api, script);
  return {
    requests,
    model: { name: "gpt-6" },
    env: { OPENAI_API_KEY: OPENAI_KEY, OPENAI_BASE_URL: `${url}/v1` },
  };
}
