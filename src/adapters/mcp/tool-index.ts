import type { Tool } from "../../core/tools.ts";

/** A fixed set of tools, by name and by toolset. */
export class ToolIndex {
  readonly #byName: Map<string, Tool>;
  readonly #lists = new Map<string, Tool[]>();

  constructor(tools: Tool[]) {
    const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    this.#byName = new Map(sorted.map((tool) => [tool.name, tool]));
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
}
