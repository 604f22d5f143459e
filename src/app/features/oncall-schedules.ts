import { didYouMean } from "../../core/words.ts";
import { runbooksFor } from "../../planners/runbook/runbook-planner.ts";
import type { Runbook } from "../../planners/runbook/runbook.ts";
import { scheduleCommand } from "../../features/schedules/command.ts";
import { runSchedules } from "../../features/schedules/run-schedules.ts";
import type { Errand } from "../../features/schedules/start-run.ts";
import type { Settings } from "../config/schema.ts";
import type { Wiring } from "../features.ts";

export function addSchedules(wiring: Wiring, books: Runbook[]): void {
  const { config, hooks, redis, playground } = wiring;
  const schedules = Object.entries(config.settings.schedules).map(([id, schedule]) => ({
    id,
    when: schedule.time,
    data: errandOf(wiring, books, id, schedule),
  }));
  if (playground) {
    hooks.commands.push(scheduleCommand(wiring, schedules));
    return;
  }
  hooks.workers.push(async () => {
    const scheduler = await redis.openScheduler("config");
    await runSchedules(wiring, scheduler, schedules);
    return () => scheduler.drain();
  });
}

function errandOf(
  { config, engine, agents, idOf }: Wiring,
  books: Runbook[],
  id: string,
  { channel, agent: named, owner, prompt = "", runbook, labels = {} }: Settings["schedules"][string],
): Errand {
  const refuse = (key: string, message: string): void =>
    config.reject([{ path: ["schedules", id, key], message }]);
  const agent = named ? agents.find(({ name }) => name === named) : engine.agentIn(idOf(channel));
  if (!agent && named)
    refuse(
      "agent",
      `There is no agent "${named}".${didYouMean(
        named,
        agents.map(({ name }) => name),
      )}`,
    );
  if (!agent) refuse("channel", `No agent works in ${channel}. Name one under \`agent\`.`);

  const errand = { channel: idOf(channel), agent: agent?.name, owner };
  if (!runbook) return { ...errand, text: prompt };
  const usable = (agent ? runbooksFor(agent, books) : []).map(({ name }) => name);
  if (!usable.includes(runbook)) {
    const fix =
      didYouMean(runbook, usable) || " List its file under `runbooks`, and give the agent its toolsets.";
    refuse("runbook", `"${agent?.name}" has no runbook "${runbook}".${fix}`);
  }
  return { ...errand, text: `runbook ${runbook}`, planner: "runbook", input: { runbook, labels } };
}
