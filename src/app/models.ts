import type { GeminiSettings } from "../adapters/gemini/gemini.ts";
import { Problem } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import type { Config } from "./config/load.ts";
import type { Environment } from "./environment.ts";

export const NO_MODEL =
  "No model key is set, so only typed commands work. Set GOOGLE_API_KEY to ask in plain words.";

/** How to reach Gemini, or nothing if the environment gives no way. The SDK would go looking for cloud credentials. */
export function geminiAccess(env: Environment): Pick<GeminiSettings, "access" | "baseUrl"> | undefined {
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

/** Each agent's model, by the agent's name. An agent whose model has no key is left out. */
export async function openModels({ settings, env }: Config): Promise<Map<string, Model>> {
  const reach = geminiAccess(env);
  if (!reach) return new Map();
  const { Gemini } = await import("../adapters/gemini/gemini.ts");
  return new Map(
    Object.entries(settings.agents).map(([agent, { model = settings.model }]) => {
      const { name, thinking, timeout, max_output_tokens: maxOutputTokens } = model;
      return [agent, new Gemini({ ...reach, name, thinking, timeout, maxOutputTokens })];
    }),
  );
}
