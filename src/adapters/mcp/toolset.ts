import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import { Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { Authenticator } from "./auth/authenticator.ts";
import { ManagedConnection } from "./managed-connection.ts";
import type { Listing } from "./listing.ts";
import { selectTools, type Entry, type Selection } from "./selection.ts";
import { PersonalConnections } from "./personal-connections.ts";
import { isPerUser, type Services, type ToolsetSpec } from "./spec.ts";

const NOTHING: Listing = { tools: [], prompts: [] };

/** One person's tools. `listed`: there is more than the tool that signs them in. */
export type PersonalSelection = Selection & { listed: boolean };

type Cached = { selection: PersonalSelection; listing: Listing; reads?: Set<string> };

/** One server: its connections, and what the config lets through of all that it offers. */
export class Toolset {
  readonly spec: ToolsetSpec;
  readonly isPerUser: boolean;
  readonly services: Services = {};
  /** With `per_user` it has no credentials, and only lists. */
  readonly connection: ManagedConnection;
  personal: PersonalConnections | undefined;
  /** Kept while the server is down, so that a call is told why it cannot run. With `per_user`, the union of all accounts' tools. */
  selection: Selection = { entries: new Map(), tools: [], prompts: [] };

  readonly #common: { spec: ToolsetSpec; services: Services; logger: Logger };
  readonly #onChange: (toolset: Toolset) => void;
  /** Fixed by the first listing: a tool that appears later is a write, whatever its name. */
  #reads: Set<string> | undefined;
  /** With `per_user`, what the server lists with no account. */
  #anonymous: Listing | undefined;
  /** A cache by person. An entry is valid while its listing and reads are the same. */
  readonly #selections = new LRUCache<string, Cached>({ max: 1000 });

  constructor(spec: ToolsetSpec, logger: Logger, onChange: (toolset: Toolset) => void) {
    this.spec = spec;
    this.#common = { spec, services: this.services, logger };
    this.#onChange = onChange;
    this.isPerUser = isPerUser(spec);
    const { remote } = spec;
    this.connection = new ManagedConnection({
      ...this.#common,
      authenticator:
        remote && new Authenticator(remote, remote.credential === "per_user" ? undefined : remote.credential),
      onListing: (listing) => {
        if (this.isPerUser) this.#anonymous = listing;
        return this.personal ? this.personal.merge(listing) : this.#applyListing(listing);
      },
    });
    if (this.isPerUser) this.selection = selectTools(spec, NOTHING);
  }

  /** Whether its tools are known. Some servers show them only to someone who has signed in. */
  get listed(): boolean {
    return this.#reads !== undefined;
  }

  async provide(services: Services): Promise<void> {
    Object.assign(this.services, services);
    const [{ accounts }, { remote }] = [services, this.spec];
    if (!accounts || !remote) return;
    const first = this.listed ? this.#listing() : undefined;
    // What people were offered before this start is part of the first listing.
    this.#reads = undefined;
    this.personal = new PersonalConnections({
      ...this.#common,
      accounts,
      remote,
      onMerged: (listing) => this.#applyListing(listing),
      onPersonal: (user, listing) => void this.#selectionFrom(user, listing),
    });
    await (first ? this.personal.merge(first) : this.personal.reload());
  }

  /** With `per_user`: the tools of a person's own account. Until they have one, those that the server lists with no account. */
  async selectionFor(user: string | undefined): Promise<PersonalSelection> {
    const own = user ? await this.personal?.listingOf(user) : undefined;
    if (own && !this.listed) await this.personal?.reload();
    return this.#selectionFrom(user, own ?? this.#anonymous);
  }

  /** Undefined if the tool is no longer as it was when the gate judged the call. */
  entryOf({ name, version, owner }: Tool): Entry | undefined {
    const entry = (owner ? this.#selections.get(owner) : this)?.selection.entries.get(name);
    return entry?.tool.version === version ? entry : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.connection.close(), this.personal?.close()]);
  }

  #selectionFrom(user: string | undefined, listing: Listing = NOTHING): PersonalSelection {
    const reads = this.#reads;
    const known = this.#selections.get(user ?? "");
    if (known && known.reads === reads && isDeepStrictEqual(known.listing, listing)) return known.selection;
    const listed = listing.tools.length + listing.prompts.length > 0;
    const selection = { ...selectTools(this.spec, listing, reads, user), listed };
    this.#selections.set(user ?? "", { selection, listing, reads });
    return selection;
  }

  #listing(): Listing {
    const { entries, prompts } = this.selection;
    return {
      tools: [...entries.values()].flatMap(({ definition, run }) => (run ? [] : [definition])),
      prompts,
    };
  }

  #applyListing(listing: Listing): void {
    const first = !this.listed;
    const names = listing.tools.map(({ name }) => name);
    // One person may be offered fewer tools than the next, so a name that is missing need not be a mistake in the config.
    if (first && this.isPerUser && names.length + listing.prompts.length === 0) return;
    if (first && !this.isPerUser) checkLists(this.spec, listing);
    this.#reads ??= new Set(names.filter(nameMatcher(this.spec.readOnly)));
    const before = this.selection;
    this.selection = selectTools(this.spec, listing, this.#reads);
    if (first || !isDeepStrictEqual(versionsIn(before), versionsIn(this.selection))) this.#onChange(this);
    // Caches know a tool by its object.
    else this.selection.tools = before.tools;
  }
}

function versionsIn({ tools }: Selection): string[] {
  return tools.map(({ version }) => version).sort();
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
