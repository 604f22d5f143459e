import type { Prompt } from "@modelcontextprotocol/client";
import { LRUCache } from "lru-cache";
import { messageOf, Problem } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Logger } from "../../core/logger.ts";
import type { Requester } from "../../core/request.ts";
import type { CallContext, Catalogue, ToolReply, Tool, Toolbox, ToolsetStatus } from "../../core/tools.ts";
import { callAsRequester } from "./call-as-requester.ts";
import { callTool } from "./call.ts";
import { catalogueOf } from "./catalogue.ts";
import { checkCall } from "./check-call.ts";
import { within } from "./connect.ts";
import { SignInRequired } from "./managed-connection.ts";
import { failed } from "./result.ts";
import { CONNECT_TOOL } from "./built-in-tools.ts";
import type { Services, ToolsetSpec } from "./spec.ts";
import { Toolset, type PersonalSelection } from "./toolset.ts";

/** An optional toolset that is slower than this joins later. */
const OPTIONAL_WAIT_MS = 10_000;

/** Every configured MCP server, as one set of tools. */
export class McpToolbox implements Toolbox {
  readonly #all: Toolset[];
  readonly #toolsets: Map<string, Toolset>;
  readonly #logger: Logger;
  /** A cache by person and toolsets. An entry is valid while its selections are the same. */
  readonly #views = new LRUCache<string, { selections: PersonalSelection[]; view: Catalogue }>({ max: 1000 });
  /** The toolsets whose rules have not passed yet, with what is wrong once that is known. */
  readonly #unchecked = new Map<Toolset, string | undefined>();
  #catalogue = catalogueOf([], () => []);
  #checkRules: (catalogue: Catalogue) => void = () => {};

  constructor(specs: ToolsetSpec[], logger: Logger) {
    this.#logger = logger;
    this.#all = specs.map((spec) => new Toolset(spec, logger, (toolset) => this.#changed(toolset)));
    this.#toolsets = new Map(this.#all.map((toolset) => [toolset.spec.name, toolset]));
  }

