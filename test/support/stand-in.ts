import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Received {
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: any;
  raw: string;
}

export type Answer = [status: number, body: unknown, headers?: Record<string, string>];

/** A JSON API on loopback for the current test, which can be down, or lose writes or their replies. */
export async function startStandIn(answer: (request: Received) => Answer | Promise<Answer>) {
  const requests: Received[] = [];
  const faults: { down?: boolean; nextWrite?: "lose the request" | "lose the reply" } = {};
  const server = createServer((incoming, response) => {
    void text(incoming).then(async (sent) => {
      const { pathname: path, searchParams: query } = new URL(incoming.url!, "http://stand-in");
      const request = {
        method: incoming.method!,
        path,
        query,
        headers: incoming.headers,
        body: sent && !incoming.headers["content-type"]?.includes("form") && JSON.parse(sent),
        raw: sent,
      };
      requests.push(request);
      if (faults.down) return response.destroy();
      const fault = request.method === "GET" ? undefined : faults.nextWrite;
      if (fault) delete faults.nextWrite;
      if (fault === "lose the request") return response.destroy();
      const [status, body, headers] = await answer(request);
      if (fault) return response.destroy();
      return response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(body));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    faults,
    stop,
    writes: () => requests.filter(({ method }) => method !== "GET"),
  };
}

/** The first parameter that the real API does not document, which a strict stand-in refuses. */
export const unknownParameter = (query: URLSearchParams, known: string[]) =>
  [...query.keys()].find((key) => !known.includes(key));
