import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkAddress } from "../../src/adapters/mcp/auth/authority.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startTeam } from "../support/team.ts";
import { guardWithOAuth, MACHINE } from "./oauth-stand-in.ts";
import { listen, startShop, words } from "./shop-server.ts";

const demand = (header, expected: () => string) => (request, response) =>
  request.headers[header] !== expected() && response.writeHead(401).end();

test("bearer, basic and API keys are sent, follow a rotated file, and never show", async () => {
  const shop = await startShop();
  const file = join(scratchFolder(), "token");
  writeFileSync(file, "first-token\n");
  shop.handlers.look = (_args, { requestInfo: { headers } }) =>
    words(`saw ${headers.authorization ?? headers["x-shop-key"]} for ${headers["x-team"]}`);
  const toolsets = {
    bearer: shop.toolset({ auth: { bearer: { file } }, headers: { "X-Team": "payments" } }),
    basic: shop.toolset({ auth: { basic: { username: "bot", password: "${PASS}" } } }),
    key: shop.toolset({ auth: { api_key: "the-api-key", header: "X-Shop-Key" } }),
  };
  const team = await startTeam({ config: { toolsets }, env: { PASS: "pässword" } });
  expect(await team.answerTo("run bearer.look")).toContain("saw Bearer [secret] for payments");
  expect(await team.answerTo("run basic.look")).toContain("saw Basic [secret]");
  expect(await team.answerTo("run key.look")).toContain("saw [secret]");
  expect(shop.calls.map(({ headers }) => headers.authorization ?? headers["x-shop-key"])).toEqual([
    "Bearer first-token",
    `Basic ${Buffer.from("bot:pässword").toString("base64")}`,
    "the-api-key",
  ]);

  shop.guard = demand("authorization", () => "Bearer second-token");
  expect(await team.answerTo("run bearer.look")).toContain("Check its `auth`");
  writeFileSync(file, "second-token");
  expect(await team.answerTo("run bearer.look")).toContain("saw Bearer [secret]");
});

test("a key does not follow a redirect to another origin", async () => {
  const [shop, other] = [await startShop(), await startShop()];
  const team = await startTeam({
    config: { toolsets: { shop: shop.toolset({ auth: { api_key: "the-api-key" } }) } },
  });
  other.guard = vi.fn();
  shop.guard = (_request, response) => response.writeHead(307, { location: other.url }).end();
  expect(await team.answerTo("run shop.look")).toContain("failed");
  expect(other.guard).not.toHaveBeenCalled();
});

test("client credentials get one token for many calls, and another when it is refused or old", async () => {
  const shop = await startShop();
  const authority = await guardWithOAuth(shop);
  const toolset = (more) => ({
    toolsets: { shop: shop.toolset({ auth: { oauth: { ...MACHINE, issuer: authority.issuer, ...more } } }) },
  });
  const team = await startTeam({ config: toolset({}) });
  for (const _ of [1, 2]) expect(await team.answerTo("run shop.look")).toContain("look is done");
  expect(authority.grants).toEqual(["client_credentials"]);

  authority.expireTokens();
  authority.lifetime = 0.001;
  expect(await team.answerTo("run shop.look")).toContain("look is done");
  authority.lifetime = 3600;
  await team.answerTo("run shop.look");
  expect(shop.calls[3].headers.authorization).not.toBe(shop.calls[2].headers.authorization);
  await expect(team.restart(toolset({ client_secret: "wrong-secret" }))).rejects.toThrow("invalid_client");
});

test("a Google identity token is made out to the service", async () => {
  const shop = await startShop();
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const exp = Math.round(Date.now() / 1000) + 3600;
  const tokenFor = (aud) => `${part({ alg: "RS256" })}.${part({ aud, exp })}.signature`;
  const standIn = await listen(({ url, headers }, response) => {
    const { pathname, searchParams } = new URL(url, "http://stand-in");
    if (headers["metadata-flavor"] !== "Google") return response.writeHead(403).end();
    const isIdentity = pathname === "/computeMetadata/v1/instance/service-accounts/default/identity";
    return response
      .writeHead(200, { "metadata-flavor": "Google" })
      .end(isIdentity ? tokenFor(searchParams.get("audience")) : "{}");
  });
  // Google's library reads these itself. They keep it to the stand-in, and away from this machine's credentials.
  const { host } = new URL(standIn);
  const env = {
    GCE_METADATA_IP: host,
    GCE_METADATA_HOST: host,
    NO_PROXY: "127.0.0.1",
    GOOGLE_CLOUD_PROJECT: "made-up",
  };
  const empty = scratchFolder();
  for (const [name, value] of Object.entries({
    ...env,
    HOME: empty,
    CLOUDSDK_CONFIG: empty,
    GOOGLE_APPLICATION_CREDENTIALS: "",
  }))
    vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());

  shop.guard = demand("authorization", () => `Bearer ${tokenFor(shop.origin)}`);
  shop.handlers.look = () => words("found on google");
  const team = await startTeam({ config: { toolsets: { shop: shop.toolset({ auth: "google" }) } } });
  expect(await team.answerTo("run shop.look")).toContain("found on google");
});

test.each([
  ["url: http://tools.example/mcp", "allow_http: true"],
  ["a2a: http://agent.example", "allow_http: true"],
  ["url: https://bot:hunter22@tools.example", "basic"],
  ["command: x, auth: google", "only with `url` or `a2a`"],
  ["url: https://t.example, auth: { bearer: a, api_key: b }", "exactly one of"],
  ["url: https://t.example, auth: { oauth: { client_id: a, client_secret: b } }", "who gets the secret"],
  ["url: https://t.example, auth: { per_user: { client_id: a, client_secret: b } }", "who gets the secret"],
])("the config refuses { %s }", (keys, message) => {
  const file = join(scratchFolder(), "countersign.yml");
  writeFileSync(file, `agents: { a: {} }\ntoolsets: { t: { ${keys}, tools: [] } }`);
  expect(() => loadConfig(file, {})).toThrow(message);
});

test("a server's metadata may not point to plain http, nor from elsewhere to this machine", () => {
  const check = (url) => () => checkAddress({ serverUrl: "https://tools.example/mcp" }, new URL(url));
  expect(check("https://login.example/token")).not.toThrow();
  for (const url of ["http://login.example", "https://localhost", "javascript:void 0"])
    expect(check(url)).toThrow("not https");
});

test("a configured token_url is told the resource, unless the config says not to", async () => {
  const shop = await startShop();
  const { issuer } = await guardWithOAuth(shop);
  const oauth = { ...MACHINE, token_url: `${issuer}/token`, scopes: ["read"] };
  const config = (more) => ({ toolsets: { shop: shop.toolset({ auth: { oauth: { ...oauth, ...more } } }) } });
  const team = await startTeam({ config: config({}) });
  expect(await team.answerTo("run shop.look")).toContain("look is done");
  await expect(team.restart(config({ send_resource: false }))).rejects.toThrow("invalid_target");
});
