import type { Model } from "../core/model.ts";
import type { Config } from "./config/load.ts";
import type { Endpoint } from "../features/agent/config.ts";
import type { Environment } from "../core/environment.ts";
import { accessTo, keyVariableOf } from "./model-access.ts";

export const NO_MODEL =
  "No model key is set, so only typed commands work. To ask in plain words, set GOOGLE_API_KEY. If the config names a Claude or OpenAI model, set ANTHROPIC_API_KEY or OPENAI_API_KEY.";

/** Whether any agent has a model that it can reach. */
export function hasModel({ settings, env }: Config): boolean {
  return Object.values(settings.agents).some(({ model = settings.model }) => accessTo(model, env));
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
      const message = `This model has no key. Set ${keyVariableOf(chosen.fallback)}, or give it a \`url\`.`;
      config.reject([{ path, message }]);
    }
    models.set(agent, Object.assign(model, { fallback }));
  }
  return models;
}

async function openModel(endpoint: Endpoint, env: Environment): Promise<Model | undefined> {
  const { name, headers, max_output_tokens: maxOutputTokens, thinking, temperature, timeout } = endpoint;
  const common = { name, maxOutputTokens, thinking, temperature, timeout };
  const reach = accessTo(endpoint, env);
  if (!reach) return undefined;
  if ("access" in reach)
    return (await import("../adapters/gemini/gemini.ts")).geminiModel({ ...common, ...reach });
  const settings = { ...common, ...reach, headers };
  switch (reach.api) {
    case "anthropic":
      return (await import("../adapters/anthropic/claude.ts")).claudeModel(settings);
    case "responses":
      return (await import("../adapters/openai/responses.ts")).responsesModel(settings);
    case "chat":
      return (await import("../adapters/openai/chat.ts")).chatModel(settings);
  }
}
