import type { IncomingMessage, ServerResponse } from "node:http";
import { A2A_VERSION_HEADER, AgentCard, formatSSEErrorEvent, formatSSEEvent, SSE_HEADERS } from "@a2a-js/sdk";
import { isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3";
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server";
import { A2AError } from "@a2a-js/sdk/errors";
import { JsonRpcTransportHandler, ServerCallContext, validateVersion } from "@a2a-js/sdk/server";
import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { isObject } from "../../core/json.ts";
import {
  messageForClient,
  type Client,
  type ClientDeps,
  type AuthenticatedRequest,
} from "../clients/client.ts";
import { agentCard, legacyCard, type Profile } from "./card.ts";
import { RequestHandler } from "./handler.ts";
import { ClientTasks } from "./client-tasks.ts";

/** Proxies close an idle stream, and a stream is idle while its task waits for approval. */
const KEEP_ALIVE_MS = 15_000;

export const CONTENT_TYPE_NOT_SUPPORTED = -32_005;

const PROTOCOLS = {
  "1.0": {
    Transport: JsonRpcTransportHandler,
    encode: (error: unknown) => JsonRpcTransportHandler.mapToJSONRPCError(error),
  },
  "0.3": {
    Transport: LegacyJsonRpcTransportHandler,
    encode: (error: unknown) => LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError(error),
  },
};

/** The agents, for other agents: A2A 1.0 and 0.3 over JSON-RPC. */
export class A2aDoor {
  readonly #deps: ClientDeps;
  readonly #profiles: ReadonlyMap<string, Profile | undefined>;

  /** `profiles` has each agent that some client may reach, by name. */
  constructor(deps: ClientDeps, profiles: ReadonlyMap<string, Profile | undefined>) {
    this.#deps = deps;
    this.#profiles = profiles;
  }

  showCard(
    client: Client | undefined,
    base: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): void {
    const [profile, url] = [this.#profileFor(client), `${base}/a2a`];
    const legacy = (versionIn(request) ?? "0.3") === "0.3";
    response.setHeader("vary", `${A2A_VERSION_HEADER}, Authorization`);
    const card = legacy ? legacyCard(profile, url) : AgentCard.toJSON(agentCard(profile, url));
    const tag = `"${digest(JSON.stringify(card))}"`;
    response
      .setHeader("etag", tag)
      .setHeader("cache-control", `${client ? "private" : "public"}, max-age=300`);
    if (request.headers["if-none-match"]?.includes(tag)) response.writeHead(304).end();
    else sendJson(response, card);
  }

  async answer(
    { caller: client, body, request, response }: AuthenticatedRequest,
    base: string,
  ): Promise<void> {
    const call = isObject(body) ? body : {};
    const version = versionIn(request) ?? (isV1JsonRpcMethod(call.method) ? "1.0" : "0.3");
    const { Transport, encode } = PROTOCOLS[version === "0.3" ? "0.3" : "1.0"];
    const card = agentCard(this.#profileFor(client), `${base}/a2a`);
    const disconnected = new AbortController();
    response.once("close", () => disconnected.abort());

    const wait = { signal: disconnected.signal, ms: client.wait };
    const handler = new RequestHandler(new ClientTasks(this.#deps, client), card, wait, (error) => {
      if (error instanceof Problem && error.code === "rate_limited") response.statusCode = 429;
      throw error instanceof A2AError ? error : new Error(messageForClient(error, this.#deps.logger));
    });
    try {
      validateVersion(version, card, "JSONRPC");
      const reply = await new Transport(handler).handle(
        call,
        new ServerCallContext({ requestedVersion: version }),
      );
      if (Symbol.asyncIterator in reply) await sendEvents(response, reply);
      else sendJson(response, reply);
    } catch (error) {
      const failure = { jsonrpc: "2.0", id: call.id ?? null, error: encode(error) };
      if (response.headersSent) response.end(formatSSEErrorEvent(failure));
      else sendJson(response, failure);
    }
  }

  /** A caller with no token sees the one agent that clients reach or, if there are several, the skills of all. */
  #profileFor(client: Client | undefined): Profile {
    const names = client ? [client.agent] : [...this.#profiles.keys()];
    const skills = names.flatMap((name) => this.#profiles.get(name)?.skills ?? []);
    const [name = ""] = names;
    return names.length === 1 ? { name, ...this.#profiles.get(name), skills } : { skills };
  }
}

/** The patch number is ignored. */
function versionIn({ headers }: IncomingMessage): string | undefined {
  const version = headers[A2A_VERSION_HEADER.toLowerCase()];
  return version ? String(version).split(".", 2).join(".") : undefined;
}

function sendJson(response: ServerResponse, body: unknown): void {
  response.setHeader("content-type", "application/json").end(JSON.stringify(body));
}

/** The headers wait for the first event, so that a failure before it is a plain JSON-RPC error. */
async function sendEvents(response: ServerResponse, events: AsyncIterable<unknown>): Promise<void> {
  const keepAlive = setInterval(() => response.headersSent && response.write(":\n\n"), KEEP_ALIVE_MS);
  try {
    for await (const event of events) {
      if (!response.headersSent) response.writeHead(200, SSE_HEADERS);
      response.write(formatSSEEvent(event));
    }
    response.end();
  } finally {
    clearInterval(keepAlive);
  }
}
