import type { FetchFunction } from "@slack/web-api";
import { request } from "undici";

/** As much of `fetch` as Slack's client uses, at a third of the cost: a form goes out and a small body comes back. */
export const quickFetch: FetchFunction = async (url, init = {}) => {
  const { method, body, signal } = init;
  if (typeof body !== "string") return fetch(url, init);
  const {
    statusCode: status,
    statusText,
    headers,
    body: stream,
  } = await request(url, { method, headers: init.headers, body, signal });
  const bytes = await stream.arrayBuffer();
  const text = async (): Promise<string> => Buffer.from(bytes).toString();
  return {
    ok: status === 200,
    status,
    statusText,
    url: String(url),
    headers: {
      get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
      entries: () => Object.entries(headers).map(([name, value]) => [name, String(value)]),
    },
    arrayBuffer: async () => bytes,
    text,
    json: async () => JSON.parse(await text()) as unknown,
  };
};
