import type { OAuthSettings } from "../adapters/mcp/auth/authority.ts";
import { clientCredentials } from "../adapters/mcp/auth/client-credentials.ts";
import { apiKey, basic, bearer, googleIdentity } from "../adapters/mcp/auth/credentials.ts";
import type { Remote } from "../adapters/mcp/spec.ts";
import type { Config } from "./config/load.ts";
import type { AuthConfig } from "./config/toolset-auth.ts";
import { secretOf } from "./secret-files.ts";

export function credentialOf(
  config: Config,
  url: string,
  auth: AuthConfig,
  isMcp: boolean,
): Remote["credential"] {
  const { oauth, google, header } = auth;
  if (auth.bearer !== undefined) return bearer(secretOf(config, auth.bearer));
  if (auth.api_key !== undefined) return apiKey(header ?? "x-api-key", secretOf(config, auth.api_key));
  if (auth.basic) return basic(auth.basic.username, secretOf(config, auth.basic.password));
  if (google)
    return googleIdentity(
      header ?? "authorization",
      google.audience ?? new URL(url).origin,
      config.env.GOOGLE_APPLICATION_CREDENTIALS,
    );
  if (!oauth) return "per_user";
  return clientCredentials({
    ...oauthSettings(config, url, oauth, isMcp),
    clientId: oauth.client_id,
    audience: oauth.audience,
    privateKey: oauth.private_key ? secretOf(config, oauth.private_key) : undefined,
  });
}

/** How to sign in to each toolset that has `auth: per_user`. */
export function perUserToolsets(config: Config): Map<string, OAuthSettings> {
  return new Map(
    Object.entries(config.settings.toolsets).flatMap(([name, { a2a, url = a2a, auth }]) =>
      url && auth?.per_user ? [[name, oauthSettings(config, url, auth.per_user, !a2a)]] : [],
    ),
  );
}

function oauthSettings(
  config: Config,
  serverUrl: string,
  given: NonNullable<AuthConfig["per_user"]>,
  isMcp: boolean,
): OAuthSettings {
  const { origin, pathname } = new URL(serverUrl);
  return {
    serverUrl,
    clientId: given.client_id,
    clientSecret: given.client_secret ? secretOf(config, given.client_secret) : undefined,
    scopes: given.scopes,
    issuer: given.issuer,
    tokenUrl: given.token_url,
    authorizationUrl: given.authorization_url,
    // MCP requires it, and A2A does not know it.
    resource: (given.send_resource ?? isMcp) ? origin + pathname.replace(/^\/$/, "") : undefined,
  };
}
