import {
  Client,
  InMemoryTransport,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  type Transport,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../core/errors.ts";
import { quoteLongNumbers } from "../../core/exact-json.ts";
import { ChildTransport } from "./child-transport.ts";
import { HttpTransport } from "./http-transport.ts";
import { messageFetch } from "./message-fetch.ts";
import { OpenCalls } from "./open-calls.ts";
import { answerRequests, capabilitiesOf } from "./server-requests.ts";
import type { Services, ToolsetSpec } from "./spec.ts";
import { withExactResult } from "./wire-numbers.ts";

/** Long enough for `npx` to fetch a server on its first run, and for a service to start from cold. */
const CONNECT_MS = { stdio: 120_000, http: 30_000, local: 30_000 };

export interface Connection {
  client: Client;
  calls: OpenCalls;
  /** What a child last wrote to its standard error. */
  stderr(): string;
}

interface Options {
  spec: ToolsetSpec;
  services: Services;
  fetch?: typeof fetch;
  signal: AbortSignal;
  onListChanged: () => void;
}

/** Opens one connection. Its error includes the server's standard error, which is usually the real cause. */
export async function connect(options: Options): Promise<Connection> {
  const { source } = options.spec;
  if (source.kind === "http") {
    const url = new URL(source.url);
    const fetch = messageFetch(options.fetch ?? globalThis.fetch, withExactResult);
    return open(new HttpTransport(url, { fetch }), options, true).catch((error: Error) => {
      // This is how a server of the older SSE transport answers a POST to its stream.
      if (!(error.cause instanceof SdkHttpError && [400, 404, 405].includes(error.cause.data.status)))
        throw error;
      return open(new SSEClientTransport(url, { fetch }), options).catch(() => Promise.reject(error));
    });
  }
  if (source.kind === "local") {
    const [ours, theirs] = InMemoryTransport.createLinkedPair();
    // A remote agent's data may be anywhere in its reply.
    const fetch = options.fetch && messageFetch(options.fetch, quoteLongNumbers);
    await (await source.create(fetch)).connect(theirs);
    return open(ours, options);
  }
  // The older protocol is tried first, because a probe for the newer one would start every older server twice.
  return open(new ChildTransport(source), options).catch((error: Error) => {
    const newerOnly =
      error.cause instanceof ProtocolError &&
      error.cause.code === Number(ProtocolErrorCode.UnsupportedProtocolVersion);
    if (!newerOnly) throw error;
    return open(new ChildTransport(source), options, true);
  });
}

async function open(transport: Transport, options: Options, probe = false): Promise<Connection> {
  const { spec, services, onListChanged } = options;
  const timeout = CONNECT_MS[spec.source.kind];
  const follow = { autoRefresh: false, debounceMs: 0, onChanged: onListChanged };
  const client = new Client(
    { name: "countersign", version: "0.2.0" },
    {
      capabilities: capabilitiesOf(spec),
      listChanged: { tools: follow, prompts: spec.prompts.length > 0 ? follow : undefined },
      versionNegotiation: probe ? { mode: "auto", probe: { timeoutMs: timeout } } : undefined,
    },
  );
  const calls = new OpenCalls();
  answerRequests(client, calls, spec, services);
  const stderr = (): string => (transport instanceof ChildTransport ? transport.stderr.trim() : "");
  try {
    // The SDK puts no limit on the wait for an SSE stream's first event.
    await within(timeout, client.connect(transport, { timeout, signal: options.signal }));
  } catch (error) {
    await transport.close().catch(() => {});
    throw withStderr(error, stderr());
  }
  // An SSE stream that came back by itself would be a new session, which has had no handshake.
  client.onerror = (error) => void (error instanceof SseError && client.close());
  return { client, calls, stderr };
}

/** Stops waiting for `work` after `ms`. It is not cancelled. */
export function within(ms: number, work: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("It did not answer in time.")), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

export function withStderr(error: unknown, stderr: string): Error {
  return new Error(`${messageOf(error)}${stderr && `\nIts standard error:\n${stderr}`}`, { cause: error });
}
