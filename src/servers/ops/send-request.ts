import http from "node:http";
import https from "node:https";
import { messageOf } from "../tool-error.ts";

interface Request extends Pick<https.RequestOptions, "method" | "headers" | "agent"> {
  body?: string | undefined;
  signal?: AbortSignal | undefined;
  timeoutMs: number;
  maxBytes: number;
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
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
  { body, signal, timeoutMs, maxBytes, ...options }: Request,
): Promise<Reply> {
  const deadline = AbortSignal.timeout(timeoutMs);
  const secure = url.protocol === "https:";
  let connected = false;
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const stop = AbortSignal.any(signal ? [signal, deadline] : [deadline]);
      (secure ? https : http)
        .request(url, { ...options, agent: options.agent ?? false, signal: stop }, resolve)
        .on("socket", (socket) => {
          // A proxy's agent hands over a socket that is connected already.
          connected = !socket.connecting;
          socket.once(secure ? "secureConnect" : "connect", () => (connected = true));
        })
        .on("error", reject)
        .end(body);
    });
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      ...(await readBody(response, maxBytes)),
    };
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    throw new NoReply(deadline.aborted ? `no answer within ${timeoutMs / 1000} s` : cause, connected);
  }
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
