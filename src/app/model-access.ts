import type { GeminiSettings } from "../adapters/gemini/gemini.ts";
import type { EndpointSettings } from "../adapters/model-api/settings.ts";
import type { Environment } from "../core/environment.ts";
import { Problem } from "../core/errors.ts";
import { vendorOf, type Endpoint } from "../features/agent/config.ts";

type Api = NonNullable<Endpoint["api"]>;
type GeminiAccess = Pick<GeminiSettings, "access" | "baseUrl">;
type EndpointAccess = Pick<EndpointSettings, "url" | "apiKey" | "keySetting"> & { api: Api };

const VENDORS = {
  anthropic: {
    api: "anthropic",
    url: "https://api.anthropic.com",
    key: "ANTHROPIC_API_KEY",
    base: "ANTHROPIC_BASE_URL",
  },
  openai: {
    api: "responses",
    url: "https://api.openai.com/v1",
    key: "OPENAI_API_KEY",
    base: "OPENAI_BASE_URL",
  },
} as const;

const OWN_KEY = "the model's `api_key`";

/** Where a model is and how to speak to it, or nothing if it has no key. A key from the environment never goes to a `url`. */
export function accessTo(endpoint: Endpoint, env: Environment): GeminiAccess | EndpointAccess | undefined {
  const { url, api, api_key: ownKey } = endpoint;
  if (url) return { url, api: api ?? apiAt(new URL(url)), apiKey: ownKey, keySetting: OWN_KEY };
  const name = vendorOf(endpoint);
  if (name === "google") return geminiAccess(env);
  const vendor = VENDORS[name];
  const apiKey = ownKey ?? env[vendor.key]?.trim();
  if (!apiKey) return undefined;
  return {
    url: env[vendor.base] ?? vendor.url,
    api: api ?? vendor.api,
    apiKey,
    keySetting: ownKey ? OWN_KEY : vendor.key,
  };
}

export function keyVariableOf(endpoint: Endpoint): string {
  const name = vendorOf(endpoint);
  return name === "google" ? "GOOGLE_API_KEY" : VENDORS[name].key;
}

/** Chat completions are what every other server speaks. */
function apiAt({ hostname, pathname }: URL): Api {
  if (hostname === "api.anthropic.com" || /\/v1\/messages\/*$/.test(pathname)) return "anthropic";
  const isAzureV1 = hostname.endsWith(".openai.azure.com") && pathname.startsWith("/openai/v1");
  const isOpenAi = /(?:^|\.)api\.openai\.com$/.test(hostname) || isAzureV1;
  return isOpenAi || /\/responses\/*$/.test(pathname) ? "responses" : "chat";
}

/** How to reach Gemini, or nothing if the environment gives no way. Left to itself, the SDK would search for cloud credentials. */
function geminiAccess(env: Environment): GeminiAccess | undefined {
  const apiKey = env.GOOGLE_API_KEY ?? env.GEMINI_API_KEY;
  const vertexai = /^(?:true|1)$/i.test(
    env.GOOGLE_GENAI_USE_ENTERPRISE ?? env.GOOGLE_GENAI_USE_VERTEXAI ?? "",
  );
  if (!vertexai)
    return apiKey ? { access: { vertexai, apiKey }, baseUrl: env.GOOGLE_GEMINI_BASE_URL } : undefined;

  const {
    GOOGLE_CLOUD_PROJECT: project,
    GOOGLE_CLOUD_LOCATION: location = "global",
    GOOGLE_VERTEX_BASE_URL: baseUrl,
  } = env;
  if (project) return { access: { vertexai, project, location }, baseUrl };
  if (apiKey) return { access: { vertexai, apiKey }, baseUrl };
  throw new Problem(
    "no_vertex_project",
    "Vertex AI is selected, but neither GOOGLE_CLOUD_PROJECT nor GOOGLE_API_KEY is set. Set one of them.",
  );
}
