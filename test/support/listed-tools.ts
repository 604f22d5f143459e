import { once } from "node:events";
import { createServer } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** An MCP server that lists exactly these tools. A call answers with the tool's `content`, or else names the tool. */
export async function serveTools(tools: any[]) {
  const calls: any[] = [];
  const listed = tools.map(({ name, description, inputSchema = { type: "object" } }) => ({
    name,
    description,
    inputSchema,
  }));
  const http = createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const server = new Server({ name: "listed", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
    server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: args } }) => {
      calls.push({ name, args });
      return {
        content: tools.find((tool) => tool.name === name).content ?? [{ type: "text", text: `${name} ran` }],
      };
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(http.address() as any).port}/mcp`;
  return {
    toolset: { url, tools: ["*"], read_only: ["*"] },
    calls,
    close: () => http.close().closeAllConnections(),
  };
}
