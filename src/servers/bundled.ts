import type { z } from "zod";
import type { Store } from "../storage/index.ts";
import type { McpServer } from "./sdk.ts";

/** What the program that runs a bundled server hands to it. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>;
  /** The folder that relative paths in the settings start from. */
  directory: string;
  /** Connects on first use, so a server that stores nothing needs no Redis. */
  storage(): Promise<Store>;
  /** Set for a server that fronts a remote one. It adds the toolset's headers and credentials, for that origin only. */
  fetch?: typeof fetch;
}

/** The default export of each `servers/NAME/index.ts`. */
export interface BundledServer<Settings = unknown> {
  /** Validates the toolset's `settings`, which is `{}` when the config gives none. */
  settings: z.ZodType<Settings>;
  /** Sets up what clients share, such as caches, and returns a factory that makes one server for each client. */
  open(settings: Settings, host: Host): () => McpServer;
}
