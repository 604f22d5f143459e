import type { Transport } from "@modelcontextprotocol/client";
import type { JsonObject } from "../../core/json.ts";
import type { Turn } from "../../core/model.ts";
import type { CallContext } from "../../core/tools.ts";
import type { Listing } from "./listing.ts";

/** Read at each use, since a file can be rotated. `fresh` bypasses any cache. */
export type Secret = (fresh?: boolean) => Promise<string>;

export interface StdioSource {
  kind: "stdio";
  command: string;
  args: string[];
  env: Record<string, Secret>;
  cwd: string;
}

interface HttpSource {
  kind: "http";
  url: string;
}

/** A server that runs in this process. */
interface LocalSource {
  kind: "local";
  /** It is our own code, so it is told the thread and may pause a call. */
  bundled: boolean;
  create(fetch?: typeof globalThis.fetch): Promise<{ connect(transport: Transport): Promise<void> }>;
}

/** What a server said when it refused a request for want of a token, or of a scope. */
export type Challenge = { scope?: string; metadataUrl?: string };

export interface Credential {
  header: string;
  value(): Promise<string>;
  /** Tries to replace a value that the server has refused. */
  renew: (refused: string, challenge: Challenge) => Promise<unknown>;
}

/** How to reach a server that is elsewhere. */
export interface Remote {
  url: string;
  allowHttp: boolean;
  headers: Record<string, Secret>;
  /** `per_user`: each call uses the account of its requester. */
  credential?: Credential | "per_user";
}

export interface ToolsetSpec {
  name: string;
  source: StdioSource | HttpSource | LocalSource;
  remote?: Remote;
  /** A digest of what the toolset acts on. An approval does not outlive a change to it. */
  target: string;
  /** The same for one call, where that is known to act on only a part of it. */
  targetOf?: (args: JsonObject) => string | undefined;
  tools: string[];
  readOnly: string[];
  /** Patterns of URIs. */
  resources: string[];
  prompts: string[];
  elicitation: boolean;
  sampling: boolean;
  /** It may be down at start-up. */
  optional: boolean;
  /** How long a call may go without a result or progress, in milliseconds. */
  timeout: number;
}

/** Answers a server's request for a model's reply. */
export type Sampler = (
  request: { system: string; turns: Turn[]; maxTokens: number },
  context: Pick<CallContext, "agent" | "signal">,
) => Promise<{ model: string; text: string; cut: boolean }>;

/** A sign-in that its person has yet to confirm. `account` is its name, if the service gave one. */
export type Unconfirmed = { account?: string; until: number };

/** People's own accounts on one toolset. */
export interface Accounts {
  /** `id` is new for each sign-in. The token is renewed if it is about to expire, or is the one `refused`. */
  find(user: string, refused?: string): Promise<{ id: string; token: string } | undefined>;
  /** A private link that signs the requester in, and then wakes the call to confirm it. */
  invite(context: CallContext, challenge: Challenge): Promise<{ url: string; until: number }>;
  /** Connects the account that a person has signed in to, if the code is right. Returns the sign-in if it still waits. */
  confirm(user: string, code: string): Promise<Unconfirmed | undefined>;
  /** Ends a sign-in that was not confirmed. */
  discard(user: string): Promise<void>;
  /** What the server has listed for one person's account. */
  listing(user: string): Promise<Listing | undefined>;
  /** Does nothing unless `id` is still their sign-in. */
  keepListing(user: string, id: string, listing: Listing): Promise<void>;
  /** The union of the listings of all accounts, to check the config against. */
  offered(): Promise<Listing | undefined>;
  reviseOffered(change: (before: Listing | undefined) => Listing): Promise<void>;
}

/** What needs a store or a model, and so is handed to a toolset after it has connected. */
export interface Services {
  sample?: Sampler;
  accounts?: Accounts;
}

/** The part of a spec that decides which tools are offered, which needs no connection. */
export type Filters = Pick<
  ToolsetSpec,
  "name" | "target" | "targetOf" | "tools" | "prompts" | "resources"
> & {
  remote?: Pick<Remote, "credential">;
};

export function isPerUser({ remote }: Filters): boolean {
  return remote?.credential === "per_user";
}
