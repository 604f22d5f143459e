import type { Approval } from "../../core/approval.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Store } from "../../storage/index.ts";
import { showable } from "../../core/visibility.ts";
import { count, duration } from "../../core/words.ts";
import { heardSince, type Episode } from "../alerts/episodes.ts";
import { listOpen } from "../incidents/card.ts";
import type { IncidentDeps } from "../incidents/deps.ts";
import { elapsed } from "../oncall/elapsed.ts";
import { quoted } from "../oncall/outside-text.ts";

const HOUR_MS = 3_600_000;
const PERIOD = /^(?:(\d{1,3})\s*(h|d)[a-z]*)?[.!]?$/i;
const SHOWN = { approvals: 10, alerts: 5 };

/** Said every time, so that it does not reveal whether anything was left out. */
const SCOPE = "_This leaves out private places that cannot be shown here._";

type HandoffDeps = IncidentDeps & { store: Store };

/** What the next shift needs to know. A schedule with `prompt: handoff` posts it. */
export function handoffCommand(deps: HandoffDeps): Command {
  return {
    name: "handoff",
    usage: "handoff [24h]",
    summary: "lists open incidents, waiting approvals and noisy alerts",
    takes: (rest) => PERIOD.test(rest),
    async next(rest, context) {
      const [, amount = "24", unit = "h"] = PERIOD.exec(rest) ?? [];
      const period = Number(amount) * HOUR_MS * (unit.toLowerCase() === "d" ? 24 : 1);
      const [incidents, approvals, alerts] = await Promise.all([
        listOpen(deps, context.run.request),
        waitingApprovals(deps, context),
        noisyAlerts(deps, context, Date.now() - period),
      ]);
      const sections = {
        "Open incidents": incidents,
        "Waiting for approval": approvals,
        [`Noisy alerts in the last ${duration(period).replace(/^1 /, "")}`]: alerts,
      };
      const body = Object.entries(sections).map(([title, list]) =>
        list ? `**${title}**\n${list}` : `**${title}:** none`,
      );
      return { text: ["**Shift handoff**", ...body, SCOPE].join("\n\n") };
    },
  };
}

/** Only this agent's, and without their arguments, which are for the channels that their cards are in. */
async function waitingApprovals(
  { engine, board, directory }: HandoffDeps,
  { agent, run }: PlanContext,
): Promise<string> {
  const own = (await engine.controls.pending(500)).filter((approval) => approval.agent === agent.name);
  const waiting = (await showable(directory, own, run.request)).reverse();
  const line = async ({ tool, place, createdAt }: Approval): Promise<string> => {
    const url = place.direct || !place.thread ? undefined : await board.linkTo(place).catch(() => undefined);
    return `- \`${tool}\`, for ${elapsed(Date.now() - createdAt)}${url ? `, in [this thread](${url})` : ""}`;
  };
  const rest = waiting.length > SHOWN.approvals ? [`- and ${waiting.length - SHOWN.approvals} more`] : [];
  return [...(await Promise.all(waiting.slice(0, SHOWN.approvals).map(line))), ...rest].join("\n");
}

async function noisyAlerts(
  { store, directory }: HandoffDeps,
  { run }: PlanContext,
  since: number,
): Promise<string> {
  const total = (episodes: Episode[]): number => episodes.reduce((sum, episode) => sum + episode.count, 0);
  return (await showable(directory, await heardSince(store, since), run.request))
    .map(({ episodes }) => episodes)
    .filter((episodes) => total(episodes) > 1)
    .sort((a, b) => total(b) - total(a))
    .slice(0, SHOWN.alerts)
    .map((episodes) => {
      const open = episodes.filter(({ ended }) => !ended).length;
      const state = open > 0 ? `${open} not resolved` : "resolved";
      return `- ${quoted(episodes[0]?.first.name ?? "")}: fired ${count(total(episodes), "time")}, ${state}`;
    })
    .join("\n");
}
