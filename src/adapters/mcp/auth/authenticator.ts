import { isExposed } from "../../../core/addresses.ts";
import { extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { messageOf, Problem } from "../../../core/errors.ts";
import type { Challenge, Credential, Remote } from "../spec.ts";

/** Sends requests to one server as one identity. No other origin sees its headers or credentials. */
export class Authenticator {
  /** A new object each time that the server asks for a token, or a scope, that we do not have. */
  challenge: Challenge | undefined;

  readonly #remote: Remote;
  readonly #origin: string;
  readonly #credential: Credential | undefined;
  #sent: string[] = [];

  constructor(remote: Remote, credential?: Credential) {
    this.#remote = remote;
    this.#origin = new URL(remote.url).origin;
    this.#credential = credential;
  }

  readonly fetch: typeof fetch = async (input, given) => {
    const init = input instanceof Request ? await initOf(new Request(input, given)) : given;
    const url = new URL(input instanceof Request ? input.url : input);
    if (url.origin !== this.#origin) {
      if (!isExposed(url) || this.#remote.allowHttp) return fetch(url, init);
      throw new Problem("not_sent", `${url.origin} is plain http, which needs \`allow_http: true\`.`);
    }

    const headers = await this.#headers(init).catch(notSent);
    let response = await send(url, init, headers);
    if (response.status === 401) {
      const { header, renew } = this.#credential ?? {};
      await renew?.(headers.get(header ?? "") ?? "", challengeOf(response)).catch(notSent);
      const renewed = await this.#headers(init, true).catch(() => headers);
      if ([...renewed].join() !== [...headers].join()) {
        await response.body?.cancel();
        response = await send(url, init, renewed);
      }
    }
    const lacksScope =
      response.status === 403 && extractWWWAuthenticateParams(response).error === "insufficient_scope";
    if (response.status === 401 || lacksScope) this.challenge = challengeOf(response);
    return response;
  };

  /** Masks the latest tokens, in case the server echoes one. They change too often to be among the configured secrets. */
  readonly maskTokens = (text: string): string =>
    this.#sent.reduce((rest, token) => rest.replaceAll(token, "[secret]"), text);

  async #headers(init: RequestInit | undefined, fresh = false): Promise<Headers> {
    const headers = new Headers(init?.headers);
    for (const [name, read] of Object.entries(this.#remote.headers)) headers.set(name, await read(fresh));
    if (!this.#credential) return headers;
    const value = await this.#credential.value();
    // The error for a bad header would quote it.
    if (/[^ -~]/.test(value)) throw new Error("The credential holds a line break, or is not ASCII.");
    headers.set(this.#credential.header, value);
    const token = value.replace(/^(?:Bearer|Basic) /, "");
    if (token.length >= 6 && !this.#sent.includes(token)) this.#sent = [token, ...this.#sent.slice(0, 2)];
    return headers;
  }
}

/** A redirect that was followed would carry headers such as an API key to wherever it points. */
function send(url: URL, init: RequestInit | undefined, headers: Headers): Promise<Response> {
  return fetch(url, { ...init, headers, redirect: "manual" });
}

/** The body is read, so that it can be sent twice. */
async function initOf(request: Request): Promise<RequestInit> {
  const { method, headers, signal, body } = request;
  return { method, headers, signal, body: body && (await request.arrayBuffer()) };
}

function challengeOf(response: Response): Challenge {
  const { scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  return { scope, metadataUrl: resourceMetadataUrl?.href };
}

function notSent(error: unknown): never {
  throw new Problem("not_sent", `Its credentials could not be had, so nothing was sent: ${messageOf(error)}`);
}
