import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "echo", version: "1.0.0" });
server.registerTool(
  "echo",
  { description: "Says a message back.", inputSchema: { message: z.string() } },
  ({ message }) => ({
    content: [{ type: "text", text: `Echo: ${message}` }],
  }),
);
await server.connect(new StdioServerTransport());
