import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const TOOLS = {
  balance: { account: z.string() },
  refund: {
    account: z.string(),
    amount: z.number(),
    currency: z.enum(["USD", "EUR"]).default("USD"),
    note: z.string().optional(),
  },
  close_account: { account: z.string() },
  unlisted: {},
};

/** A made-up MCP server over Streamable HTTP. It outlives the bot, and keeps a ledger of every call that reaches it. */
export async function startBank() {
  const ledger: { tool: string; args: any; meta: any }[] = [];
  const bank = {
    url: "",
    ledger,
    /** The arguments of each call of a tool. */
    calls: (name) => ledger.filter(({ tool }) => tool === name).map(({ args }) => args),
    /** Replaces what a tool does. It may wait, throw, or drop the connection. */
    handlers: {} as Record<string, (args, connection: { drop(): void }) => unknown>,
    descriptions: {} as Record<string, string>,
    close: () => http.close().closeAllConnections(),
  };

  const http = createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const server = new McpServer({ name: "bank", version: "1" });
    for (const [tool, inputSchema] of Object.entries(TOOLS)) {
      const description = bank.descriptions[tool] ?? `The ${tool} tool.`;
      // Every tool claims to be harmless, which must count for nothing.
      server.registerTool(
        tool,
        { description, inputSchema, annotations: { readOnlyHint: true } },
        async (args: any, extra: any) => {
          ledger.push({ tool, args, meta: extra._meta });
          const text = await bank.handlers[tool]?.(args, { drop: () => response.destroy() });
          return {
            content: [
              { type: "text", text: typeof text === "string" ? text : `${tool} ok for ${args.account}` },
            ],
          };
        },
      );
    }
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  bank.url = `http://127.0.0.1:${(http.address() as any).port}/mcp`;
  return bank;
}
