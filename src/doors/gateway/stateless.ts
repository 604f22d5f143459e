import { randomUUID } from "node:crypto";
import { isObject } from "../../core/json.ts";
import type { AuthenticatedRequest } from "../clients/client.ts";
import { AjvJsonSchemaValidator, Server, StreamableHTTPServerTransport } from "./sdk.ts";

export const SESSION_HEADER = "mcp-session-id";

/** A server is made for each request, and would otherwise build one of these each time. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export function toolServer(name: string, instructions?: string): Server {
  return new Server(
    { name, version: "1.0.0" },
    { capabilities: { tools: {} }, instructions, jsonSchemaValidator },
  );
}

/** Every method goes to one route, so that a caller with no token is told so whichever it tries. */
export function mcpRoutes<Route>(route: Route): Record<string, Route> {
  return { "POST /mcp": route, "GET /mcp": route, "DELETE /mcp": route };
}

/** Answers one Streamable HTTP request. Nothing is kept between requests, so any replica can take the next. */
export async function answerMcp(
  server: Server,
  { body, request, response }: AuthenticatedRequest<unknown>,
): Promise<void> {
  if (request.method !== "POST") return void response.writeHead(405, { allow: "POST" }).end();
  // Clients send it back, which tells apart the request ids of two that share a token. It grants nothing.
  if (isObject(body) && body.method === "initialize") response.setHeader(SESSION_HEADER, randomUUID());
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  response.once("close", () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, body);
}
