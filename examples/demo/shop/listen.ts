import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";

export type Route = (url: URL, request: IncomingMessage) => [status: number, body: string];

/** Serves plain text on a free loopback port. */
export async function listen(route: Route): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer((request, response) => {
    const [status, body] = attempt(() => route(new URL(request.url ?? "/", "http://shop"), request));
    response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function attempt(answer: () => ReturnType<Route>): ReturnType<Route> {
  try {
    return answer();
  } catch (error) {
    return [400, (error as Error).message];
  }
}
