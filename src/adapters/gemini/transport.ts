import type { HttpOptions } from "@google/genai";
import { request, type Dispatcher } from "undici";
import type { Declaration, Prompt, Turn } from "../../core/model.ts";
import { contentOf } from "./contents.ts";
import { encodedOnce, jsonBytes, jsonList } from "./json-list.ts";

/** Gemini accepts only a model turn after function responses, so this one goes before a user's. */
const BETWEEN = jsonBytes({ role: "model", parts: [{ text: "Noted." }] });

const encodeTool = encodedOnce(({ name, description, schema }: Declaration) => ({
  name,
  description,
  parametersJsonSchema: schema,
}));

type TurnEncoder = (turn: Turn) => Buffer;

export function turnEncoder(model: string | undefined): TurnEncoder {
  return encodedOnce((turn) => contentOf(turn, model));
}

/**
 * The SDK converts and encodes every turn and declaration anew on each call. So it is given neither, and this
 * `fetch` adds both to its request. The address, the credentials, the settings and the reply stay the SDK's work.
 */
export function fetchWith(
  prompt: Prompt,
  encodeTurn: TurnEncoder,
  signal: AbortSignal,
): HttpOptions["fetch"] {
  return async (url, init) => {
    const { contents: _, ...settings } = JSON.parse(init?.body as string) as Record<string, unknown>;
    const headers = Object.fromEntries(init?.headers as Headers);
    const body = bodyOf(settings, prompt, encodeTurn);
    // `request` costs a fraction of `fetch`, and follows no redirect with a key.
    return responseOf(await request(url as string, { method: "POST", headers, body, signal }));
  };
}

function bodyOf(settings: object, { turns, tools }: Prompt, encodeTurn: TurnEncoder): Buffer {
  const contents: Buffer[] = [];
  for (const [index, turn] of turns.entries()) {
    if (turn.role === "user" && turns[index - 1]?.role === "results") contents.push(BETWEEN);
    contents.push(encodeTurn(turn));
  }
  const declared =
    tools.length > 0
      ? [
          Buffer.from(',"tools":[{"functionDeclarations":'),
          ...jsonList(tools.map(encodeTool)),
          Buffer.from("}]"),
        ]
      : [];
  return Buffer.concat([
    jsonBytes(settings).subarray(0, -1),
    ...declared,
    Buffer.from(',"contents":'),
    ...jsonList(contents),
    Buffer.from("}"),
  ]);
}

async function responseOf(answer: Dispatcher.ResponseData): Promise<Response> {
  const { statusCode: status, statusText, body: reply } = answer;
  if (status !== 200) return new Response(await reply.text(), { status, statusText });
  return new Response(
    new ReadableStream({
      start(stream) {
        reply.on("data", (chunk) => stream.enqueue(chunk));
        reply.on("end", () => stream.close());
        reply.on("error", (error) => stream.error(error));
      },
    }),
  );
}
