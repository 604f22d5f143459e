import { on } from "node:events";
import { Redis } from "ioredis";
import type { ServerAddress } from "./address.ts";

/** Answers from a server that has stopped being the one to ask. It did nothing, so the command is sent again. */
const ASK_AGAIN = /^(?:MOVED|ASK|TRYAGAIN|CLUSTERDOWN|LOADING|UNBLOCKED|READONLY) |-READONLY /;

/**
 * A server that has lost power, or a firewall that has forgotten a connection, never closes it. This outlasts the
 * longest blocking read of BullMQ, whose own connections copy these options.
 */
const SILENCE_MS = 15_000;
const PING_MS = 5000;

const START_MS = 10_000;

/** A connection that mends itself. Commands wait out an outage, so every script must be safe to send again. */
export function openClient({ url, options }: ServerAddress): Redis {
  const patient = {
    ...options,
    socketTimeout: SILENCE_MS,
    maxRetriesPerRequest: null,
    retryStrategy: () => 250,
    reconnectOnError: ({ message }: Error) => ASK_AGAIN.test(message) && (2 as const),
  };
  const client = url === undefined ? new Redis(patient) : new Redis(url, patient);
  // Silence shows only while an answer is due, and a subscriber asks for none.
  const pings = setInterval(() => {
    if (client.status === "ready") client.ping().catch(() => {});
  }, PING_MS).unref();
  return client.once("end", () => clearInterval(pings));
}

/** Waits for the first connection. Until `patience` fires, failures that may pass are only reported. */
export async function untilReady(
  client: Redis,
  patience: AbortSignal | undefined,
  report: (error: Error) => void,
): Promise<void> {
  const signal = patience ?? AbortSignal.timeout(START_MS);
  let last = new Error("it did not answer");
  try {
    for await (const [error] of on(client, "error", { signal, close: ["ready"] }) as AsyncIterable<[Error]>) {
      last = error;
      if (!patience || isLasting(error)) throw error;
      report(error);
    }
  } catch {
    throw last;
  }
}

/** A wrong password or an untrusted certificate, which waiting does not mend. */
function isLasting(error: NodeJS.ErrnoException): boolean {
  return (
    /^(?:WRONGPASS|NOAUTH|NOPERM|DENIED) /.test(error.message) || /CERT|SIGNATURE|SSL/.test(error.code ?? "")
  );
}
