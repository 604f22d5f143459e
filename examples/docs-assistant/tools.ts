import { readdirSync, readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const folder = new URL("pages/", import.meta.url);
// An enum tells the model which pages there are, and lets it name no other file.
const page = z.enum(readdirSync(folder).map((file) => file.replace(/\.md$/, "")));

const server = new McpServer({ name: "docs", version: "1.0.0" });
server.registerTool(
  "read_page",
  {
    description: "Reads a page of the team's handbook.",
    inputSchema: { page },
    annotations: { readOnlyHint: true },
  },
  ({ page }) => ({ content: [{ type: "text", text: readFileSync(new URL(`${page}.md`, folder), "utf8") }] }),
);
export default server;
