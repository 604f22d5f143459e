// An MCP server over stdio that lists as many tools as its argument says.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: `change_${index}_record`,
  description: `Changes a record of kind ${index}.`,
  inputSchema: {
    type: "object",
    properties: {
      key: { type: "string" },
      amount: { type: "number" },
      [`field_${index}`]: { type: "string" },
    },
    required: ["key"],
  },
}));
const server = new Server({ name: "many", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
await server.connect(new StdioServerTransport());
