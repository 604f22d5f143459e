import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { refusalOf } from "./gemini-rules.ts";

export const GEMINI_KEY = "dummy-gemini-key";

/**
 * What the stand-in does with one request: stream `parts` (awaiting any promise among them) and `finish`,
 * answer with an HTTP `error`, or break off as `cut` says.
 */
export interface Move {
  parts?: any[];
  finish?: string | null;
  error?: { code: number; message?: string; details?: any[] };
  cut?: "reset" | "mid-event";
  blockReason?: string;
}

export const say = (...texts): Move => ({
  parts: texts.map((text) => (typeof text === "string" ? { text } : text)),
});
export const use = (name, args = {}) => ({ functionCall: { name: name.replace(".", "__"), args } });
export const call = (name, args = {}): Move => ({ parts: [use(name, args)] });

/** The last thing that the model was told: words, or the results of its calls. */
export const lastHeard = (request) =>
  request.contents
    .at(-1)
    .parts.map(
      ({ text, functionResponse: answer }) => text ?? answer?.response.output ?? answer?.response.error,
    )
    .join("\n");

/** The names of the tools that a request declares. */
export const declared = (request) => request.tools?.[0].functionDeclarations.map(({ name }) => name) ?? [];

/** All that a request tells the model of the conversation, as one text. */
export const allHeard = ({ contents }) => contents.map((turn) => lastHeard({ contents: [turn] })).join("\n");

const sign = (id) => createHash("sha256").update(`signed ${id}`).digest("base64");

/** Gemini's streaming API on loopback. It refuses what Gemini refuses, and answers from a script. */
export async function startGemini(
  script: Move[] | ((request) => Move | Promise<Move>) = [],
  { keep = true } = {},
) {
  const requests: any[] = [];
  const refusals: string[] = [];
  let calls = 0;

  async function answer(incoming, response) {
    const fail = ({ code, message = "It failed.", details }: any) =>
      response
        .writeHead(code, { "content-type": "application/json" })
        .end(JSON.stringify({ error: { code, message, details } }));
    const request: any = await json(incoming);
    if (incoming.headers["x-goog-api-key"] !== GEMINI_KEY)
      return fail({ code: 400, message: "API key not valid. Please pass a valid API key." });
    if (
      !/^\/v1beta(1\/publishers\/google)?\/models\/gemini-[\w.-]+:streamGenerateContent\?alt=sse$/.test(
        incoming.url,
      )
    ) {
      return fail({ code: 404, message: "That model is not found." });
    }
    const refusal = refusalOf(request, sign);
    if (refusal) {
      refusals.push(refusal);
      return fail({ code: 400, message: refusal });
    }
    if (keep) requests.push({ ...request, url: incoming.url });
    const move = Array.isArray(script)
      ? (script.shift() ?? { error: { code: 418, message: "The script has ended." } })
      : await script(request);
    if (move.error) return fail(move.error);

    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (event) => response.write(`data: ${JSON.stringify(event)}\r\n\r\n`);
    if (move.blockReason) send({ promptFeedback: { blockReason: move.blockReason } });
    let signed = false;
    for (let part of move.parts ?? []) {
      if (part instanceof Promise) part = await part;
      if (part?.functionCall) {
        const id = `call-${++calls}`;
        part = { functionCall: { id, ...part.functionCall }, ...(!signed && { thoughtSignature: sign(id) }) };
        signed = true;
      }
      if (part) send({ candidates: [{ content: { role: "model", parts: [part] }, index: 0 }] });
    }
    if (move.cut === "reset") return response.write("", () => response.destroy());
    if (move.cut === "mid-event") return response.end('data: {"candidates":[{"con');
    const { finish = "STOP" } = move;
    if (finish && !move.blockReason) {
      send({
        candidates: [{ finishReason: finish, index: 0 }],
        usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 },
      });
    }
    response.end();
  }

  const server = createServer(
    (incoming, response) => void answer(incoming, response).catch(() => response.destroy()),
  );
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  return {
    url,
    env: { GOOGLE_API_KEY: GEMINI_KEY, GOOGLE_GEMINI_BASE_URL: url },
    requests,
    refusals,
    close: () => server.close().closeAllConnections(),
  };
}
