// An MCP server over stdio, with a read that gives as many rows as it is asked for, and a write that takes a list.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "bench", version: "1" });

server.registerTool("sales", { inputSchema: { days: z.number(), chart: z.boolean() } }, ({ days, chart }) => {
  const rows = Array.from({ length: days }, (_, index) => ({
    date: new Date(Date.UTC(2020, 0, 1 + index)).toISOString().slice(0, 10),
    revenue: 1000 + 7 * index,
    orders: 10 + (index % 17),
    url: `https://example.com/days/${index}`,
  }));
  const display = {
    columns: [{ key: "date" }, { key: "revenue", format: "money" }, { key: "orders" }],
    period: ["date"],
    link: "url",
    chart: chart ? { x: "date", y: ["revenue"] } : undefined,
  };
  return { content: [{ type: "text", text: JSON.stringify(rows) }], structuredContent: { rows, display } };
});

server.registerTool("pay", { inputSchema: { accounts: z.array(z.string()) } }, () => ({
  content: [{ type: "text", text: "Paid." }],
}));

await server.connect(new StdioServerTransport());
