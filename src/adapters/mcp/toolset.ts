import type { Prompt, Tool as Definition } from "@modelcontextprotocol/client";
import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Logger } from "../../core/logger.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { Access } from "./auth/access.ts";
import { Link } from "./link.ts";
import type { Listing } from "./listing.ts";
import { ownTools, type OwnTool } from "./own-tools.ts";
import { PersonalLinks } from "./personal-links.ts";
import type { Services, ToolsetSpec } from "./spec.ts";

export interface Entry {
  tool: Tool;
  definition: Definition;
  run?: OwnTool["run"];
}

/** One server: its connections, and what the config lets through of all that it offers. */
export class Toolset {
  readonly spec: ToolsetSpec;
  readonly services: Services = {};
  /** With `per_user` it has no credentials, and only lists. */
  readonly link: Link;
  personal: PersonalLinks | undefined;
  /** Kept while the server is down, so that a call is told why it cannot run. */
  tools: Tool[] = [];
  prompts: Prompt[] = [];

  readonly #logger: Logger;
  readonly #onChange: (toolset: Toolset) => void;
  #entries = new Map<string, Entry>();
  /** Fixed by the first listing: a tool that appears later is a write, whatever its name. */
  #reads: Set<string> | undefined;

  constructor(spec: ToolsetSpec, logger: Logger, onChange: (toolset: Toolset) => void) {
    this.spec = spec;
    this.#logger = logger;
    this.#onChange = onChange;
    const { remote } = spec;
    const perUser = remote?.credential === "per_user";
    this.link = new Link({
      spec,
      logger,
      services: this.services,
      access: remote && new Access(remote, remote.credential === "per_user" ? undefined : remote.credential),
      onListing: (listing) => (this.personal ? this.personal.share(listing) : this.#take(listing)),
    });
    if (perUser) this.#offer({ tools: [], prompts: [] });
  }

  /** Whether its tools are known. Some servers show them only to someone who has signed in. */
  get listed(): boolean {
    return this.#reads !== undefined;
  }

  async provide(services: Services): Promise<void> {
    Object.assign(this.services, services);
    const { spec } = this;
    if (!services.accounts || !spec.remote) return;
    const options = { spec, logger: this.#logger, services: this.services };
    const first = this.listed ? this.#listing() : undefined;
    // What people were offered before this start is part of the first listing.
    this.#reads = undefined;
    this.personal = new PersonalLinks(services.accounts, spec.remote, options, (listing) =>
      this.#take(listing),
    );
    await (first ? this.personal.share(first) : this.personal.catchUp());
  }

  /** Nothing, if the tool is no longer as it was when the gate judged the call. */
  entryOf({ name, version }: Tool): Entry | undefined {
    const entry = this.#entries.get(name);
    return entry?.tool.version === version ? entry : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.link.close(), this.personal?.close()]);
  }

  #listing(): Listing {
    const tools = [...this.#entries.values()].flatMap(({ definition, run }) => (run ? [] : [definition]));
    return { tools, prompts: this.prompts };
  }

  #take(listing: Listing): void {
    const first = !this.listed;
    const names = listing.tools.map(({ name }) => name);
    // One person may be offered fewer tools than the next, so their lists prove no typing mistake.
    const perUser = this.spec.remote?.credential === "per_user";
    if (first && perUser && names.length + listing.prompts.length === 0) return;
    if (first && !perUser) checkLists(this.spec, listing);
    this.#reads ??= new Set(names.filter(nameMatcher(this.spec.readOnly)));
    if (this.#offer(listing) || first) this.#onChange(this);
  }

  /** Returns whether anything has changed. */
  #offer(listing: Listing): boolean {
    const { name: toolset, target, tools: patterns, prompts } = this.spec;
    this.prompts = only(prompts, listing.prompts);
    const offered: Omit<Entry, "tool">[] = [
      ...only(patterns, listing.tools).map((definition) => ({ definition })),
      // Last, so that a server's tool of the same name cannot take the place of one that filters.
      ...ownTools(this.spec, this.prompts),
    ];
    const entries = offered.map(({ definition, run }): [string, Entry] => {
      const { name, description = "", inputSchema } = definition;
      const tool: Tool = {
        name: `${toolset}.${name}`,
        toolset,
        description,
        schema: inputSchema as JsonObject,
        readOnly: run !== undefined || this.#reads?.has(name) === true,
        version: digest([target, name, description, inputSchema]).slice(0, 24),
      };
      return [tool.name, { tool, definition, run }];
    });
    this.#entries = new Map(entries);
    const tools = [...this.#entries.values()].map(({ tool }) => tool);
    const versions = (of: Tool[]): string =>
      of
        .map(({ version }) => version)
        .sort()
        .join();
    if (versions(tools) === versions(this.tools)) return false;
    this.tools = tools;
    return true;
  }
}

function only<T extends { name: string }>(patterns: string[], items: T[]): T[] {
  const matches = nameMatcher(patterns);
  return items.filter(({ name }) => matches(name));
}

/** Checks the config's lists against what the server offers. */
function checkLists(spec: ToolsetSpec, { tools, prompts }: Listing): void {
  const lists = [
    ["tools", spec.tools, "tool", tools],
    ["read_only", spec.readOnly, "tool", tools],
    ["prompts", spec.prompts, "prompt", prompts],
  ] as const;
  for (const [key, patterns, kind, offered] of lists) {
    const names = offered.map(({ name }) => name);
    const missing = patterns.find((pattern) => pattern !== "*" && !names.some(nameMatcher([pattern])));
    if (missing === undefined) continue;
    const hint = didYouMean(missing, names) || ` It has: ${names.join(", ") || `no ${kind}s`}.`;
    throw new Problem("missing_tool", `It has no ${kind} "${missing}", which is listed under ${key}.${hint}`);
  }
}