  /**
   * Connects to all of them side by side. Throws if one that is not optional cannot be used. `checkRules` throws
   * for flawed rules: now that stops the start, and for a toolset that comes later it keeps that one out of use.
   */
  async open(checkRules: (catalogue: Catalogue) => void): Promise<void> {
    const problems = (await Promise.all(this.#all.map(firstProblem))).filter(Boolean);
    if (problems.length > 0) throw new Problem("toolset_down", problems.join("\n\n"));
    checkRules(this.#showing(this.#all.filter(({ listed }) => listed)));
    this.#checkRules = checkRules;
    for (const toolset of this.#all) if (!toolset.listed) this.#unchecked.set(toolset, undefined);
    this.#rebuild();
  }

  async provide(toolset: string, services: Services): Promise<void> {
    await this.#toolsets.get(toolset)?.provide(services);
  }

  list(toolsets: readonly string[]): readonly Tool[] {
    return this.#catalogue.list(toolsets);
  }

  find(name: string): Tool | undefined {
    return this.#catalogue.find(name);
  }

  async seenBy(requester: Requester, toolsets: readonly string[]): Promise<Catalogue> {
    const personal = toolsets
      .flatMap((name) => this.#toolsets.get(name) ?? [])
      .filter(({ isPerUser }) => isPerUser);
    if (personal.length === 0) return this;
    const user = personOf(requester);
    const selections = await Promise.all(personal.map((toolset) => toolset.selectionFor(user)));
    const key = `${user} ${toolsets.join()}`;
    const known = this.#views.get(key);
    if (known?.selections.every((selection, nth) => selection === selections[nth])) return known.view;
    const view = this.#viewWith(new Map(personal.map((toolset, nth) => [toolset, selections[nth]])));
    this.#views.set(key, { selections, view });
    return view;
  }

  async prompts(name: string, requester: Requester): Promise<Prompt[]> {
    const toolset = this.#toolsets.get(name);
    const selection = toolset?.isPerUser
      ? await toolset.selectionFor(personOf(requester))
      : toolset?.selection;
    return selection?.prompts ?? [];
  }

  status(): ToolsetStatus[] {
    return this.#all.map((toolset) => this.#statusOf(toolset));
  }

  async call(tool: Tool, args: JsonObject, context: CallContext): Promise<ToolReply> {
    const toolset = this.#toolsets.get(tool.toolset);
    if (!toolset) return failed(`There is no toolset \`${tool.toolset}\`.`);
    const call = { toolset, tool, args, context };
    return toolset.isPerUser ? callAsRequester(call) : callTool(call, toolset.connection);
  }

  async check(tool: Tool, args: JsonObject): Promise<string | undefined> {
    const toolset = this.#toolsets.get(tool.toolset);
    return toolset && !toolset.isPerUser ? checkCall(toolset, tool, args) : undefined;
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((toolset) => toolset.close()));
  }

  #changed(toolset: Toolset): void {
    if (this.#unchecked.has(toolset)) {
      try {
        this.#checkRules(this.#showing([toolset]));
        this.#unchecked.delete(toolset);
      } catch (error) {
        const cause = `Its rules do not fit its tools. Fix the config and restart. ${messageOf(error)}`;
        this.#unchecked.set(toolset, cause);
        this.#logger.error({ toolset: toolset.spec.name, cause }, "a toolset is kept out of use");
      }
    }
    this.#rebuild();
  }

  /** A catalogue for checking rules, in which all the other toolsets are down. */
  #showing(shown: Toolset[]): Catalogue {
    const tools = shown.flatMap((toolset) =>
      toolset.selection.tools.filter((tool) => !connects(toolset, tool)),
    );
    return catalogueOf(tools, () =>
      this.#all.map((toolset) => ({
        name: toolset.spec.name,
        tools: toolset.selection.tools.length,
        problem: shown.includes(toolset) ? undefined : "It is not checked now.",
      })),
    );
  }

  /** A catalogue in which each `per_user` toolset has the tools of one person's account. */
  #viewWith(selections: Map<Toolset, PersonalSelection | undefined>): Catalogue {
    const shown = this.#all.filter((toolset) => selections.has(toolset) || !toolset.isPerUser);
    return catalogueOf(
      shown.flatMap((toolset) => this.#usable(toolset, selections.get(toolset))),
      () => shown.map((toolset) => this.#statusOf(toolset, selections.get(toolset))),
      (requester, toolsets) => this.seenBy(requester, toolsets),
    );
  }

  #statusOf(toolset: Toolset, selection?: PersonalSelection): ToolsetStatus {
    const { name } = toolset.spec;
    return {
      name,
      tools: this.#usable(toolset, selection).length,
      problem: this.#unchecked.get(toolset) ?? toolset.connection.problem,
      personal: toolset.isPerUser || undefined,
      signIn: toolset.personal && !(selection ?? toolset).listed ? `${name}.${CONNECT_TOOL}` : undefined,
    };
  }

  #usable(toolset: Toolset, { tools } = toolset.selection): Tool[] {
    return this.#unchecked.has(toolset) ? tools.filter((tool) => connects(toolset, tool)) : tools;
  }

  #rebuild(): void {
    const tools = this.#all.flatMap((toolset) => this.#usable(toolset));
    this.#catalogue = catalogueOf(tools, () => this.status());
    this.#views.clear();
  }
}

/** A client, alert or schedule has no account, whoever its `owner` is. */
function personOf({ kind, id }: Requester): string | undefined {
  return kind === "person" ? id : undefined;
}

function connects(toolset: Toolset, tool: Tool): boolean {
  return tool.name === `${tool.toolset}.${CONNECT_TOOL}` && toolset.entryOf(tool)?.run !== undefined;
}

async function firstProblem({ connection, spec }: Toolset): Promise<string | undefined> {
  try {
    await (spec.optional ? within(OPTIONAL_WAIT_MS, connection.get()) : connection.get());
  } catch (error) {
    if (error instanceof SignInRequired) return undefined;
    if (!spec.optional) return `The toolset "${spec.name}" cannot be used. ${messageOf(error)}`;
    // A connection that has failed has its problem already.
    connection.problem ??= "It is still connecting.";
  }
  return undefined;
}
