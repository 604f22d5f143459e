import type { Json, JsonObject } from "./json.ts";
import type { Requester } from "./request.ts";

export interface Tool {
  /** `toolset.tool` */
  name: string;
  toolset: string;
  description: string;
  /** The server's own JSON Schema for the arguments. */
  schema: JsonObject;
  /** From our config alone. What a server says of its tools waives nothing. */
  readOnly: boolean;
  /** Changes when the tool's definition, or the server behind it, does. */
  version: string;
}

export interface ToolsetStatus {
  name: string;
  tools: number;
  /** Why it is down, if it is. */
  problem?: string;
}

/** How a call ended. `unknown`: a write was sent and no result came. `refused`: it was never sent. */
export interface Outcome {
  status: "done" | "failed" | "unknown" | "refused";
  text: string;
  data?: Json;
  /** Set when `text` is only the start of a result that is stored whole. */
  whole?: { key: string; length: number };
}

export interface CallContext {
  id: string;
  thread: string;
  requester: Requester;
  approvers: string[];
  signal: AbortSignal;
  onProgress?: (note: string) => void;
}

/** The tools that the config lists. A planner sees this much; only the gate can call them. */
export interface Catalogue {
  /** Sorted by name, and the same array until one of these toolsets changes. */
  list(toolsets: readonly string[]): readonly Tool[];
  find(name: string): Tool | undefined;
  status(): ToolsetStatus[];
}

export interface Toolbox extends Catalogue {
  /** Never throws, and never sends a write twice. */
  call(tool: Tool, args: JsonObject, context: CallContext): Promise<Outcome>;
}

/** The named arguments of a tool, each with its schema. */
export function parametersOf(
  tool: Pick<Tool, "schema">,
): { name: string; schema: JsonObject; required: boolean }[] {
  const { properties = {}, required = [] } = tool.schema as { properties?: JsonObject; required?: string[] };
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    schema: typeof schema === "object" ? (schema as JsonObject) : {},
    required: required.includes(name),
  }));
}
