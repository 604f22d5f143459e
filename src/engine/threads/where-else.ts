import type { PlanContext } from "../../core/planner.ts";
import type { Run } from "../../core/thread.ts";
import { canSee, mayShow } from "../../core/visibility.ts";
import { listed } from "../../core/words.ts";
import type { WorkerDeps } from "../deps.ts";
import { route } from "./admit.ts";

const MOST_CHANNELS = 5;

/** See `PlanContext.whereElse`. */
export async function whereElse(
  deps: WorkerDeps,
  { agent: own, request }: Run,
  have: Parameters<PlanContext["whereElse"]>[0],
): Promise<string> {
  const { agents, directory, toolbox } = deps;
  const { requester } = request;
  if (requester.kind !== "person") return "";
  const others = agents.filter((agent) => agent.name !== own && have(agent, toolbox.list(agent.toolsets)));

  const nameIfKnown = async (channel: string): Promise<string[]> => {
    const source = { place: { channel } };
    // The answer may be posted, so its other readers count as much as the asker.
    const mayKnow =
      (await mayShow(directory, source, request)) && (await canSee(directory, requester.id, source));
    const name = mayKnow && (await directory.channel(channel)).name;
    return name ? [`**#${name}**`] : [];
  };
  const channels = others.flatMap((agent) => agent.channels);
  const names = (await Promise.all(channels.filter((id) => id !== "*").map(nameIfKnown))).flat();
  const inDirect = await route(deps, { requester, place: { channel: requester.id, direct: true } });
  const places = [
    ...names.slice(0, MOST_CHANNELS),
    ...(channels.includes("*") ? ["a channel that has no agent of its own"] : []),
    ...(inDirect && others.includes(inDirect) ? ["a direct message"] : []),
  ];
  return places.length > 0 ? ` Another agent has it: ask in ${listed(places, "or")}.` : "";
}
