// The tool server of a chaos round: `node bank.js PORT LEDGER`. A refund is one line in the ledger, and is
// there before the answer is sent. Nothing is deduplicated, so a write that is sent twice shows twice.
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const [port, ledger] = process.argv.slice(2);
const said = (text) => ({ content: [{ type: "text", text }] });
const balance = { inputSchema: z.object({ order: z.string() }) };
const refund = {
  inputSchema: z.object({ order: z.string(), amount: z.number(), customer: z.string().optional() }),
};
const jsonSchemaValidator = { getValidator: () => (data) => ({ valid: true, data }) };

const http = createServer((request, response) => {
  if (request.method !== "POST") return void response.writeHead(405).end();
  // The default validator is for forms, which this server has none of, and is slow to build for each request.
  const server = new McpServer({ name: "bank", version: "1" }, { jsonSchemaValidator });
  server.registerTool("balance", balance, ({ order }) => said(`${order} is paid`));
  server.registerTool("refund", refund, async ({ order, amount, customer }) => {
    appendFileSync(ledger, `${JSON.stringify({ order, amount, customer, at: Date.now() })}\n`);
    // Taking a while leaves writes in flight for a fault to hit.
    await sleep(amount % 200);
    return said(`${order} is refunded`);
  });
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  void server.connect(transport).then(() => transport.handleRequest(request, response));
});
http.listen(Number(port), "127.0.0.1", () => console.error(`ready on port ${http.address().port}`));
