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
  /** Throws if the call cannot work, so that nobody is asked to approve it. It changes nothing. */
  check?(args: z.output<z.ZodObject<Shape>>, call: Call): unknown;
  run(args: z.output<z.ZodObject<Shape>>, call: Call): Answer | Promise<Answer>;
}

/** Runs before each call of a server's tools, and before each check. It changes nothing, and may throw. */
export type Prepare = (args: Record<string, unknown>, call: Call) => Promise<void>;

type Check = (args: unknown, call: Call) => Promise<void>;

export type Tool = (server: McpServer, checking?: { prepare: Prepare; checks: Map<string, Check> }) => void;

const CHECK_METHOD = "countersign/check";

const checkRequest = z.object({
  method: z.literal(CHECK_METHOD),
  params: z.looseObject({ name: z.string(), arguments: z.unknown() }),
});

export function defineTool<Shape extends z.ZodRawShape>(tool: Definition<Shape>): Tool {
  const { name, description, annotations } = tool;
  // Strict, because a misspelt argument would otherwise be dropped and its default used.
  const inputSchema: z.ZodType = z.strictObject(tool.input);
  type Args = z.output<z.ZodObject<Shape>>;
  return (server, checking) => {
    checking?.checks.set(name, async (given, call) => {
      const parsed = inputSchema.safeParse(given);
      if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
      await checking.prepare(parsed.data as Record<string, unknown>, call);
      await tool.check?.(parsed.data as Args, call);
    });
    server.registerTool(name, { description, annotations, inputSchema }, async (args, extra) => {
      try {
        const call = readCall(extra["_meta"], extra.signal);
        await checking?.prepare(args as Record<string, unknown>, call);
        const { text, data } = await tool.run(args as Args, call);
        return { content: [{ type: "text", text }], structuredContent: data };
      } catch (error) {
        return failure(error);
      }
    });
  };
}

/** Returns the server factory that `BundledServer.open` must return. With `prepare`, it also checks calls ahead. */
export function serveTools(name: string, tools: Tool[], prepare?: Prepare): () => McpServer {
  return () => {
    const server = new McpServer({ name: `countersign-${name}`, version: "1.0.0" });
    const checks = new Map<string, Check>();
    for (const register of tools) register(server, prepare && { prepare, checks });
    if (prepare) serveChecks(server, checks);
    return server;
  };
}

function serveChecks({ server }: McpServer, checks: Map<string, Check>): void {
  server.registerCapabilities({ experimental: { [CHECK_METHOD]: {} } });
  server.setRequestHandler(checkRequest, async ({ params }, { signal }) => {
    try {
      await checks.get(params.name)?.(params.arguments, readCall(undefined, signal));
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
