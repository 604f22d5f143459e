import type { Scheduler } from "../../core/scheduler.ts";
import { didYouMean } from "../../core/words.ts";
import { runbooksFor } from "../../planners/runbook/runbook.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature } from "../feature.ts";
import { scheduleCommand } from "./command.ts";
import type { ScheduleSettings } from "./config.ts";
import { lastRun, ScheduledRequest, startRun } from "./start-run.ts";

interface Deps extends Uses<"reject" | "idOf" | "agents" | "runbooks" | "engine" | "store"> {
  settings: ScheduleSettings;
  openScheduler: () => Promise<Scheduler>;
  /** In the playground the tools are real, so a schedule runs only when someone asks for it. */
  playground: boolean;
}

/** Starts a prompt or a runbook at set times. */
export function schedulesFeature(deps: Deps): Feature {
  const schedules = Object.entries(deps.settings.schedules).map(([id, schedule]) => ({
    id,
    when: schedule.time,
    data: requestOf(deps, id, schedule),
  }));
  if (deps.playground) return { commands: [scheduleCommand(deps, schedules)] };
  return {
    async start() {
      const scheduler = await deps.openScheduler();
      const removed = await scheduler.replaceAll(schedules);
      await deps.store.write(...removed.map((id) => lastRun(id).delete()));
      scheduler.work(async (name, data, plannedAt) => {
        await startRun(deps, name, ScheduledRequest.parse(data), plannedAt);
      });
      return () => scheduler.drain();
    },
  };
}

function requestOf(
  { reject, engine, agents, runbooks, idOf }: Deps,
  id: string,
  schedule: ScheduleSettings["schedules"][string],
): ScheduledRequest {
  const { channel, agent: named, owner, prompt = "", runbook, labels = {}, time } = schedule;
  const refuse = (key: string, message: string): void => reject([{ path: ["schedules", id, key], message }]);
  const agent = named ? agents.find(({ name }) => name === named) : engine.agentIn(idOf(channel));
  if (!agent && named) refuse("agent", `There is no agent "${named}".${didYouMean(named, agents)}`);
  if (!agent) refuse("channel", `No agent works in ${channel}. Name one under \`agent\`.`);

  const request = {
    channel: idOf(channel),
    agent: agent?.name,
    owner,
    timeZone: "zone" in time ? time.zone : undefined,
  };
  if (!runbook) return { ...request, text: prompt };
  const usable = (agent ? runbooksFor(agent, runbooks) : []).map(({ name }) => name);
  if (!usable.includes(runbook)) {
    const fix =
      didYouMean(runbook, usable) || " List its file under `runbooks`, and give the agent its toolsets.";
    refuse("runbook", `"${agent?.name}" has no runbook "${runbook}".${fix}`);
  }
  return { ...request, text: `runbook ${runbook}`, planner: "runbook", input: { runbook, labels } };
}
