import { z } from "zod";
import { type Call, readCall } from "./call.ts";
import { messageOf, OutcomeUnknown } from "./tool-error.ts";
import { McpServer, type CallToolResult, type ToolAnnotations } from "./sdk.ts";

/** One result in two forms: compact text for a model, and data for runbooks and tables. */
export interface Answer {
  text: string;
  data: Record<string, unknown>;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  description: string;
  annotations: ToolAnnotations;
  input: Shape;
  /** Throws if the call cannot work, so that nobody is asked to approve it. It changes nothing. */
  check?(args: z.output<z.ZodObject<Shape>>, call: Call): unknown;
  run(args: z.output<z.ZodObject<Shape>>, call: Call): Answer | Promise<Answer>;
}

/** Runs before each call of a server's tools, and before each check. It changes nothing, and may throw. */
export type Prepare = (args: Record<string, unknown>, call: Call) => Promise<void>;

const CHECK_METHOD = "countersign/check";

const checkRequest = z.object({
  method: z.literal(CHECK_METHOD),
  params: z.looseObject({ name: z.string(), arguments: z.unknown() }),
});

/** Gives `check` and `run` the types of the tool's input. */
export const defineTool = <Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool => tool;

/** Returns the server factory that `BundledServer.open` must return. With `prepare`, it also checks calls ahead. */
export function serveTools(
  name: string,
  definitions: Tool[],
  {
    prepare,
    instructions,
    version = "1.0.0",
  }: { prepare?: Prepare; instructions?: string; version?: string } = {},
): () => McpServer {
  // Strict, because a misspelt argument would otherwise be dropped and its default used.
  const tools = definitions.map((tool) => ({ ...tool, inputSchema: z.strictObject(tool.input) }));
  return () => {
    const server = new McpServer({ name: `countersign-${name}`, version }, { instructions });
    for (const tool of tools) {
      const { description, annotations, inputSchema } = tool;
      server.registerTool(tool.name, { description, annotations, inputSchema }, async (args, extra) => {
        try {
          const call = readCall(extra["_meta"], extra.signal);
          await prepare?.(args, call);
          const { text, data } = await tool.run(args, call);
          return { content: [{ type: "text", text }], structuredContent: data };
        } catch (error) {
          return failure(error);
        }
      });
    }
    if (prepare) serveChecks(server, tools, prepare);
    return server;
  };
}

function serveChecks(
  { server }: McpServer,
  tools: (Tool & { inputSchema: z.ZodObject })[],
  prepare: Prepare,
): void {
  server.registerCapabilities({ experimental: { [CHECK_METHOD]: {} } });
  server.setRequestHandler(checkRequest, async ({ params }, { signal }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) return {};
    try {
      const { data: args, error } = tool.inputSchema.safeParse(params.arguments);
      if (error) return { problem: z.prettifyError(error) };
      const call = readCall(undefined, signal);
      await prepare(args, call);
      await tool.check?.(args, call);
      return {};
    } catch (error) {
      return { problem: messageOf(error) };
    }
  });
}

export function failure(error: unknown): CallToolResult {
  return {
    isError: true,
    content: [{ type: "text", text: messageOf(error) }],
    ...(error instanceof OutcomeUnknown && { _meta: { "countersign/outcome": "unknown" } }),
  };
}
