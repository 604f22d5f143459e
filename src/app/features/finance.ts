import { isAmong, whyRefused } from "../../core/directory.ts";
import { AGENT } from "../../planners/agent/memo.ts";
import { csvOnRequest, resultCommands } from "../../planners/command/result-commands.ts";
import { annotateAnswer } from "../../present/index.ts";
import type { Wiring } from "../features.ts";

export async function addFinance(wiring: Wiring): Promise<void> {
  const { agents, toolsets } = wiring.config.settings;
  const financeOf = new Map(
    Object.entries(agents).flatMap(([name, agent]) => {
      const toolset = agent.toolsets.find((each) => toolsets[each]?.builtin === "finance");
      return toolset ? [[name, toolset]] : [];
    }),
  );
  addResults(wiring, financeOf);
  if (financeOf.size > 0) await addWatches(wiring, financeOf);
}

/** Tables serve every agent. The figure check is on where there is finance, unless an agent says otherwise. */
function addResults(
  { config, hooks, engine, store, retention }: Wiring,
  financeOf: Map<string, string>,
): void {
  const parts = { store, retention, thread: (id: string) => engine.thread(id) };
  const attachCsv = csvOnRequest(parts);
  hooks.commands.push(...resultCommands(parts));
  hooks.answerProcessors.push((answer, context) => {
    const { name } = context.agent;
    if (context.run.planner !== AGENT || answer.failed) return answer;
    const { tables = true, figure_check: check = financeOf.has(name) } = config.settings.agents[name] ?? {};
    return attachCsv(annotateAnswer(answer, context, { tables, check }), context);
  });
}

async function addWatches(wiring: Wiring, financeOf: Map<string, string>): Promise<void> {
  const { config, hooks, engine, store, directory, agents } = wiring;
  const { watches: settings, admins, guests } = config.settings;
  const { WATCH_DESK, WATCH_INSTRUCTION, offerWatches, watchCommands, watchDesk, watchesAtHome } =
    await import("../../features/watches/index.ts");
  const named = [...guests, ...agents.flatMap(({ dm }) => (Array.isArray(dm) ? dm : []))];
  const parts = {
    engine,
    store,
    directory,
    settings,
    financeOf,
    isAdmin: (user: string) => isAmong(directory, user, admins),
    isWelcome: async (user: string) => !whyRefused(await directory.person(user), named),
  };
  hooks.commands.push(...watchCommands(parts));
  hooks.desks[WATCH_DESK] = watchDesk(parts);
  hooks.homeSections.push(watchesAtHome(parts));
  hooks.answerProcessors.push((answer, { run, agent }) =>
    run.planner === AGENT && financeOf.has(agent.name) ? offerWatches(answer) : answer,
  );
  for (const agent of agents) if (financeOf.has(agent.name)) agent.instruction += `\n\n${WATCH_INSTRUCTION}`;
}
