import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";

export const words = (text) => ({ content: [{ type: "text", text }] });
export const defined = (name, description = "") => ({
  name,
  description,
  inputSchema: { type: "object", properties: { id: { type: "string" } } },
});

/** Serves on loopback for the current test, and returns the address. */
export async function listen(handle) {
  const http = createServer((request, response) => void handle(request, response));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${(http.address() as any).port}`;
}

/** A made-up MCP server with sessions, on Streamable HTTP at /mcp and on the older SSE at /sse. It lists one tool a page. */
export async function startShop() {
  const sessions = new Map<string, any>();
  const shop = {
    origin: "",
    url: "",
    tools: [defined("look"), defined("buy")] as any[],
    calls: [] as { name: string; args: any; headers: any; session: string }[],
    handlers: {} as Record<string, (args, extra) => unknown>,
    /** Returns true if it has answered the request itself. */
    guard: (_request, _response): unknown => false,
    /** The response that the latest POST is being answered on. */
    response: undefined as any,
    forgetSessions: () => sessions.clear(),
    endStreams: () => Promise.all([...sessions.values()].map(({ transport }) => transport.close())),
    announce: () => Promise.all([...sessions.values()].map(({ server }) => server.sendToolListChanged())),
    toolset: (more = {}) => ({ url: shop.url, tools: ["*"], read_only: ["look*"], ...more }),
  };

  async function open(id, transport) {
    const server = new Server(
      { name: "shop", version: "1" },
      { capabilities: { tools: { listChanged: true } } },
    );
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      return { tools: [shop.tools[at]], nextCursor: at + 1 < shop.tools.length ? String(at + 1) : undefined };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params: { name, arguments: args } }, extra) => {
      shop.calls.push({ name, args, headers: extra.requestInfo?.headers, session: id });
      return ((await shop.handlers[name]?.(args, extra)) as any) ?? words(`${name} is done`);
    });
    sessions.set(id, { server, transport });
    await server.connect(transport);
    return transport;
  }

  shop.origin = await listen(async (request, response) => {
    if (shop.guard(request, response)) return;
    const { pathname, searchParams } = new URL(request.url, shop.origin);
    if (request.method === "POST") shop.response = response;
    if (pathname === "/sse" && request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      return open(transport.sessionId, transport);
    }
    const id = request.headers["mcp-session-id"] ?? searchParams.get("sessionId");
    const known = sessions.get(id)?.transport;
    if (known && pathname === "/messages") return known.handlePostMessage(request, response);
    if (pathname !== "/mcp" || (id && !known)) return response.writeHead(404).end();
    const fresh = randomUUID();
    const transport =
      known ?? (await open(fresh, new StreamableHTTPServerTransport({ sessionIdGenerator: () => fresh })));
    return transport.handleRequest(request, response);
  });
  shop.url = `${shop.origin}/mcp`;
  return shop;
}
