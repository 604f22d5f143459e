import { hash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import type { Environment } from "../../core/environment.ts";
import { Problem } from "../../core/errors.ts";
import { parseExact } from "../../core/exact-json.ts";
import { readAtMost } from "../../core/read-at-most.ts";
import type { AuthenticatedRequest } from "./client.ts";

const LARGEST_BODY = 1_000_000;
const DEEPEST_BODY = 64;

type Route = (request: IncomingMessage, response: ServerResponse) => unknown;

class Refusal extends Error {
  readonly status: number;
  readonly code: number;

  constructor(status: number, message: string, code = -32000) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** Checks the Host, Origin and token of each request to a JSON-RPC endpoint, because the SDKs' transports do not. */
export class HttpGuard<Caller> {
  readonly #keys: { digest: Buffer; caller: Caller }[];
  readonly #publicUrl: URL | undefined;
  readonly #names: Set<string>;

  constructor(env: Environment, callers: [token: string, caller: Caller][]) {
    this.#keys = callers.map(([token, caller]) => ({ digest: digestOf(token), caller }));
    this.#publicUrl = publicUrlIn(env);
    const listed = (env.ALLOWED_HOSTS ?? "").split(/[\s,]+/).map((host) => siteOf(host)?.hostname);
    const names = ["localhost", this.#publicUrl?.hostname, ...listed];
    this.#names = new Set(names.filter((name) => name !== undefined));
  }

  /** A route for callers with a token. `wrongType` is the protocol's code for a body that is not JSON. */
  closed(handle: (visit: AuthenticatedRequest<Caller>) => unknown, wrongType?: number): Route {
    return this.open(async (caller, request, response) => {
      if (caller === undefined)
        throw new Refusal(401, "The token is missing or wrong. Send `Authorization: Bearer TOKEN`.");
      const body = request.method === "POST" ? await readJson(request, wrongType) : undefined;
      await handle({ caller, body, request, response });
    });
  }

  /** A route that anyone may use, and that is told who the caller is if they have a token. */
  open(handle: (caller: Caller | undefined, ...exchange: Parameters<Route>) => unknown): Route {
    return async (request, response) => {
      try {
        this.#checkSite(request);
        await handle(this.#callerOf(request), request, response);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const { status, code, message } = error;
        if (status === 401) response.setHeader("www-authenticate", "Bearer");
        response.writeHead(status, { "content-type": "application/json" });
        response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }));
      }
    };
  }

  /** The address at which callers reach this server, with no slash at its end. */
  baseUrl({ headers }: IncomingMessage): string {
    return (this.#publicUrl ?? siteOf(headers.host))?.href.replace(/\/$/, "") ?? "";
  }

  /** Stops DNS rebinding, in which a page points its own host name at this machine. An IP address cannot be rebound. */
  #checkSite({ headers: { host, origin } }: IncomingMessage): void {
    const site = siteOf(host);
    if (!site || !(this.#names.has(site.hostname) || isIP(site.hostname.replace(/^\[|\]$/g, ""))))
      throw new Refusal(403, "This host name is not known here. Put it in PUBLIC_URL or ALLOWED_HOSTS.");
    if (origin !== undefined && origin !== site.origin && origin !== this.#publicUrl?.origin)
      throw new Refusal(403, "Pages on other sites may not call this server.");
  }

  #callerOf({ headers }: IncomingMessage): Caller | undefined {
    // Digests have one length, and all are compared, so the time taken says nothing of any token.
    const given = digestOf(/^bearer\s+(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "");
    return this.#keys.filter(({ digest }) => timingSafeEqual(digest, given))[0]?.caller;
  }
}

function digestOf(token: string): Buffer {
  return hash("sha256", token, "buffer");
}

function siteOf(host = ""): URL | undefined {
  return /^[\w.:[\]-]+$/.test(host) ? (URL.parse(`http://${host}`) ?? undefined) : undefined;
}

function publicUrlIn({ PUBLIC_URL: text }: Environment): URL | undefined {
  if (text === undefined) return undefined;
  const url = URL.parse(text.trim());
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Problem("bad_public_url", "PUBLIC_URL must be an address such as https://bot.example.com.");
}

async function readJson(request: IncomingMessage, wrongType?: number): Promise<unknown> {
  const tooLarge = (): Refusal => new Refusal(413, "A request may be 1 MB at most.");
  if (!/^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i.test(request.headers["content-type"] ?? ""))
    throw new Refusal(415, "Send JSON, with `Content-Type: application/json`.", wrongType);
  if (Number(request.headers["content-length"]) > LARGEST_BODY) throw tooLarge();

  const bytes = await readAtMost(request.iterator({ destroyOnReturn: false }), LARGEST_BODY);
  if (!bytes) throw tooLarge();
  let body: unknown;
  try {
    body = parseExact(new TextDecoder().decode(bytes));
  } catch {
    throw new Refusal(400, "The body is not valid JSON.", -32700);
  }
  if (isDeeperThan(body, DEEPEST_BODY))
    throw new Refusal(400, `The JSON may be nested ${DEEPEST_BODY} deep at most.`, -32600);
  return body;
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1));
}
