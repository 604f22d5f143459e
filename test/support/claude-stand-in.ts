import { randomUUID } from "node:crypto";
import { isName, jsonOf, serveModel, type Reply, type Script } from "./model-server.ts";

const CLAUDE_KEY = "dummy-claude-key";
const KEYS =
  /^(model|system|messages|stream|max_tokens|tools|tool_choice|thinking|output_config|cache_control)$/;

function flawIn(block) {
  const { type, source } = block;
  if (type === "text" && !block.text.trim()) return "text content blocks must contain non-whitespace text";
  if (type === "image" && !/^image\/(png|jpeg|gif|webp)$/.test(source.media_type))
    return "image.source.base64.media_type: Input should be an image type";
  if (type === "document" && source.media_type !== "application/pdf")
    return "document.source.base64.media_type: Input should be 'application/pdf'";
  if (type === "thinking" && block.signature !== `signed ${block.thinking}`)
    return "Invalid `signature` in `thinking` block";
  if (type === "tool_use" && !(isName(block.id) && isName(block.name)))
    return "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'";
  if (type !== "tool_result") return undefined;
  if (block.is_error && block.content.length === 0) return "content cannot be empty if `is_error` is true";
  return block.content.map(flawIn).find(Boolean);
}

function refusalOf(request, headers) {
  const { messages, tools = [] } = request;
  const unknown = Object.keys(request).find((key) => !KEYS.test(key));
  if (unknown) return `${unknown}: Extra inputs are not permitted`;
  if (!headers["anthropic-version"]) return "anthropic-version: header is required";
  if (!request.max_tokens) return "max_tokens: Field required";
  if (request.tool_choice && tools.length === 0)
    return "tool_choice may only be specified while providing tools";
  if (tools.some(({ name, input_schema: schema }) => !isName(name) || schema.type !== "object"))
    return "tools.0.custom: Input is not valid";
  if (JSON.stringify(request).split('"cache_control"').length > 5)
    return "A maximum of 4 blocks with cache_control may be provided.";
  const ids = new Set();
  let owed = [];
  for (const [index, { content }] of messages.entries()) {
    if (content.length === 0) return `messages.${index}: all messages must have non-empty content`;
    const flaw = content.map(flawIn).find(Boolean);
    if (flaw) return `messages.${index}: ${flaw}`;
    const answers = content.filter(({ type }) => type === "tool_result");
    if (answers.length !== owed.length || owed.some((id, nth) => content[nth].tool_use_id !== id))
      return `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`;
    owed = content.filter(({ type }) => type === "tool_use").map(({ id }) => id);
    if (owed.some((id) => ids.has(id) || !ids.add(id))) return "`tool_use` ids must be unique";
  }
  return messages.at(-1).role === "user" ? undefined : "The conversation must end with a user message.";
}

async function* events({ text = [], calls = [], end }: Reply, request) {
  let index = 0;
  async function* block(start, pieces, deltaOf) {
    yield { type: "content_block_start", index, content_block: start };
    for await (const piece of pieces) yield { type: "content_block_delta", index, delta: deltaOf(piece) };
    yield { type: "content_block_stop", index: index++ };
  }
  // Nothing is cached unless the request asks for it.
  const [read, written] = request.cache_control ? [60, 30] : [0, 0];
  const input = {
    input_tokens: 100 - read - written,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
  };
  yield {
    type: "message_start",
    message: { role: "assistant", content: [], usage: { ...input, output_tokens: 1 } },
  };
  yield { type: "ping" };
  const thoughts = [
    ...["Let me ", "see."].map((thinking) => ({ type: "thinking_delta", thinking })),
    { type: "signature_delta", signature: "signed Let me see." },
  ];
  yield* block({ type: "thinking", thinking: "", signature: "" }, thoughts, (delta) => delta);
  yield* block({ type: "text", text: "" }, text, (piece) => ({ type: "text_delta", text: piece }));
  for (const { name, args } of calls) {
    const start = { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} };
    const pieces = jsonOf(args)
      .replace(/^\{\}$/, "")
      .match(/.{1,5}/g) ?? [""];
    yield* block(start, pieces, (piece) => ({ type: "input_json_delta", partial_json: piece }));
  }
  if (end === "overloaded")
    yield { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  if (end === "broken" || end === "overloaded") return;
  const stop = { cut: "max_tokens", blocked: "refusal" }[end] ?? (calls.length > 0 ? "tool_use" : "end_turn");
  yield { type: "message_delta", delta: { stop_reason: stop }, usage: { output_tokens: 20 } };
  yield { type: "message_stop" };
}

/** Anthropic's Messages API, with a model that thinks. */
export async function startClaude(script: Script) {
  const api = {
    path: "/v1/messages",
    hasKey: (headers) =>
      headers["x-api-key"] === CLAUDE_KEY || headers.authorization === `Bearer ${CLAUDE_KEY}`,
    errorBody: (message) => ({ type: "error", error: { type: "invalid_request_error", message } }),
    refusalOf,
    events,
  };
  const { url, requests } = await serveModel(api, script);
  return {
    requests,
    model: { name: "claude-sonnet-5-6" },
    env: { ANTHROPIC_API_KEY: CLAUDE_KEY, ANTHROPIC_BASE_URL: url },
  };
}
