import type { Config } from "../../app/config/load.ts";
import { keyVariableOf } from "../../app/model-access.ts";
import { openModels } from "../../app/models.ts";
import { Problem } from "../../core/errors.ts";
import { vendorOf } from "../../features/agent/config.ts";
import { interruptibly } from "../lifetime.ts";
import type { Written } from "./read.ts";
import type { CaseResult } from "./report.ts";
import { runCase } from "./run.ts";
import type { RunCase } from "./schema.ts";
import { agentFor, type Subject } from "./subject.ts";

export interface Plan {
  repeat: number;
  /** Left empty, each agent has its own. */
  models: string[];
  withoutModel: boolean;
}

/** Runs each case on each model, one run at a time, so that the times can be compared. */
export async function runAll(
  config: Config,
  subject: Subject,
  cases: Written<RunCase>[],
  { repeat, models: names, withoutModel }: Plan,
): Promise<CaseResult[]> {
  const contenders = await Promise.all(
    (names.length > 0 ? names.map((name) => withModel(config, name)) : [config]).map(async (each) => {
      const models = withoutModel ? new Map<string, never>() : await openModels(each);
      const { model } = each.settings;
      if (names.length > 0 && models.size === 0)
        throw new Problem("no_model", `There is no key for ${model.name}. Set ${keyVariableOf(model)}.`);
      return { config: each, models };
    }),
  );
  // The private Redis is in a process group of its own, so Ctrl-C would leave it running.
  return interruptibly(async (signal) => {
    const results: CaseResult[] = [];
    for (const written of cases) {
      for (const contender of contenders) {
        const model = contender.models.get(agentFor(subject, written.given)?.name ?? "")?.name ?? "no model";
        const result: CaseResult = { written, model, trials: [] };
        results.push(result);
        while (result.trials.length < repeat && !result.trials[0]?.skipped) {
          result.trials.push(await runCase(subject, written.given, { ...contender, withoutModel, signal }));
          if (signal.aborted) throw new Problem("interrupted", "Stopped before every case had run.");
        }
      }
    }
    return results;
  });
}

/** The config with another model for every agent. It has no fallback, whose answers would pass for its own. */
function withModel(config: Config, name: string): Config {
  const { settings } = config;
  function swap(model: typeof settings.model): typeof settings.model {
    const isSameService = model.url !== undefined || vendorOf(model) === vendorOf({ name });
    const { timeout, summarise_after, search_tools_above } = model;
    return isSameService
      ? { ...model, name, fallback: undefined }
      : { name, timeout, summarise_after, search_tools_above };
  }
  const agents = Object.entries(settings.agents).map(
    ([key, agent]) => [key, { ...agent, model: agent.model && swap(agent.model) }] as const,
  );
  return {
    ...config,
    settings: { ...settings, model: swap(settings.model), agents: Object.fromEntries(agents) },
  };
}
