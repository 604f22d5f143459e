import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  IssuerMismatchError,
  type AuthorizationServerMetadata,
  type FetchLike,
  type OAuthTokens,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import type { Challenge, Secret } from "../spec.ts";
import { isLoopback } from "../../../core/addresses.ts";
import { renewalTime, type Token } from "./credentials.ts";

const TIMEOUT_MS = 10_000;

/** What the config says of a toolset's OAuth. The rest is asked of its server. */
export interface OAuthSettings {
  serverUrl: string;
  clientId?: string;
  clientSecret?: Secret;
  scopes?: string[];
  issuer?: string;
  tokenUrl?: string;
  authorizationUrl?: string;
  /** What tokens are asked for, unless the server names itself. */
  resource?: string;
}

/** The OAuth authorization server that issues tokens for an MCP server, and what to ask it for. */
export const Authority = z.object({
  url: z.string(),
  // The SDK checked the rest when it was fetched, and must get all of it back.
  metadata: z.custom<AuthorizationServerMetadata>((value) => Endpoints.safeParse(value).success).optional(),
  resource: z.string().optional(),
  scope: z.string().optional(),
});
export type Authority = z.infer<typeof Authority>;

const Endpoints = z.object({ issuer: z.string(), token_endpoint: z.string() });

/** `hasPkce` is whether a person's sign-in there is known to be protected by PKCE. */
export async function discover(
  settings: OAuthSettings,
  challenge: Challenge = {},
): Promise<Authority & { hasPkce: boolean }> {
  const { serverUrl, issuer, tokenUrl, authorizationUrl = "", scopes } = settings;
  const scope = scopes?.join(" ") ?? challenge.scope;
  if (tokenUrl) {
    const url = issuer ?? new URL(tokenUrl).origin;
    const endpoints = { token_endpoint: tokenUrl, authorization_endpoint: authorizationUrl };
    const metadata = { issuer: url, ...endpoints, response_types_supported: ["code"] };
    // An admin who gives the endpoints vouches for them.
    return { url, scope, metadata, resource: settings.resource, hasPkce: true };
  }

  const fetchFn = guardedFetch(settings);
  const described = await discoverOAuthProtectedResourceMetadata(
    serverUrl,
    { resourceMetadataUrl: challenge.metadataUrl },
    fetchFn,
  ).catch((error: unknown) => {
    // Older servers describe nothing, and are their own authority.
    if (error instanceof TypeError || error instanceof DOMException) throw error;
  });
  const resource = described?.resource;
  if (resource && !checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource }))
    throw new Error(`The server asks for tokens meant for ${resource}, which is not its own address.`);
  const url = issuer ?? described?.authorization_servers?.[0] ?? new URL("/", serverUrl).href;
  const metadata = await discoverAuthorizationServerMetadata(url, { fetchFn }).catch(explainMismatch);
  const hasPkce = metadata?.code_challenge_methods_supported?.includes("S256") ?? false;
  return {
    url,
    metadata,
    resource: resource ?? settings.resource,
    scope: scope ?? described?.scopes_supported?.join(" "),
    hasPkce,
  };
}

/** A mismatch may be an attack, but hosted servers have also shipped one by mistake. */
export function explainMismatch(error: unknown): never {
  if (!(error instanceof IssuerMismatchError)) throw error;
  throw new Error(
    `${error.message}. Tell whoever runs the server. If you trust the issuer that it gave, set that as \`issuer\` in the toolset's \`auth\`, or give \`token_url\` (and \`authorization_url\` for \`per_user\`) in its place.`,
  );
}

/** A server chooses these addresses, so it may not point them at plain http, nor at this machine from elsewhere. */
export function checkAddress({ serverUrl, issuer, tokenUrl }: OAuthSettings, url: URL): void {
  const configured = [serverUrl, issuer, tokenUrl].flatMap((each) => (each ? [new URL(each)] : []));
  if (configured.some(({ origin }) => origin === url.origin)) return;
  if (isLoopback(url) ? !configured.some(isLoopback) : url.protocol !== "https:")
    throw new TypeError(
      `Its OAuth metadata points to ${url.origin}, which is not https, or is on this machine.`,
    );
}

export function guardedFetch(settings: OAuthSettings): FetchLike {
  return async (url, init) => {
    checkAddress(settings, new URL(url));
    return fetch(url, { ...init, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
  };
}

export function tokenOf({ access_token: token, expires_in: seconds }: OAuthTokens): Token {
  return { token, renewAt: seconds ? renewalTime(seconds * 1000) : undefined };
}
