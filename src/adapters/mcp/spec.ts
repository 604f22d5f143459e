import type { Transport } from "@modelcontextprotocol/client";

export interface StdioSource {
  kind: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface HttpSource {
  kind: "http";
  url: string;
  headers: Record<string, string>;
}

/** A server that runs in this process. */
export interface LocalSource {
  kind: "local";
  create(): Promise<{ connect(transport: Transport): Promise<void> }>;
}

export interface ToolsetSpec {
  name: string;
  source: StdioSource | HttpSource | LocalSource;
  /** A digest of what the toolset acts on. An approval does not outlive a change to it. */
  target: string;
  tools: string[];
  readOnly: string[];
  /** It may be down at start-up. */
  optional: boolean;
  /** How long a call may go without a result or progress, in milliseconds. */
  timeout: number;
}
