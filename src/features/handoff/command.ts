import type { Approval } from "../../core/approval.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import { showable, type Placed } from "../../core/visibility.ts";
import { count, duration, elapsed, quoted } from "../../core/words.ts";
import { toOutbox } from "../../engine/index.ts";
import { allGroups, type Episode } from "../alerts/episodes.ts";
import { listIncidents } from "../incidents/card.ts";
import { openIncidents, type Incident, type IncidentDeps } from "../incidents/incidents.ts";
import { firingOf, listFiring, unposted, type AlertGroupAt } from "./firing.ts";

const HOUR_MS = 3_600_000;
const PERIOD = /^(?:(\d{1,3})\s*(h|d)[a-z]*)?$/i;
const SHOWN = { approvals: 10, alerts: 5 };

/** Said every time, so that it does not reveal whether anything was left out. */
const SCOPE = "_This leaves out private places that cannot be shown here._";

/** What goes on, across all agents. */
interface Overview {
  groups: AlertGroupAt[];
  incidents: Incident[];
  approvals: Approval[];
}

/** What the next shift needs to know. A schedule with `prompt: handoff` posts it. */
export function handoffCommand(deps: IncidentDeps): Command {
  return {
    name: "handoff",
    usage: "handoff [24h]",
    example: "handoff 12h",
    group: "On call",
    summary: "lists what is firing, open incidents, waiting approvals and noisy alerts",
    takes: (rest) => PERIOD.test(rest),
    async next(rest, context) {
      const [, amount = "24", unit = "h"] = PERIOD.exec(rest) ?? [];
      const period = Number(amount) * HOUR_MS * (unit.toLowerCase() === "d" ? 24 : 1);
      const [groups, incidents, approvals] = await Promise.all([
        allGroups(deps.store),
        openIncidents(deps.store),
        deps.engine.controls.pending(500),
      ]);
      const all = { groups, incidents, approvals };
      const here = await showableOf(deps, all, context.run.request);
      await tellTheRest(deps, context, without(all, here), period);
      const sections = await sectionsOf(deps, here, period, await unposted(deps.lookUp, context, groups));
      const body = sections.map(([title, list]) => (list ? `**${title}**\n${list}` : `**${title}:** none`));
      return { text: ["**Shift handoff**", ...body, SCOPE].join("\n\n") };
    },
  };
}

async function showableOf({ directory }: IncidentDeps, all: Overview, to: Placed): Promise<Overview> {
  const [groups, incidents, approvals] = await Promise.all([
    showable(directory, all.groups, to),
    showable(directory, all.incidents, to),
    showable(directory, all.approvals, to),
  ]);
  return { groups, incidents, approvals };
}

function without(all: Overview, shown: Overview): Overview {
  const gone = new Set<object>([...shown.groups, ...shown.incidents, ...shown.approvals]);
  const left = <T extends object>(things: T[]): T[] => things.filter((thing) => !gone.has(thing));
  return { groups: left(all.groups), incidents: left(all.incidents), approvals: left(all.approvals) };
}

/** Sends the person who asked a direct message with what they may see and the channel may not. */
async function tellTheRest(
  deps: IncidentDeps,
  { run }: PlanContext,
  rest: Overview,
  period: number,
): Promise<void> {
  const { requester } = run.request;
  if (requester.kind !== "person") return;
  const place = { channel: requester.id, direct: true };
  const sections = await sectionsOf(deps, await showableOf(deps, rest, { place, requester }), period);
  const body = sections.flatMap(([title, list]) => (list ? [`**${title}**\n${list}`] : []));
  if (body.length === 0) return;
  const text = ["**Shift handoff:** the rest, from places that only some can see.", ...body].join("\n\n");
  const id = `handoff:${run.id}`;
  await deps.engine.once(id, [toOutbox(id, { kind: "reply", place, requester, text })]);
}

async function sectionsOf(
  deps: IncidentDeps,
  { groups, incidents, approvals }: Overview,
  period: number,
  alsoFiring = "",
): Promise<[title: string, list: string][]> {
  const [firing, open, waiting] = await Promise.all([
    listFiring(deps.board, firingOf(groups)),
    listIncidents(deps, incidents),
    listApprovals(deps, approvals.toReversed()),
  ]);
  return [
    ["Firing now", `${firing}\n${alsoFiring}`.trim()],
    ["Open incidents", open],
    ["Waiting for approval", waiting],
    [
      `Noisy alerts in the last ${duration(period).replace(/^1 /, "")}`,
      noisyAlerts(groups, Date.now() - period),
    ],
  ];
}

/** Without their arguments, which are for the channels that their cards are in. */
async function listApprovals({ board }: IncidentDeps, waiting: Approval[]): Promise<string> {
  const line = async ({ tool, place, createdAt }: Approval): Promise<string> => {
    const url = place.direct || !place.thread ? undefined : await board.linkTo(place).catch(() => undefined);
    return `- \`${tool}\`, for ${elapsed(Date.now() - createdAt)}${url ? `, in [this thread](${url})` : ""}`;
  };
  const rest = waiting.length > SHOWN.approvals ? [`- and ${waiting.length - SHOWN.approvals} more`] : [];
  return [...(await Promise.all(waiting.slice(0, SHOWN.approvals).map(line))), ...rest].join("\n");
}

function noisyAlerts(groups: AlertGroupAt[], since: number): string {
  const total = (episodes: Episode[]): number => episodes.reduce((sum, episode) => sum + episode.count, 0);
  return groups
    .map(({ episodes }) => episodes.filter(({ heardAt }) => heardAt >= since))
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
