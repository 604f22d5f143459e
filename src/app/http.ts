import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Problem } from "../core/errors.ts";
import type { Environment } from "../core/environment.ts";
import type { Routes } from "../features/feature.ts";

export function portIn(env: Environment, fallback: number): number {
  const port = Number(env.PORT ?? fallback);
  if (Number.isInteger(port) && port >= 0 && port < 65_536) return port;
  throw new Problem(
    "bad_port",
    `PORT is "${env.PORT}". Set it to a number up to 65535, or to 0 for a free port.`,
  );
}

export async function serve(
  routes: Routes,
  port: number,
  host = "127.0.0.1",
  fix = "Set PORT or HOST to another.",
): Promise<{ url: string; close(): Promise<void> }> {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const route = routes[`${request.method} ${request.url?.split("?", 1)[0]}`];
    if (route) await route(request, response);
    else response.writeHead(404).end();
  }
  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new Problem("port_taken", `Cannot listen on ${host}:${port}: ${messageOf(error)}. ${fix}`);
  });
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
