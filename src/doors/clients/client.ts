import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import type { Rate } from "../../core/policy.ts";
import { nameOf, type Place, type Request, type Requester } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Store } from "../../storage/index.ts";
import type { Engine } from "../../engine/index.ts";

/** A program that the config lets in. */
export interface Client {
  requester: Requester;
  /** Where its cards go. */
  place: Place;
  agent: string;
  toolsets: string[];
  limit: Rate;
  /** How long one of its HTTP requests is kept waiting for a result, in milliseconds. */
  wait: number;
}

/** A request whose token has been checked. */
export interface AuthenticatedRequest<Caller = Client> {
  caller: Caller;
  /** The JSON of a POST. */
  body: unknown;
  request: IncomingMessage;
  response: ServerResponse;
}

/** The dependencies of the doors for clients. */
export interface ClientDeps {
  engine: Engine;
  store: Store;
  secrets: Secrets;
  logger: Logger;
}

/** Who asks, and where, comes from the config alone. Nothing that a client sends can change it. */
export function requestFrom(
  { requester, place, agent }: Client,
  asked: Pick<Request, "id" | "thread" | "text" | "planner" | "opening">,
): Request {
  return { ...asked, requester, place, agent, quiet: true, at: Date.now() };
}

/** Counts one piece of new work against a client's limit. Asking about work that has begun is free. */
export async function spend(engine: Engine, { requester, limit }: Client, id?: string): Promise<void> {
  const spent = await engine.spend(nameOf(requester), limit, id);
  if (spent)
    throw new Problem(
      "rate_limited",
      `This client has reached its rate limit of ${spent}, so nothing was started. Try again later.`,
    );
}

/** What a client is told of a failure. The cause of an unexpected one goes only to the log. */
export function messageForClient(error: unknown, logger: Logger): string {
  if (error instanceof Problem) return error.message;
  logger.error({ cause: messageOf(error) }, "could not answer a client");
  return "Countersign could not answer, and its log has the cause. The same request is safe to send again.";
}
