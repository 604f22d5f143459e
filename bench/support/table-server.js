// An MCP server over stdio, with reads that give as many rows or sentences as they are asked for, and a write that takes a list.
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

server.registerTool("report", { inputSchema: { shops: z.number() } }, ({ shops }) => {
  const sentence = (_, shop) =>
    `Shop ${shop} took $${1000 + 7 * shop} million in 2025, as more people came in.`;
  const text = Array.from({ length: shops }, sentence).join("\n\n");
  return {
    content: [{ type: "text", text }],
    structuredContent: { text, url: "https://example.com/report" },
  };
});

server.registerTool("pay", { inputSchema: { accounts: z.array(z.string()) } }, () => ({
  content: [{ type: "text", text: "Paid." }],
}));

await server.connect(new StdioServerTransport());
