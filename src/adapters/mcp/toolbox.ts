import { messageOf, Problem } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Logger } from "../../core/logger.ts";
import type { CallContext, ToolReply, Tool, Toolbox, ToolsetStatus } from "../../core/tools.ts";
import { callTool } from "./call.ts";
import type { ToolsetSpec } from "./spec.ts";
import { Toolset } from "./toolset.ts";

/** Every configured MCP server, as one set of tools. */
export class McpToolbox implements Toolbox {
  readonly #toolsets: Map<string, Toolset>;
  readonly #lists = new Map<string, Tool[]>();
  #byName = new Map<string, Tool>();

  constructor(specs: ToolsetSpec[], logger: Logger) {
    this.#toolsets = new Map(
      specs.map((spec) => [spec.name, new Toolset(spec, logger, () => this.#reindex())]),
    );
  }

  /** Connects to all of them side by side. Throws if one that is not optional cannot be used. */
  async open(): Promise<void> {
    const problems = await Promise.all(
      [...this.#toolsets.values()].map(async (toolset) => {
        const { name, optional } = toolset.spec;
        const problem = await toolset.connection().then(() => undefined, messageOf);
        return problem === undefined || optional ? [] : [`The toolset "${name}" cannot be used. ${problem}`];
      }),
    );
    if (problems.flat().length > 0) throw new Problem("toolset_down", problems.flat().join("\n\n"));
  }

  list(toolsets: readonly string[]): readonly Tool[] {
    const key = toolsets.join();
    const tools =
      this.#lists.get(key) ?? [...this.#byName.values()].filter((tool) => toolsets.includes(tool.toolset));
    this.#lists.set(key, tools);
    return tools;
  }

  find(name: string): Tool | undefined {
    return this.#byName.get(name);
  }

  status(): ToolsetStatus[] {
    return [...this.#toolsets].map(([name, { tools, problem }]) => ({ name, tools: tools.length, problem }));
  }

  async call(tool: Tool, args: JsonObject, context: CallContext): Promise<ToolReply> {
    const toolset = this.#toolsets.get(tool.toolset);
    return toolset
      ? callTool(toolset, tool, args, context)
      : { status: "failed", text: `There is no toolset \`${tool.toolset}\`.` };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#toolsets.values()].map((toolset) => toolset.close()));
  }

  #reindex(): void {
    const tools = [...this.#toolsets.values()].flatMap((toolset) => toolset.tools);
    this.#byName = new Map(tools.sort((a, b) => (a.name < b.name ? -1 : 1)).map((tool) => [tool.name, tool]));
    this.#lists.clear();
  }
}
