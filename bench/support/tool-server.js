// An MCP server over stdio whose tools answer at once.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "bench", version: "1" });
for (const name of ["read", "write"]) {
  server.registerTool(
    name,
    { description: `The ${name} tool.`, inputSchema: { key: z.string() } },
    ({ key }) => ({
      content: [{ type: "text", text: `${name} of ${key} is done` }],
    }),
  );
}
await server.connect(new StdioServerTransport());
