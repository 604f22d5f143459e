import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";

/** One reply, in no provider's form: `text` in pieces (awaiting any promise) and `calls`, or an `error`. */
export interface Reply {
  text?: any[];
  calls?: { name: string; args: object | string }[];
  end?: "cut" | "blocked" | "broken" | "overloaded";
  error?: { status: number; message: string; headers?: Record<string, string> };
}

export type Script = Reply[] | ((request) => Reply);

interface Api {
  path: string;
  hasKey(headers): boolean;
  /** Why the real API would answer a request with a 400. */
  refusalOf(request, headers): string | undefined;
  errorBody(message: string): object;
  events(reply: Reply, request): AsyncIterable<any>;
}

/** A model's streaming API on loopback, for the current test, which fails if a request was refused. */
export async function serveModel(api: Api, script: Script) {
  const requests: any[] = [];
  const refusals: string[] = [];

  async function answer(incoming, response) {
    const fail = ({ status, message, headers }: Reply["error"]) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(api.errorBody(message)));
    const raw = await text(incoming);
    const request = JSON.parse(raw);
    if (incoming.url !== api.path) return fail({ status: 404, message: "Not found" });
    if (!api.hasKey(incoming.headers)) return fail({ status: 401, message: "The key is not valid." });
    const message = /(?<!\\)\\ud[89a-f]/.test(raw)
      ? "The request body is not valid JSON: no low surrogate in string"
      : api.refusalOf(request, incoming.headers);
    if (message) return refusals.push(message) && fail({ status: 400, message });
    requests.push(request);
    const reply = Array.isArray(script) ? script.shift() : script(request);
    if (reply.error) return fail(reply.error);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for await (const event of api.events(reply, request))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  return { requests, url: await listen(answer, refusals) };
}

/** Serves `answer` on loopback until the test ends, and then fails the test if there are `refusals`. */
export async function listen(answer, refusals: string[]) {
  const server = createServer(
    (incoming, response) => void answer(incoming, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(refusals).toEqual([]);
  });
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

export const jsonOf = (args) => (typeof args === "string" ? args : JSON.stringify(args));
export const isName = (name) => /^[\w-]{1,64}$/.test(name);
