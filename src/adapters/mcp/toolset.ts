import { isDeepStrictEqual } from "node:util";
import type { Prompt } from "@modelcontextprotocol/client";
import { LRUCache } from "lru-cache";
import { Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { Access } from "./auth/access.ts";
import { Link } from "./link.ts";
import type { Listing } from "./listing.ts";
import { offerOf, toolsIn, type Entry, type Offer } from "./offer.ts";
import { PersonalLinks } from "./personal-links.ts";
import type { Services, ToolsetSpec } from "./spec.ts";

export type { Entry };

const NOTHING: Listing = { tools: [], prompts: [] };

/** One person's offer. `listed`: it holds more than the tool that signs them in. */
export type PersonalOffer = Offer & { listed: boolean };

/** One server: its connections, and what the config lets through of all that it offers. */
export class Toolset {
  readonly spec: ToolsetSpec;
  readonly services: Services = {};
  /** With `per_user` it has no credentials, and only lists. */
  readonly link: Link;
  personal: PersonalLinks | undefined;
  /** Kept while the server is down, so that a call is told why it cannot run. With `per_user`, all that anyone is offered. */
  tools: Tool[] = [];
  prompts: Prompt[] = [];

  readonly #logger: Logger;
  readonly #onChange: (toolset: Toolset) => void;
  #entries = new Map<string, Entry>();
  /** Fixed by the first listing: a tool that appears later is a write, whatever its name. */
  #reads: Set<string> | undefined;
  /** With `per_user`, what the server lists with no account. */
  #anonymous: Listing | undefined;
  /** By person, each with what it was made from. */
  readonly #offers = new LRUCache<string, { offer: PersonalOffer; listing: Listing; reads?: Set<string> }>({
    max: 1000,
  });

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
      onListing: (listing) => {
        if (perUser) this.#anonymous = listing;
        return this.personal ? this.personal.merge(listing) : this.#take(listing);
      },
    });
    if (perUser) this.#offer(NOTHING);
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
    this.personal = new PersonalLinks(services.accounts, spec.remote, options, {
      onMerged: (listing) => this.#take(listing),
      onOwn: (user, listing) => void this.#offerFrom(user, listing),
    });
    await (first ? this.personal.merge(first) : this.personal.catchUp());
  }

  /** With `per_user`: what a person's own account is offered, or until they have one, what anybody is. */
  async offerTo(user: string | undefined): Promise<PersonalOffer> {
    const own = user && (await this.personal?.listingOf(user));
    if (own && !this.listed) await this.personal?.catchUp();
    return this.#offerFrom(user, own ?? this.#anonymous);
  }

  /** Nothing, if the tool is no longer as it was when the gate judged the call. */
  entryOf({ name, version, owner }: Tool): Entry | undefined {
    const entry = (owner ? this.#offers.get(owner)?.offer.entries : this.#entries)?.get(name);
    return entry?.tool.version === version ? entry : undefined;
  }

  async close(): Promise<void> {
    await Promise.all([this.link.close(), this.personal?.close()]);
  }

  #offerFrom(user: string | undefined, listing: Listing = NOTHING): PersonalOffer {
    const reads = this.#reads;
    const known = this.#offers.get(user ?? "");
    if (known && known.reads === reads && isDeepStrictEqual(known.listing, listing)) return known.offer;
    const listed = listing.tools.length + listing.prompts.length > 0;
    const offer = { ...offerOf(this.spec, listing, reads, user), listed };
    this.#offers.set(user ?? "", { offer, listing, reads });
    return offer;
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
    const offer = offerOf(this.spec, listing, this.#reads);
    this.prompts = offer.prompts;
    this.#entries = offer.entries;
    const tools = toolsIn(offer);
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
