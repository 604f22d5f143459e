import {
  Client,
  InMemoryTransport,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type ClientOptions,
  type Transport,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../core/errors.ts";
import { ChildTransport } from "./child-transport.ts";
import type { ToolsetSpec } from "./spec.ts";

/** Long enough for `npx` to fetch a server on its first run. */
const CONNECT_MS = 120_000;

export interface Connection {
  client: Client;
  /** What a child last wrote to its standard error. */
  said(): string;
}

/** Opens one connection. Its error carries what the server said, which is usually the real cause. */
export async function connect({ source }: ToolsetSpec, signal: AbortSignal): Promise<Connection> {
  if (source.kind === "http") {
    const transport = new StreamableHTTPClientTransport(new URL(source.url), {
      requestInit: { headers: source.headers },
    });
    return open(transport, signal, { versionNegotiation: { mode: "auto", probe: { timeoutMs: 10_000 } } });
  }
  if (source.kind === "local") {
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    await (await source.create()).connect(theirs);
    return open(ours, signal);
  }
  // Probing for the newer protocol first would cost every older server a second start.
  return open(new ChildTransport(source), signal).catch((error: Error) => {
    const newerOnly =
      error.cause instanceof ProtocolError &&
      error.cause.code === Number(ProtocolErrorCode.UnsupportedProtocolVersion);
    if (!newerOnly) throw error;
    return open(new ChildTransport(source), signal, { versionNegotiation: { mode: "auto" } });
  });
}

async function open(transport: Transport, signal: AbortSignal, options?: ClientOptions): Promise<Connection> {
  const client = new Client({ name: "countersign", version: "0.1.0" }, options);
  const said = (): string => (transport instanceof ChildTransport ? transport.said.trim() : "");
  try {
    await client.connect(transport, { timeout: CONNECT_MS, signal });
    return { client, said };
  } catch (error) {
    await transport.close().catch(() => {});
    throw withWhatItSaid(error, said());
  }
}

export function withWhatItSaid(error: unknown, said: string): Error {
  return new Error(`${messageOf(error)}${said && `\nIts standard error:\n${said}`}`, { cause: error });
}
