import type { IncomingHttpHeaders } from "node:http";
import { request, type Dispatcher } from "undici";
import { separateClient, type Route } from "../../network/http-client.ts";
import { messageOf } from "../tool-error.ts";

interface Request {
  method?: string;
  headers?: Record<string, string>;
  route?: Route | undefined;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs: number;
  maxBytes: number;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** The body went on past `maxBytes`. */
  cut: boolean;
}

export class NoReply extends Error {
  /** False when no connection was made, which proves that the request had no effect. */
  readonly connected: boolean;

  constructor(message: string, connected: boolean) {
    super(message);
    this.connected = connected;
  }
}

/** One request on a connection of its own: with a reused one, "it never arrived" could not be proved. */
export async function sendRequest(
  url: URL,
  { method, headers, body, route, signal, timeoutMs, maxBytes }: Request,
): Promise<Reply> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const stop = AbortSignal.any(signal ? [signal, deadline] : [deadline]);
  const client = separateClient(url, route);
  // A request's own signal is not heeded while it connects.
  const hangUp = (): void => void client.destroy().catch(() => {});
  stop.addEventListener("abort", hangUp);
  let connected = false;
  try {
    const dispatcher = client.compose(onceConnected(() => (connected = true)));
    const response = await request(url, {
      method,
      headers: withLogin(url, headers),
      body,
      dispatcher,
      signal: stop,
    });
    return {
      status: response.statusCode,
      headers: response.headers,
      ...(await readBody(response.body, maxBytes)),
    };
  } catch (error) {
    const { code = "UND_" } = error as NodeJS.ErrnoException;
    const cause = String(code).startsWith("UND_") ? messageOf(error) : code;
    throw new NoReply(deadline.aborted ? `no answer within ${timeoutMs / 1000} s` : cause, connected);
  } finally {
    stop.removeEventListener("abort", hangUp);
    hangUp();
  }
}

/** Reports the moment before a request's first byte is written, which is after any tunnel and handshake. */
function onceConnected(report: () => void): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) => {
    const start = handler.onRequestStart?.bind(handler);
    handler.onRequestStart = (controller, context) => {
      report();
      start?.(controller, context);
    };
    return dispatch(options, handler);
  };
}

/** A user and a password in the address are basic authentication, unless a header gives another kind. */
function withLogin({ username, password }: URL, headers: Request["headers"] = {}): Request["headers"] {
  if (!(username || password) || new Headers(headers).has("authorization")) return headers;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return { ...headers, authorization: `Basic ${login}` };
}

async function readBody(
  response: AsyncIterable<Buffer>,
  maxBytes: number,
): Promise<Pick<Reply, "text" | "cut">> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { text: Buffer.concat(chunks).toString("utf8", 0, maxBytes), cut: size > maxBytes };
}
