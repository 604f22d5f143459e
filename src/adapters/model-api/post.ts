import { request as plainRequest, type IncomingMessage } from "node:http";
import { request as secureRequest } from "node:https";

/** Resolves once the reply's headers are in. It costs a fraction of `fetch`, and follows no redirect with a key. */
export function post(
  url: string,
  headers: Record<string, string>,
  body: Buffer,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const request = url.startsWith("https:") ? secureRequest : plainRequest;
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", headers, signal }, resolve).on("error", reject).end(body);
  });
}
