import type { Command } from "../../core/planner.ts";
import { askerOf } from "../asker-of.ts";
import { startRun, type ScheduledRequest, type ScheduleDeps } from "./start-run.ts";

/** For the playground only: in a real workspace, it would let anyone act with a schedule's rights. */
export function scheduleCommand(
  deps: ScheduleDeps,
  schedules: { id: string; data: ScheduledRequest }[],
): Command {
  const named = (rest: string): (typeof schedules)[number] | undefined =>
    schedules.find(({ id }) => id === rest) ??
    schedules.find(({ id }) => id.toLowerCase() === rest.toLowerCase());
  return {
    name: "schedule",
    usage: "schedule NAME",
    example: schedules[0] && `schedule ${schedules[0].id}`,
    group: "Tools",
    summary: "runs a schedule once; in the playground none runs by itself",
    takes: (rest) => !/\s/.test(rest),
    async next(rest, context) {
      askerOf(context);
      const schedule = named(rest);
      if (!schedule)
        return { text: `Name one of: ${schedules.map(({ id }) => `\`${id}\``).join(", ")}.`, failed: true };
      const started = await startRun(deps, schedule.id, schedule.data, context.run.request.at);
      return {
        text: started
          ? `Started \`${schedule.id}\`. It answers in its own channel.`
          : `The last run of \`${schedule.id}\` is still open, so no other was started.`,
      };
    },
  };
}
