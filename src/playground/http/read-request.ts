import type { IncomingMessage } from "node:http";
import { BadRequest } from "./reply.ts";

const MAX_BODY_BYTES = 50 * 1024 * 1024;
const JSON_FIELDS = new Set(["attachments", "blocks", "chunks", "files", "metadata", "payload", "view"]);
const FLAG_FIELD = /^(unfurl_|include_|exclude_|inclusive$|link_names$|mrkdwn$|reply_broadcast$)/;

export async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new BadRequest("The playground takes at most 50 MB in a request.", 413);
  return Buffer.concat(chunks);
}

/** Text that is not JSON stays text, so that the check of that field can refuse it. */
function tryJson(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** The arguments of a request, from its query and from a form or JSON body. */
export async function readArgs(request: IncomingMessage, url: URL): Promise<Record<string, unknown>> {
  const body = (await readBody(request)).toString();
  if (body.startsWith("{") || (body && request.headers["content-type"]?.includes("json"))) {
    const args = tryJson(body);
    if (typeof args !== "object") throw new BadRequest("invalid_json");
    return { ...args };
  }
  const fields = [...url.searchParams, ...new URLSearchParams(body)];
  return Object.fromEntries(
    fields.map(([key, value]) => {
      const encoded = JSON_FIELDS.has(key) || (FLAG_FIELD.test(key) && /^(true|false)$/.test(value));
      return [key, encoded ? tryJson(value) : value];
    }),
  );
}

export const bearerToken = (request: IncomingMessage): string | undefined =>
  /^Bearer (\S+)$/.exec(request.headers.authorization ?? "")?.[1];
