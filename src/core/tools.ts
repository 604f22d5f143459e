import { z } from "zod";
import { StoredFile, type FileContent } from "./files.ts";
import { digest } from "./ids.ts";
import { Json, JsonObject } from "./json.ts";
import { Justification } from "./justification.ts";
import type { Requester } from "./request.ts";

export interface Tool {
  /** `toolset.tool` */
  name: string;
  toolset: string;
  description: string;
  /** The server's own JSON Schema for the arguments. */
  schema: JsonObject;
  /** That of its structured result, if the server gives one. Only rules are checked against it. */
  resultSchema?: JsonObject;
  /** Set only by our config. A server's own read-only hint is not trusted. */
  readOnly: boolean;
  /** Changes when the tool's definition, or the server behind it, does. */
  version: string;
  /** The person whose own account it runs with. Nobody else may edit or repeat a call of it. */
  owner?: string;
  /** A version that changes only with what one call depends on, where that is known. */
  versionFor?: (args: JsonObject) => string | undefined;
}

export interface ToolsetStatus {
  name: string;
  tools: number;
  /** Why it is down, if it is. */
  problem?: string;
  /** Each person uses it with their own account. */
  personal?: boolean;
  /** The name of the sign-in tool. Set while the requester has not signed in, so the other tools are unknown. */
  signIn?: string;
}

/** How a call ended. `unknown`: a write was sent and no result came. `refused`: it was never sent. */
export const Outcome = z.object({
  status: z.enum(["done", "failed", "unknown", "refused"]),
  text: z.string(),
  data: Json.optional(),
  /** Set when `text` is only the start of a result that is stored whole. */
  whole: z.object({ key: z.string(), length: z.number() }).optional(),
  /** Images and other files that came with it. */
  files: z.array(StoredFile).optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** Something that a call needs from its requester: a form to fill in, or a page to visit. It is never an approval. */
export const Question = z.object({
  message: z.string(),
  schema: JsonObject.optional(),
  url: z.string().optional(),
  /** Nobody else may read it. One with a `url` always is. */
  private: z.boolean().optional(),
  /** Set if the rules ask, and no tool. The answer has the text under `justification`. */
  justification: z.array(Justification).optional(),
});
export type Question = z.infer<typeof Question>;

export const Answer = z.object({
  action: z.enum(["accept", "decline", "cancel"]),
  content: JsonObject.optional(),
});
export type Answer = z.infer<typeof Answer>;

/** A call that cannot end yet. It holds no worker, and is made again on an answer, on Stop, or at `until`. */
export const Pause = z.object({
  status: z.literal("paused"),
  /** Handed back as it is. It is stored in the thread, so it must hold no secret. */
  state: Json,
  until: z.number(),
  question: Question.optional(),
  /**
   * `unsent`: nothing has reached the server, so the call passes the whole gate again.
   * `poll`: going on only looks, and is safe to repeat. `continue`: going on may act, and so happens at most once.
   */
  next: z.enum(["unsent", "poll", "continue"]),
  /** Set if the gate paused the call, and not its tool. */
  purpose: z.literal("justification").optional(),
});
export type Pause = z.infer<typeof Pause>;

export type ToolReply = (Omit<Outcome, "whole" | "files"> & { attachments?: FileContent[] }) | Pause;

export interface CallContext {
  id: string;
  thread: string;
  requester: Requester;
  approvers: string[];
  signal: AbortSignal;
  agent: string;
  onProgress?: (note: string) => void;
  /** Asks the requester while the call stays open. Unlike a `Pause`, it does not outlive the process. */
  ask?: (question: Question) => Promise<Answer>;
  /** Set when a paused call goes on. With no `answer`, its time has come; Stop answers `cancel`. */
  resumed?: { state: Json; answer?: Answer };
}

/** The tools that the config lists. A planner sees this much; only the gate can call them. */
export interface Catalogue {
  /** Sorted by name, and the same array until one of these toolsets changes. */
  list(toolsets: readonly string[]): readonly Tool[];
  find(name: string): Tool | undefined;
  status(): ToolsetStatus[];
  /** These toolsets as one requester is offered them. Where people have their own accounts, each has their own tools. */
  seenBy(requester: Requester, toolsets: readonly string[]): Promise<Catalogue>;
}

export interface Toolbox extends Catalogue {
  /** Never throws, and never sends a write twice. */
  call(tool: Tool, args: JsonObject, context: CallContext): Promise<ToolReply>;
  /** Why a call cannot work, if its server can tell without making it. Never throws. */
  check(tool: Tool, args: JsonObject): Promise<string | undefined>;
}

/** The MCP method for that. A server offers it as an experimental capability of the same name. */
export const CHECK_METHOD = "countersign/check";

export const OWNER_ONLY =
  "This call runs with its requester's own account, so only they can edit it or run it again.";

/** The tool of a call, as its requester is offered it. */
export async function toolOf(
  catalogue: Catalogue,
  { tool, requester }: { tool: string; requester: Requester },
): Promise<Tool | undefined> {
  const [toolset = ""] = tool.split(".", 1);
  return (await catalogue.seenBy(requester, [toolset])).find(tool);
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

/** The arguments that a caller must give, since they are required and have no default. */
export function neededParameters(tool: Pick<Tool, "schema">): ReturnType<typeof parametersOf> {
  return parametersOf(tool).filter(({ required, schema }) => required && schema.default === undefined);
}

/** `files.move_file` becomes `files__move_file`. A name that some model or client would refuse is cut, and told apart by a hash. */
function portableName(name: string): string {
  const plain = name.replace(".", "__");
  if (/^[A-Za-z_][\w-]{0,63}$/.test(plain)) return plain;
  return `${plain.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest(name).slice(0, 8)}`;
}

/** A server can name one tool just as another is renamed, so a name that is taken gets another hash. */
export function byPortableName(list: readonly Tool[]): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of list) {
    let name = portableName(tool.name);
    for (let nth = 2; named.has(name); nth++) name = portableName(`${tool.name} ${nth}`);
    named.set(name, tool);
  }
  return named;
}
