import type { Sampler } from "../../adapters/mcp/spec.ts";
import { messageOf, Problem } from "../../core/errors.ts";
import { mapText } from "../../core/json.ts";
import { addUsage, NO_USAGE, tokensIn, totalOf, type Usage } from "../../core/model.ts";
import { checkDay } from "../../planners/agent/budget.ts";
import { generate } from "../../planners/agent/generate.ts";
import { UsageTracker } from "../../planners/agent/usage-tracker.ts";
import { defineText } from "../../storage/index.ts";
import { budgetOf, type AgentSettings } from "../agent/config.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import type { SamplingLimits } from "./config.ts";

const CHARACTERS_A_TOKEN = 4;

const tokensSpent = defineText({
  key: (toolset: string, day: string) => `sampling:${toolset}:${day}`,
  ttl: 48 * 3_600_000,
});

interface Deps extends Uses<"models" | "store" | "secrets" | "logger"> {
  settings: AgentSettings & { toolsets: Record<string, { sampling?: SamplingLimits }> };
}

/** Lets a server use the model of the agent that is calling it. It gets no tools, and none of the thread. */
export function samplingFeature(deps: Deps): Feature {
  const services = Object.entries(deps.settings.toolsets).flatMap(([name, { sampling }]) =>
    sampling ? [[name, { sample: samplerFor(deps, name, sampling) }] as const] : [],
  );
  return { toolsetServices: new Map(services) };
}

function samplerFor(
  { settings, store, models, secrets, logger }: Deps,
  toolset: string,
  { tokens_per_day: budget, max_tokens: most }: SamplingLimits,
): Sampler {
  const usageTracker = new UsageTracker(store, logger);
  return async ({ system, turns, maxTokens }, { agent, signal }) => {
    const model = models.get(agent);
    if (!model) throw new Problem("no_model", "No model is set up for this agent.");
    await checkDay(agent, budgetOf(settings, agent), usageTracker);
    const prompt = mapText(
      { system: system || "Answer briefly.", turns, tools: [], textOnly: true },
      secrets.maskConfiguredSecrets,
    );
    const longest = Math.max(1, Math.min(maxTokens, most));

    // The most that it can cost is reserved first, so that requests side by side cannot overspend.
    const record = tokensSpent(toolset, new Date().toISOString().slice(0, 10));
    const reserved = tokensIn(JSON.stringify(prompt)) + longest;
    const spend = (tokens: number, limit = Infinity): Promise<void> =>
      store.transact(async ({ get, write }) => {
        const total = Number((await get(record)) ?? 0) + tokens;
        if (total <= limit) return write(record.put(String(total)));
        throw new Problem(
          "sampling_budget",
          `This would pass the ${budget} tokens a day that \`${toolset}\` may use (its \`sampling.tokens_per_day\`).`,
        );
      });
    await spend(reserved, budget);
    const settle = async (used: Usage): Promise<void> => {
      usageTracker.add(agent, used, { model: model.name });
      await Promise.all([usageTracker.save(), spend(totalOf(used) - reserved)]);
    };

    const tooLong = new AbortController();
    const room = longest * CHARACTERS_A_TOKEN;
    let written = "";
    let wasted = NO_USAGE;
    const onWasted = (usage: Usage): void => void (wasted = addUsage(wasted, usage));
    try {
      const reply = await generate(
        model,
        prompt,
        AbortSignal.any([signal, tooLong.signal]),
        (text) => {
          written = text;
          if (text.length > room) tooLong.abort();
        },
        { onWasted },
      );
      await settle(addUsage(wasted, reply.usage));
      return {
        model: model.name,
        text: reply.turn.text.slice(0, room),
        cut: reply.cut || reply.turn.text.length > room,
      };
    } catch (error) {
      await settle(wasted);
      if (tooLong.signal.aborted) return { model: model.name, text: written.slice(0, room), cut: true };
      // The server is told this, and a provider's error may quote the key.
      throw new Problem("sampling_failed", secrets.maskSecretsAndTokens(messageOf(error)));
    }
  };
}
