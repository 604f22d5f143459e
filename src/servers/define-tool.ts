import { z } from "zod";
import { type Call, readCall } from "./call.ts";
import { messageOf, OutcomeUnknown } from "./tool-error.ts";
import { McpServer, type CallToolResult, type ToolAnnotations } from "./sdk.ts";

/** One result in two forms: compact text for a model, and data for runbooks and tables. */
export interface Answer {
  text: string;
  data: Record<string, unknown>;
}

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Shape;
  run(args: z.output<z.ZodObject<Shape>>, call: Call): Answer | Promise<Answer>;
}

export type Tool = (server: McpServer) => void;

export function defineTool<Shape extends z.ZodRawShape>(tool: Definition<Shape>): Tool {
  const { name, description, annotations } = tool;
  // Strict, because a misspelt argument would otherwise be dropped and its default used.
  const inputSchema: z.ZodType = z.strictObject(tool.input);
  return (server) => {
    server.registerTool(name, { description, annotations, inputSchema }, async (args, extra) => {
      try {
        const call = readCall(extra["_meta"], extra.signal);
        const { text, data } = await tool.run(args as z.output<z.ZodObject<Shape>>, call);
        return { content: [{ type: "text", text }], structuredContent: data };
      } catch (error) {
        return failure(error);
      }
    });
  };
}

/** Returns the server factory that `BundledServer.open` must return. */
export function serveTools(name: string, tools: Tool[]): () => McpServer {
  return () => {
    const server = new McpServer({ name: `countersign-${name}`, version: "1.0.0" });
    for (const register of tools) register(server);
    return server;
  };
}

export function failure(error: unknown): CallToolResult {
  return {
    isError: true,
    content: [{ type: "text", text: messageOf(error) }],
    ...(error instanceof OutcomeUnknown && { _meta: { "countersign/outcome": "unknown" } }),
  };
}
