import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { z } from "zod";

/** Durable records, shared by every process. Values are opaque text. */
export interface Storage {
  /** Returns 1, 2, 3, … and never the same number twice. */
  next(counter: string): Promise<number>;
  get(collection: string, id: string): Promise<string | undefined>;
  /** Stores `value` only if the record now holds `expected` (undefined: only if it is absent). */
  swap(collection: string, id: string, expected: string | undefined, value: string): Promise<boolean>;
  values(collection: string): AsyncIterable<string>;
  /** A note stands alone, and is gone `ttl` milliseconds after it was last kept. */
  keepNote(name: string, value: string, ttl: number): Promise<void>;
  note(name: string): Promise<string | undefined>;
}

/** What the program that runs a bundled server hands to it. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>;
  /** The folder that relative paths in the settings start from. */
  directory: string;
  /** Connects on first use, so a server that stores nothing needs no Redis. */
  storage(): Promise<Storage>;
  /** Set for a server that fronts a remote one. It adds the toolset's headers and credentials, for that origin only. */
  fetch?: typeof fetch;
}

/** The default export of each `servers/NAME/index.ts`. */
export interface BundledServer<Settings = unknown> {
  /** Validates the toolset's `settings`, which is `{}` when the config gives none. */
  settings: z.ZodType<Settings>;
  /** Sets up what clients share, such as caches, and returns a maker of one server for each client. */
  open(settings: Settings, host: Host): () => McpServer;
}
