import type { GeminiSettings } from "../adapters/gemini/gemini.ts";
import { Problem } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import type { Config } from "./config/load.ts";
import type { Endpoint } from "../features/agent/config.ts";
import type { Environment } from "../core/environment.ts";

export const NO_MODEL =
  "No model key is set, so only typed commands work. Set GOOGLE_API_KEY to ask in plain words.";

/** How to reach Gemini, or nothing if the environment gives no way. Left to itself, the SDK would search for cloud credentials. */
function geminiAccess(env: Environment): Pick<GeminiSettings, "access" | "baseUrl"> | undefined {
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

/** Whether any agent has a model that it can reach. */
export function hasModel({ settings, env }: Config): boolean {
  return Object.values(settings.agents).some(({ model = settings.model }) => model.url ?? geminiAccess(env));
}

/** Each agent's model, by the agent's name. An agent whose model has no key is left out. */
export async function openModels(config: Config): Promise<Map<string, Model>> {
  const { settings, env } = config;
  const models = new Map<string, Model>();
  for (const [agent, { model: own }] of Object.entries(settings.agents)) {
    const chosen = own ?? settings.model;
    const model = await openModel(chosen, env);
    if (!model) continue;
    const fallback = chosen.fallback && (await openModel(chosen.fallback, env));
    if (chosen.fallback && !fallback) {
      const path = [...(own ? ["agents", agent] : []), "model", "fallback"];
      config.reject([
        { path, message: "This is a Gemini model, and has no key. Set GOOGLE_API_KEY, or give it a `url`." },
      ]);
    }
    models.set(agent, Object.assign(model, { fallback }));
  }
  return models;
}

async function openModel(endpoint: Endpoint, env: Environment): Promise<Model | undefined> {
  const {
    name,
    url,
    api_key: apiKey,
    headers,
    max_output_tokens: maxOutputTokens,
    thinking,
    temperature,
    timeout,
  } = endpoint;
  const common = { name, maxOutputTokens, thinking, temperature, timeout };
  if (url) {
    const { OpenAi } = await import("../adapters/openai/openai.ts");
    return new OpenAi({ ...common, url, apiKey, headers });
  }
  const reach = geminiAccess(env);
  if (!reach) return undefined;
  const { Gemini } = await import("../adapters/gemini/gemini.ts");
  return new Gemini({ ...common, ...reach });
}
