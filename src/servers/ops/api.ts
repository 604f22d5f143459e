import { z } from "zod";
import type { Route } from "../../network/http-client.ts";
import { OutcomeUnknown } from "../tool-error.ts";
import { excerpt } from "./excerpt.ts";
import type { CallContext } from "./operations.ts";
import { firstProblem, parseJson } from "./parse-json.ts";
import { type NoReply, type Reply, sendRequest } from "./send-request.ts";

const MAX_MEGABYTES = 8;

export interface Endpoint {
  name: string;
  url: string;
  headers: Record<string, string>;
  route?: Route;
  /** Ends "Check …" when the credentials are refused. */
  credentials: string;
  /** The largest reply to accept. */
  megabytes?: number;
}

type Query = Record<string, string | number | string[]>;

export class Refusal extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** A JSON API. Its errors name the back end, and a write that may have landed is never called failed. */
export class Api {
  readonly #endpoint: Endpoint;
  readonly #context: CallContext;

  constructor(endpoint: Endpoint, context: CallContext) {
    this.#endpoint = endpoint;
    this.#context = context;
  }

  async get<T>(path: string, schema: z.ZodType<T>, query: Query = {}): Promise<T> {
    return this.#parse(await this.getText(path, query), schema, Error);
  }

  getText(path: string, query: Query): Promise<string> {
    const url = this.#url(path);
    for (const [key, values] of Object.entries(query)) {
      for (const value of [values].flat()) url.searchParams.append(key, String(value));
    }
    return this.#send(url, { method: "GET", signal: this.#context.call.signal }, Error);
  }

  /** Cannot be cancelled, because closing the connection would not undo the write and would hide its outcome. */
  async write<T>(
    method: string,
    path: string,
    body: unknown,
    schema: z.ZodType<T>,
    type = "application/json",
  ) {
    const request = { method, body: JSON.stringify(body), type };
    return this.#parse(await this.#send(this.#url(path), request, OutcomeUnknown), schema, OutcomeUnknown);
  }

  #url(path: string): URL {
    const url = new URL(this.#endpoint.url);
    url.pathname = url.pathname.replace(/\/$/, "") + path;
    return url;
  }

  /** `ErrorIfUnanswered` is what to throw when the request arrived and no clear answer came back. */
  async #send(
    url: URL,
    { type, ...request }: { method: string; body?: string; type?: string; signal?: AbortSignal },
    ErrorIfUnanswered: new (message: string) => Error,
  ): Promise<string> {
    const { name, headers, route, credentials, megabytes = MAX_MEGABYTES } = this.#endpoint;
    const reply = await sendRequest(url, {
      ...request,
      route,
      headers: { "user-agent": "countersign", ...headers, ...(type && { "content-type": type }) },
      timeoutMs: this.#context.settings.timeout,
      maxBytes: megabytes * 2 ** 20,
    }).catch((error: NoReply) => {
      if (error.connected)
        throw new ErrorIfUnanswered(
          `${name} did not reply (${error.message}). Check its state before trying again.`,
        );
      throw new Error(
        `Cannot reach ${name} at ${url.origin} (${error.message}). Check the address and that it is up.`,
      );
    });
    if (reply.status >= 300) {
      const message =
        `${name} answered ${reply.status}: ${explanation(reply.text)} ${advice(reply, credentials)}`.trim();
      throw reply.status >= 500 ? new ErrorIfUnanswered(message) : new Refusal(message, reply.status);
    }
    if (reply.cut) throw new ErrorIfUnanswered(`${name} sent more than ${megabytes} MB. Ask for less.`);
    return reply.text;
  }

  #parse<T>(text: string, schema: z.ZodType<T>, ErrorIfUnanswered: new (message: string) => Error): T {
    const parsed = parseJson(text, schema);
    if (parsed.success) return parsed.data;
    const { name } = this.#endpoint;
    throw new ErrorIfUnanswered(
      `The reply does not look like ${name}'s (${firstProblem(parsed.error)}). Check its url.`,
    );
  }
}

const errorMessage = z.union([
  z.string(),
  z.object({ message: z.string() }).transform((body) => body.message),
  z.object({ error: z.string() }).transform((body) => body.error),
  z
    .object({ error: z.object({ message: z.string(), errors: z.array(z.string()).default([]) }) })
    .transform(({ error }) => [error.message, ...error.errors].join(": ")),
]);

function explanation(body: string): string {
  return excerpt(parseJson(body, errorMessage).data ?? body).replace(/\.?$/, ".");
}

function advice({ status, headers }: Reply, credentials: string): string {
  const spent = headers["x-ratelimit-remaining"] === "0";
  if (status === 429 || (status === 403 && (spent || headers["retry-after"]))) {
    const untilReset = spent ? Number(headers["x-ratelimit-reset"]) - Date.now() / 1000 : 60;
    const seconds = Number(headers["retry-after"] ?? headers["ratelimit-reset"] ?? untilReset) || 60;
    return `Its rate limit is used up; try again in ${Math.max(1, Math.ceil(seconds))} s.`;
  }
  if (status === 401 || status === 403) return `Check ${credentials}.`;
  if (status === 404) return `Check the names in the call and the settings, and ${credentials}.`;
  return status < 400 ? "Redirects are not followed; put the new address in the settings." : "";
}
