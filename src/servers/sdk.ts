/* oxlint-disable no-restricted-imports */
/** The parts of `@modelcontextprotocol/sdk` that the bundled servers use. A move to another major version starts here. */

export { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type ContentBlock,
  type ToolAnnotations,
} from "@modelcontextprotocol/sdk/types.js";
