import { AgentCard } from "@a2a-js/sdk";
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
  type Client,
} from "@a2a-js/sdk/client";
import { messageOf } from "../tool-error.ts";

const TIMEOUT_MS = 20_000;
const LARGEST_REPLY = 10_000_000;
const LONGEST_DESCRIPTION = 4000;
const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** The request failed in a way that proves the agent started nothing. */
export class NotStarted extends Error {
  /** Signing in again may help. */
  readonly challenged: boolean;

  constructor(message: string, challenged = false) {
    super(message);
    this.challenged = challenged;
  }
}

export interface RemoteAgent {
  client: Client;
  /** For a model, from the agent's card. */
  description: string;
}

/** `url` is the agent's address, or that of its card. */
export async function connectToAgent(url: string, send: typeof fetch): Promise<RemoteAgent> {
  const options = { fetchImpl: guarded(send), legacyCompat: { enabled: true } };
  const cardResolver = new DefaultAgentCardResolver(options);
  const { origin, pathname } = new URL(url);
  const card = await (
    pathname.endsWith(".json")
      ? cardResolver.resolve(url, url)
      : cardResolver.resolve(`${origin}${pathname.replace(/\/?$/, "/")}`)
  ).catch((error: unknown) => {
    throw new Error(`Cannot read the agent's card: ${messageOf(error)}`);
  });

  // A card is not trusted to send requests, and the credentials with them, somewhere else.
  const offered = card.supportedInterfaces ?? [];
  const supportedInterfaces = offered.filter((each) => URL.parse(each.url)?.origin === origin);
  if (supportedInterfaces.length === 0) {
    throw new Error(
      `The agent's card gives ${offered[0]?.url ?? "no address"}, which is not at ${origin}. Set \`a2a\` to the address in the card, or correct the agent's public URL.`,
    );
  }
  const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
  const factory = new ClientFactory({ transports, cardResolver });
  return {
    client: await factory.createFromAgentCard({ ...card, supportedInterfaces }),
    description: describe(card),
  };
}

function describe(card: AgentCard): string {
  // The resolver can hand back bare JSON, which leaves out empty lists.
  const { name, description, skills } = AgentCard.fromJSON(card);
  const lines = skills.map(
    ({ name, description, examples: [example] }) =>
      `- ${name}: ${description}${example ? ` For example: ${example}` : ""}`,
  );
  const opening = `Asks the agent "${name}", and waits for its answer. It remembers what it was asked in this thread, and sees nothing else of it.`;
  return [opening, description, ...lines].join("\n").slice(0, LONGEST_DESCRIPTION);
}

/** Bounds each exchange, follows no redirect, and tells the failures that started nothing from the rest. */
function guarded(send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const signal = init?.signal ?? AbortSignal.timeout(TIMEOUT_MS);
    const response = await send(input, { ...init, signal, redirect: "manual" }).catch(
      (error: NodeJS.ErrnoException) => {
        // The host's `fetch` says this when it could not get the credentials.
        if (error.code === "not_sent") throw new NotStarted(error.message);
        const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? "";
        throw NEVER_CONNECTED.includes(code) ? new NotStarted(`It cannot be reached (${code}).`) : error;
      },
    );
    const { status } = response;
    const advice = {
      401: "Check the toolset's `auth`.",
      403: "Check the toolset's `auth` and address.",
      429: "Try again later.",
    }[status];
    if (advice || (status >= 300 && status < 400)) {
      await response.body?.cancel();
      const lacksScope = /insufficient_scope/.test(response.headers.get("www-authenticate") ?? "");
      throw new NotStarted(
        `It answered HTTP ${status}. ${advice ?? "Set `a2a` to its final address."}`,
        status === 401 || lacksScope,
      );
    }
    let size = 0;
    const bounded = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((size += chunk.length) > LARGEST_REPLY)
          throw Object.assign(new Error("Its reply is over 10 MB."), { code: "too_large" });
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(bounded), response);
  };
}
