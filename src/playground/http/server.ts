import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { BadRequest, type Reply, text } from "./reply.ts";

/** If a handler returns undefined, the connection is closed without a response. */
type Handler = (request: IncomingMessage, captures: string[], url: URL) => Reply | Promise<Reply | undefined>;

interface SocketRoute {
  admits(request: IncomingMessage, url: URL): boolean;
  accept(socket: WebSocket, url: URL): void;
}

const CLOSE_TIMEOUT_MS = 200;

const SECURITY_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

/**
 * The request's URL, or undefined if the request is not trusted. The Origin check stops cross-site
 * requests from a browser, and the Host check stops DNS rebinding. The port is not
 * compared, so that a forwarded one works.
 */
function trustedUrl({ headers: { host = "", origin }, url = "" }: IncomingMessage): URL | undefined {
  const own = `http://${host}`;
  const trusted = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host) && (origin ?? own) === own;
  return trusted && url.startsWith("/") && URL.canParse(own + url) ? new URL(own + url) : undefined;
}

/** An HTTP and WebSocket server for this machine only. */
export class LoopbackServer {
  // A long keep-alive: a call fails if the server closes an idle connection just as a client reuses it.
  readonly #http = createServer({ keepAliveTimeout: 10 * 60_000 });
  readonly #sockets = new WebSocketServer({ noServer: true });
  readonly #routes = new Map<RegExp, Handler>();
  readonly #socketRoutes = new Map<string, SocketRoute>();

  /** Resolves to the server's origin. */
  async listen(port: number): Promise<string> {
    this.#http.on("request", (request, response) => void this.#respond(request, response));
    this.#http.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
    await once(this.#http.listen(port, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  /** The pattern is tried against the method and path, as in `GET /page`. */
  serve(pattern: RegExp, handler: Handler): void {
    this.#routes.set(pattern, handler);
  }

  serveSocket(path: string, route: SocketRoute): void {
    this.#socketRoutes.set(path, route);
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#http.close(resolve));
    const { clients } = this.#sockets;
    // Clients log an error when a socket is terminated, so send a close frame and wait first.
    clients.forEach((socket) => socket.close(1001));
    const cut = setTimeout(() => clients.forEach((socket) => socket.terminate()), CLOSE_TIMEOUT_MS);
    this.#http.closeAllConnections();
    await closed;
    clearTimeout(cut);
  }

  async #respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const reply = await this.#route(request);
      if (reply) response.writeHead(reply.status, { ...SECURITY_HEADERS, ...reply.headers }).end(reply.body);
      else response.destroy();
    } catch (error) {
      const status = error instanceof BadRequest ? error.status : 500;
      response.writeHead(status, { ...SECURITY_HEADERS, "content-type": "text/plain; charset=utf-8" });
      response.end(error instanceof Error ? error.message : String(error));
    }
  }

  #route(request: IncomingMessage): ReturnType<Handler> {
    const url = trustedUrl(request);
    if (!url) return text("The playground answers only its own page and programs on this machine.", 403);
    for (const [pattern, handler] of this.#routes) {
      const match = pattern.exec(`${request.method} ${url.pathname}`);
      if (match) return handler(request, match.slice(1), url);
    }
    return text("Not found", 404);
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const url = trustedUrl(request);
    const route = url && this.#socketRoutes.get(url.pathname);
    if (!url || !route?.admits(request, url)) {
      socket.on("error", () => socket.destroy());
      socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n", () => socket.destroy());
      return;
    }
    this.#sockets.handleUpgrade(request, socket, head, (client) => {
      client.on("error", () => client.terminate());
      route.accept(client, url);
    });
  }
}
