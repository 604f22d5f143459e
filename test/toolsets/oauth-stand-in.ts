import { createHash, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "./shop-server.ts";

export const MACHINE = { client_id: "machine", client_secret: "machine-secret-value" };

/**
 * A strict OAuth authority on loopback, put in front of a shop. It wants PKCE, the registered redirect and the
 * resource. A code works once, and so does a refresh token: a second use of one ends all of that sign-in's tokens.
 */
export async function guardWithOAuth(shop) {
  const clients = new Map<string, any>([
    [MACHINE.client_id, { ...MACHINE, redirect_uris: ["https://bot.example/oauth/callback"] }],
  ]);
  const [codes, access, refresh] = [new Map(), new Map(), new Map()];
  const authority = {
    issuer: "",
    lifetime: 3600,
    /** The scope that the shop asks for. */
    needs: "read",
    down: false,
    /** It has no metadata, and knows nothing of resources. */
    plain: false,
    /** Laid over its metadata. */
    claims: {},
    grants: [] as string[],
    issued: [] as string[],
    beforeToken: async () => {},
    expireTokens: () => access.clear(),
    endGrants: () => [access, refresh].map((tokens) => tokens.clear()),
    whose: (headers) => {
      const grant = access.get(headers.authorization?.replace("Bearer ", ""));
      return grant?.ended ? undefined : grant;
    },
    live: () => [...access.values()].filter(({ ended }) => !ended).map(({ who }) => who),
  };

  const isForShop = ({ resource }: any) => authority.plain || resource === shop.url;

  function issue(grant) {
    const tokens = { access_token: `at-${randomUUID()}`, refresh_token: `rt-${randomUUID()}` };
    access.set(tokens.access_token, grant);
    refresh.set(tokens.refresh_token, { grant });
    authority.issued.push(...Object.values(tokens));
    return [200, { ...tokens, token_type: "Bearer", expires_in: authority.lifetime }];
  }

  async function token(form, headers) {
    await authority.beforeToken();
    const [id = form.client_id, secret] = headers.authorization
      ? atob(headers.authorization.slice(6)).split(":")
      : [];
    if (!clients.has(id) || clients.get(id).client_secret !== secret)
      return [401, { error: "invalid_client" }];
    if (!isForShop(form)) return [400, { error: "invalid_target" }];
    authority.grants.push(form.grant_type);
    if (form.grant_type === "client_credentials" && secret) return issue({ who: id, scope: form.scope });
    if (form.grant_type === "refresh_token") {
      const held = refresh.get(form.refresh_token);
      if (held?.used) held.grant.ended = true;
      if (!held || held.grant.ended || held.grant.client_id !== id) return [400, { error: "invalid_grant" }];
      held.used = true;
      return issue(held.grant);
    }
    const grant = codes.get(form.code);
    codes.delete(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    const fits =
      grant?.code_challenge === challenge &&
      grant.redirect_uri === form.redirect_uri &&
      grant.client_id === id;
    return fits ? issue(grant) : [400, { error: "invalid_grant" }];
  }

  /** `who` stands for the sign-in page. Without it, the person refuses. */
  function authorize(query) {
    const registered = clients.get(query.client_id)?.redirect_uris?.includes(query.redirect_uri);
    if (!registered || query.code_challenge_method !== "S256" || !query.state || !isForShop(query))
      return [400, { error: "invalid_request" }];
    const code = randomUUID();
    codes.set(code, query);
    const reply = {
      state: query.state,
      iss: authority.issuer,
      ...(query.who ? { code } : { error: "access_denied" }),
    };
    return [302, {}, { location: `${query.redirect_uri}?${new URLSearchParams(reply)}` }];
  }

  async function answer({ url, headers }, body) {
    const { issuer } = authority;
    const { pathname, searchParams } = new URL(url, issuer);
    const form = Object.fromEntries(new URLSearchParams(body));
    if (authority.down) return [503, { error: "temporarily_unavailable" }];
    if (pathname === "/token") return token(form, headers);
    if (pathname === "/authorize") return authorize(Object.fromEntries(searchParams));
    if (pathname === "/register") {
      const client = { ...JSON.parse(body), client_id: randomUUID() };
      if (client.application_type !== "web") return [400, { error: "invalid_client_metadata" }];
      clients.set(client.client_id, client);
      return [201, client];
    }
    if (pathname === "/revoke") {
      const { grant } = refresh.get(form.token) ?? {};
      if (grant?.client_id !== form.client_id) return [400, { error: "invalid_client" }];
      grant.ended = true;
      return [200, {}];
    }
    if (pathname === "/userinfo") {
      const { who } = authority.whose(headers) ?? {};
      return who ? [200, { sub: randomUUID(), email: `${who}@shop.example` }] : [401, {}];
    }
    if (authority.plain || pathname !== "/.well-known/oauth-authorization-server") return [404, {}];
    const metadata = {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      userinfo_endpoint: `${issuer}/userinfo`,
      revocation_endpoint: `${issuer}/revoke`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: ["none", "client_secret_basic"],
      authorization_response_iss_parameter_supported: true,
    };
    return [200, { ...metadata, ...authority.claims }];
  }

  authority.issuer = await listen(async (request, response) => {
    const [status, body, headers] = (await answer(request, await text(request))) as any[];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });

  shop.guard = ({ url, headers }, response) => {
    const described = {
      resource: shop.url,
      authorization_servers: [authority.issuer],
      scopes_supported: ["read"],
    };
    if (url === "/.well-known/oauth-protected-resource/mcp") return response.end(JSON.stringify(described));
    const grant = authority.whose(headers);
    if (grant?.scope?.split(" ").includes(authority.needs)) return false;
    const challenge = `Bearer error="${grant ? "insufficient_scope" : "invalid_token"}", scope="${authority.needs}"`;
    return response.writeHead(grant ? 403 : 401, { "www-authenticate": challenge }).end();
  };
  return authority;
}
