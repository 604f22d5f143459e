import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { listenOnLoopback } from "../support/edgar-stand-in.ts";

export const VENDOR_KEY = "made-up-vendor-key";

const TOOLS = [
  "get_income_statement",
  "get_balance_sheet",
  "get_cash_flow_statement",
  "get_financial_metrics",
  "get_stock_price",
  "get_stock_prices",
  "get_filings",
  "get_news",
  "screen_stocks",
];

/** Financial Datasets' hosted MCP server, with tool names from its docs and made-up `results`. It wants its key. */
export async function startVendor(results: Record<string, object[]>) {
  const http = createServer((request, response) => {
    if (request.headers["x-api-key"] !== VENDOR_KEY) return void response.writeHead(401).end();
    if (request.method !== "POST") return void response.writeHead(405).end();
    const server = new McpServer({ name: "vendor", version: "1" });
    for (const tool of TOOLS)
      server.registerTool(tool, { inputSchema: { ticker: z.string() } }, () => ({
        content: results[tool] as any,
      }));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  const { url, close } = await listenOnLoopback(http);
  onTestFinished(close);
  return `${url}/api`;
}
