// An MCP server over stdio with a read that answers at once, a slow one, and a huge one.
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const HUGE = "A line of a long log, with nothing odd about it.\n".repeat(107_000);
const READS = { quick: () => "done", slow: () => sleep(300, "done"), huge: () => HUGE };

const server = new McpServer({ name: "bench", version: "1" });
for (const [name, read] of Object.entries(READS)) {
  server.registerTool(name, { inputSchema: { key: z.string() } }, async () => ({
    content: [{ type: "text", text: await read() }],
  }));
}
await server.connect(new StdioServerTransport());
