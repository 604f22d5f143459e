import type { Tool as Definition } from "@modelcontextprotocol/client";
import { messageOf, Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Logger } from "../../core/logger.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { connect, withWhatItSaid, type Connection } from "./connect.ts";
import type { ToolsetSpec } from "./spec.ts";

const LONGEST_BACKOFF_MS = 30_000;

/** One server: a warm connection that heals itself, and the tools that the config lets through. */
export class Toolset {
  readonly spec: ToolsetSpec;
  /** Kept while the server is down, so that a call is told why it cannot run. */
  tools: Tool[] = [];
  problem: string | undefined;

  readonly #logger: Logger;
  readonly #onChange: () => void;
  readonly #closing = new AbortController();
  #definitions = new Map<string, Definition>();
  /** Fixed by the first listing: a tool that appears later is a write, whatever its name. */
  #reads: Set<string> | undefined;
  #connection: Promise<Connection> | undefined;
  #failures = 0;
  #retry: NodeJS.Timeout | undefined;

  constructor(spec: ToolsetSpec, logger: Logger, onChange: () => void) {
    this.spec = spec;
    this.#logger = logger;
    this.#onChange = onChange;
  }

  /** The present connection, or a new one. */
  connection(): Promise<Connection> {
    clearTimeout(this.#retry);
    const opening: Promise<Connection> = (this.#connection ??= this.#open().then(
      (connection) => {
        connection.client.onclose = () =>
          this.drop(opening, `The connection closed. ${connection.said()}`.trim());
        return connection;
      },
      (error: unknown) => {
        this.drop(opening, messageOf(error));
        throw error;
      },
    ));
    return opening;
  }

  /** Gives up on a connection, and starts to make another. Calls that are under way on it may still finish. */
  drop(connection: Promise<Connection>, why: string): void {
    if (this.#connection !== connection || this.#closing.signal.aborted) return;
    this.#connection = undefined;
    if (!this.problem) this.#logger.warn({ toolset: this.spec.name, cause: why }, "a toolset is down");
    this.problem = why;
    setTimeout(() => void close(connection), this.spec.timeout).unref();
    const backoff = Math.min(100 * 2 ** this.#failures++, LONGEST_BACKOFF_MS);
    this.#retry = setTimeout(() => void this.connection().catch(() => {}), backoff).unref();
  }

  definitionOf(tool: Tool): Definition | undefined {
    return this.tools.some(({ name, version }) => name === tool.name && version === tool.version)
      ? this.#definitions.get(tool.name.slice(this.spec.name.length + 1))
      : undefined;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#retry);
    await close(this.#connection);
  }

  async #open(): Promise<Connection> {
    const connection = await connect(this.spec, this.#closing.signal);
    const { client } = connection;
    try {
      client.setNotificationHandler("notifications/tools/list_changed", () => this.#list(connection));
      await this.#list(connection);
    } catch (error) {
      await client.close();
      throw withWhatItSaid(error, connection.said());
    }
    if (this.problem) this.#logger.info({ toolset: this.spec.name }, "a toolset is back");
    this.problem = undefined;
    // A server that dies as soon as it has started must not be restarted at full speed.
    const failures = this.#failures;
    setTimeout(() => (this.#failures = this.#failures === failures ? 0 : this.#failures), 10_000).unref();
    return connection;
  }

  async #list({ client }: Connection): Promise<void> {
    const { tools: offered } = await client.listTools(undefined, { cacheMode: "refresh" });
    const { name: toolset, target } = this.spec;
    const listed = nameMatcher(this.spec.tools);
    const definitions = offered.filter(({ name }) => listed(name));
    const reads = (this.#reads ??= firstReads(
      this.spec,
      offered.map(({ name }) => name),
    ));

    this.#definitions = new Map(definitions.map((definition) => [definition.name, definition]));
    const tools = [...this.#definitions.values()].map(({ name, description = "", inputSchema }): Tool => ({
      name: `${toolset}.${name}`,
      toolset,
      description,
      schema: inputSchema as JsonObject,
      readOnly: reads.has(name),
      version: digest([target, name, description, inputSchema]).slice(0, 24),
    }));
    if (tools.map(({ version }) => version).join() === this.tools.map(({ version }) => version).join())
      return;
    this.tools = tools;
    this.#onChange();
  }
}

/** Checks the config's lists against what the server offers, and returns the tools that only read. */
function firstReads({ tools, readOnly }: ToolsetSpec, offered: string[]): Set<string> {
  for (const [key, patterns] of Object.entries({ tools, read_only: readOnly })) {
    const missing = patterns.find((pattern) => pattern !== "*" && !offered.some(nameMatcher([pattern])));
    if (missing === undefined) continue;
    const hint = didYouMean(missing, offered) || ` It has: ${offered.join(", ") || "no tools"}.`;
    throw new Problem("missing_tool", `It has no tool "${missing}", which is listed under ${key}.${hint}`);
  }
  return new Set(offered.filter(nameMatcher(readOnly)));
}

async function close(connection: Promise<Connection> | undefined): Promise<void> {
  await connection?.then(({ client }) => client.close()).catch(() => {});
}
