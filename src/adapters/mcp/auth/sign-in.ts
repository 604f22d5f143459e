import {
  computeScopeUnion,
  exchangeAuthorization,
  OAuthError,
  refreshAuthorization,
  registerClient,
  selectClientAuthMethod,
  startAuthorization,
  type OAuthClientInformationMixed as OAuthClient,
  type OAuthClientMetadata,
  type OAuthTokens,
} from "@modelcontextprotocol/client";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { isLoopback } from "../../../core/addresses.ts";
import type { Challenge } from "../spec.ts";
import { accountName } from "./account-name.ts";
import {
  Authority,
  checkAddress,
  discover,
  explainMismatch,
  guardedFetch,
  tokenOf,
  type OAuthSettings,
} from "./authority.ts";

interface Settings extends OAuthSettings {
  redirectUrl: string;
  /** Where `clientMetadata` is served. An authority that reads such documents needs no registration. */
  metadataUrl: string;
}

/** Kept from the first step on, so that a server cannot later send a code or a token to another authority. */
const Parties = z.object({
  authority: Authority,
  /** Left out, it is the config's, whose secret can be rotated. */
  client: z.looseObject({ client_id: z.string(), client_secret: z.string().optional() }).optional(),
});
type Parties = z.infer<typeof Parties>;

export const Ticket = Parties.extend({ verifier: z.string() });
export type Ticket = z.infer<typeof Ticket>;

export const Tokens = Parties.extend({
  token: z.string(),
  renewAt: z.number().optional(),
  refreshToken: z.string().optional(),
  account: z.string().optional(),
});
export type Tokens = z.infer<typeof Tokens>;

export function clientMetadata(redirectUrl: string): OAuthClientMetadata {
  return {
    client_name: "Countersign",
    // An OpenID provider lets only a native client redirect to loopback.
    application_type: isLoopback(new URL(redirectUrl)) ? "native" : "web",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
}

/** OAuth's authorisation code grant with PKCE. It stores nothing, so each step can run on any process. */
export class SignIn {
  readonly #settings: Settings;
  /** Kept for only an hour, because if an authority forgets a client, only the person's browser sees the error. */
  readonly #registered = new LRUCache<string, OAuthClient>({ max: 10, ttl: 3_600_000 });

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** With the tokens that a person has now, it asks for their scopes as well as the challenge's. */
  async begin(state: string, challenge: Challenge, held?: Tokens): Promise<{ url: string; ticket: Ticket }> {
    const { hasPkce, ...found } = await discover(this.#settings, challenge);
    if (!hasPkce)
      throw new Error(
        `${found.url} does not say that it supports PKCE, without which a stolen code could be used. If it does, give \`client_id\`, \`authorization_url\` and \`token_url\` under the toolset's \`per_user\`.`,
      );
    const offline =
      found.scope && found.metadata?.scopes_supported?.find((each) => each === "offline_access");
    const scope = computeScopeUnion(found.scope, held?.authority.scope, held && challenge.scope, offline);
    const authority = { ...found, scope };
    const parties = { authority, client: await this.#identify(authority) };
    const { authorizationUrl, codeVerifier } = await startAuthorization(authority.url, {
      ...(await this.#options(parties)),
      redirectUrl: this.#settings.redirectUrl,
      scope,
      state,
    });
    checkAddress(this.#settings, authorizationUrl);
    return { url: authorizationUrl.href, ticket: { ...parties, verifier: codeVerifier } };
  }

  async finish({ verifier, ...parties }: Ticket, reply: URLSearchParams): Promise<Tokens> {
    const authorizationCode = reply.get("code");
    if (!authorizationCode) throw new Error("Access was not granted.");
    // With endpoints from the config and no issuer, there is nothing to check the reply's `iss` against.
    const named = !this.#settings.tokenUrl || this.#settings.issuer;
    const tokens = await exchangeAuthorization(parties.authority.url, {
      ...(await this.#options(parties)),
      authorizationCode,
      iss: (named && reply.get("iss")) || undefined,
      codeVerifier: verifier,
      redirectUri: this.#settings.redirectUrl,
    }).catch(explainMismatch);
    const account = await accountName(tokens, parties.authority, guardedFetch(this.#settings));
    return { ...tokensOf(parties, tokens), account };
  }

  /** Returns undefined if the person must sign in again. Throws if a later attempt may work. */
  async refresh({ refreshToken, authority, client }: Tokens): Promise<Tokens | undefined> {
    if (!refreshToken) return undefined;
    const parties = { authority, client };
    try {
      const options = { ...(await this.#options(parties)), refreshToken };
      return tokensOf(parties, await refreshAuthorization(authority.url, options));
    } catch (error) {
      // If the config's client is refused, an admin must fix it, and people keep their accounts meanwhile.
      const final = ["invalid_grant", "bad_refresh_token", ...(client ? ["invalid_client"] : [])];
      if (error instanceof OAuthError && final.includes(error.code)) return undefined;
      throw error;
    }
  }

  /** Returns false if the authority has no way to revoke tokens, or would not. */
  async revoke(tokens: Tokens): Promise<boolean> {
    const { metadata, clientInformation: client, fetchFn } = await this.#options(tokens);
    const endpoint = (metadata as { revocation_endpoint?: string } | undefined)?.revocation_endpoint;
    if (!endpoint) return false;
    const { client_id: id, client_secret: secret = "" } = client;
    const method = selectClientAuthMethod(client, metadata?.token_endpoint_auth_methods_supported ?? []);
    const isBasic = method === "client_secret_basic";
    const response = await fetchFn(endpoint, {
      method: "POST",
      headers: isBasic ? { authorization: `Basic ${btoa(`${id}:${secret}`)}` } : {},
      body: new URLSearchParams({
        token: tokens.refreshToken ?? tokens.token,
        ...(!isBasic && { client_id: id }),
        ...(method === "client_secret_post" && { client_secret: secret }),
      }),
    });
    await response.body?.cancel();
    return response.ok;
  }

  async #identify({ url, metadata, scope }: Authority): Promise<OAuthClient | undefined> {
    const { clientId, metadataUrl, redirectUrl } = this.#settings;
    if (clientId) return undefined;
    if (metadata?.client_id_metadata_document_supported && metadataUrl.startsWith("https:"))
      return { client_id: metadataUrl };
    if (metadata && !metadata.registration_endpoint)
      throw new Error(
        `${url} does not let clients register. Add a \`client_id\` under the toolset's \`per_user\`.`,
      );

    const methods = metadata?.token_endpoint_auth_methods_supported ?? ["none"];
    const method = ["none", "client_secret_basic", "client_secret_post"].find((each) =>
      methods.includes(each),
    );
    const key = `${url} ${scope}`;
    const client =
      this.#registered.get(key) ??
      (await registerClient(url, {
        metadata,
        scope,
        clientMetadata: { ...clientMetadata(redirectUrl), token_endpoint_auth_method: method },
        fetchFn: guardedFetch(this.#settings),
      }));
    this.#registered.set(key, client, { noUpdateTTL: true });
    return client;
  }

  async #options({ authority: { metadata, resource }, client }: Parties) {
    const { clientId = "", clientSecret } = this.#settings;
    const clientInformation = client ?? { client_id: clientId, client_secret: await clientSecret?.(true) };
    return { metadata, resource, clientInformation, fetchFn: guardedFetch(this.#settings) };
  }
}

function tokensOf(parties: Parties, tokens: OAuthTokens): Tokens {
  return { ...parties, ...tokenOf(tokens), refreshToken: tokens.refresh_token };
}
