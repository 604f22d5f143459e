/* oxlint-disable no-restricted-imports */
/** What servers use of `@modelcontextprotocol/sdk`. Only this file and `doors/gateway/sdk.ts` import it. */

export { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type ContentBlock,
  type ToolAnnotations,
} from "@modelcontextprotocol/sdk/types.js";
