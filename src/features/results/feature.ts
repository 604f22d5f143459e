import type { AnswerProcessor } from "../../core/planner.ts";
import { AGENT } from "../../planners/agent/memo.ts";
import { annotateAnswer, withholdFigures } from "../../present/index.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { csvOnRequest, resultCommands } from "./commands.ts";
import type { ResultSettings } from "./config.ts";
import { type CrossCheckDeps, CrossChecks } from "./cross-check.ts";

interface Deps extends Uses<"engine">, CrossCheckDeps {
  settings: ResultSettings & CrossCheckDeps["settings"];
  /** The figures of these agents are checked, unless one sets `figure_check`. */
  financeOf: ReadonlyMap<string, string>;
}

/** Tables, CSV files, sources and the figure check, for every agent. */
export function resultsFeature(deps: Deps): Feature {
  const { settings, financeOf } = deps;
  const crossChecks = new CrossChecks(deps);
  const attachCsv = csvOnRequest(deps);
  const checks = (agent: string): boolean => settings.agents[agent]?.figure_check ?? financeOf.has(agent);
  const addResults: AnswerProcessor = async (answer, context) => {
    const { name } = context.agent;
    if (context.run.planner !== AGENT || answer.failed) return answer;
    const { tables = true, cross_check: readsTwice = true } = settings.agents[name] ?? {};
    const check = checks(name);
    const crossChecker = check && readsTwice ? crossChecks.checkerFor(answer, context) : undefined;
    return attachCsv(await annotateAnswer(answer, context, { tables, check, crossChecker }), context);
  };
  addResults.draft = (text, { name }) => (checks(name) ? withholdFigures(text) : text);
  return { commands: resultCommands(deps), answerProcessors: [addResults] };
}
