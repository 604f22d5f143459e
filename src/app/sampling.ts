import type { Sampler } from "../adapters/mcp/spec.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { mapText } from "../core/json.ts";
import { tokensIn, type Usage } from "../core/model.ts";
import { checkDay } from "../planners/agent/budget.ts";
import { generate } from "../planners/agent/generate.ts";
import { UsageTracker } from "../planners/agent/usage-tracker.ts";
import { reviseRecord } from "../features/revise-record.ts";
import type { ToolsetConfig } from "./config/toolsets.ts";
import type { Wiring } from "./features.ts";
import { budgetOf } from "./models.ts";

const CHARACTERS_A_TOKEN = 4;
const TWO_DAYS_MS = 48 * 3_600_000;

/** Lets a server use the model of the agent that is calling it. It gets no tools, and none of the thread. */
export function samplerFor(
  { config, store, models, secrets, logger }: Wiring,
  toolset: string,
  { tokens_per_day: budget, max_tokens: most }: NonNullable<ToolsetConfig["sampling"]>,
): Sampler {
  const ledger = new UsageTracker(store, logger);
  return async ({ system, turns, maxTokens }, { agent, signal }) => {
    const model = models.get(agent);
    if (!model) throw new Problem("no_model", "No model is set up for this agent.");
    await checkDay(agent, budgetOf(config.settings, agent), ledger);
    const prompt = mapText(
      { system: system || "Answer briefly.", turns, tools: [], textOnly: true },
      secrets.maskConfiguredSecrets,
    );
    const longest = Math.max(1, Math.min(maxTokens, most));

    // The worst case is set aside first, so that requests side by side cannot overspend.
    const key = `sampling:${toolset}:${new Date().toISOString().slice(0, 10)}`;
    const input = tokensIn(JSON.stringify(prompt));
    const held = input + longest;
    const spend = (tokens: number, limit = Infinity): Promise<void> =>
      reviseRecord(store, key, TWO_DAYS_MS, (spent = "0") => {
        if (Number(spent) + tokens <= limit) return String(Number(spent) + tokens);
        throw new Problem(
          "sampling_budget",
          `This would pass the ${budget} tokens a day that \`${toolset}\` may use (its \`sampling.tokens_per_day\`).`,
        );
      });
    await spend(held, budget);
    const settle = async (used: Usage): Promise<void> => {
      ledger.add(agent, used);
      await Promise.all([ledger.save(), spend(used.input + used.output - held)]);
    };

    const enough = new AbortController();
    const room = longest * CHARACTERS_A_TOKEN;
    let heard = "";
    try {
      const reply = await generate(model, prompt, AbortSignal.any([signal, enough.signal]), (text) => {
        heard = text;
        if (text.length > room) enough.abort();
      });
      await settle(reply.usage);
      return {
        model: model.name,
        text: reply.turn.text.slice(0, room),
        cut: reply.cut || reply.turn.text.length > room,
      };
    } catch (error) {
      await (heard === "" ? spend(-held) : settle({ input, cached: 0, output: tokensIn(heard) }));
      if (enough.signal.aborted) return { model: model.name, text: heard.slice(0, room), cut: true };
      // The server is told this, and a provider's error may quote the key.
      throw new Problem("sampling_failed", secrets.maskSecretsAndTokens(messageOf(error)));
    }
  };
}
