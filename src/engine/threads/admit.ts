import { isAmong, whyRefused } from "../../core/directory.ts";
import type { Agent, Planner } from "../../core/planner.ts";
import type { Policy } from "../../core/policy.ts";
import { nameOf, type Place, type Request } from "../../core/request.ts";
import { runId } from "../../core/thread.ts";
import type { WorkerDeps } from "../deps.ts";
import { spend } from "../gate/limits.ts";

/** Takes the commands that must work anywhere, such as `pause`. It has no tools, so it grants nothing. */
export const NO_AGENT: Agent = {
  name: "Countersign itself",
  instruction: "",
  toolsets: [],
  channels: [],
  dm: false,
  mentionOnly: true,
  maxModelCalls: 0,
};

const SHARED =
  "This channel is shared with another organisation, so I do not answer here. Ask somewhere else, or have an admin name this channel in an agent's `channels`.";

export type Admission =
  | { agent: Agent; planner: Planner; author: string; timeZone?: string }
  | { refusal: string };

/** Whether a requester may ask here, and who answers. It counts towards their rate limit. */
export async function admit(deps: WorkerDeps, request: Request): Promise<Admission> {
  const { requester, place } = request;
  const routed = await route(deps, request);
  const exposed = routed !== undefined && (await isSharedViaWildcard(deps, request, routed));
  const agent = (exposed ? undefined : routed) ?? (request.planner === "command" ? NO_AGENT : undefined);
  let author = nameOf(requester);
  let { timeZone } = request;
  if (requester.kind === "person") {
    const person = await deps.directory.person(requester.id);
    const refusal = whyRefused(person, outsidersAllowed(deps.policy, place, agent));
    if (refusal) return { refusal };
    ({ name: author, timeZone } = person);
  }
  if (!agent && exposed) return { refusal: SHARED };
  if (!agent) {
    const refusal = place.direct
      ? "No agent takes direct messages from you. Ask in a channel, or have an admin add you to an agent's `dm`."
      : "No agent works in this channel. An admin can add it to an agent's `channels`.";
    return { refusal };
  }
  const planner = deps.planners.find((each) =>
    request.planner ? each.name === request.planner : each.accepts(request, agent),
  );
  if (!planner) return { refusal: "Nothing here can answer that. Say `help` to see what can." };
  const refusal = await whyOverLimit(deps, request);
  return refusal ? { refusal } : { agent, planner, author, timeZone };
}

/** The guests and people from other organisations who may ask an agent in a place. */
export function outsidersAllowed({ guests }: Policy, { direct }: Place, agent?: Agent): string[] {
  return direct && Array.isArray(agent?.dm) ? [...guests, ...agent.dm] : guests;
}

async function whyOverLimit(
  { policy, store, directory }: WorkerDeps,
  request: Request,
): Promise<string | undefined> {
  const { kind, id } = request.requester;
  const rate = policy.limits.person;
  // An admin must always be able to say `pause`.
  if (!rate || kind !== "person" || (await isAmong(directory, id, policy.admins))) return undefined;
  const limit = await spend(store, `person:${id}`, rate, runId(request));
  return limit && `You have reached the limit of requests, ${limit}. Try again later.`;
}

/** Whether another organisation reads the channel, and the agent is there only through `*`. */
async function isSharedViaWildcard(
  { directory }: WorkerDeps,
  { agent, place, shared }: Request,
  { channels }: Agent,
): Promise<boolean> {
  if (agent || place.direct || channels.includes(place.channel)) return false;
  return shared ?? (await directory.channel(place.channel)).shared;
}

/** A named channel beats `*`, and a list of people beats `dm: true`. */
export async function route(
  { agents, directory }: WorkerDeps,
  { agent, place, requester }: Pick<Request, "agent" | "place" | "requester">,
): Promise<Agent | undefined> {
  if (agent) return agents.find(({ name }) => name === agent);
  if (!place.direct) return agentIn(agents, place.channel);
  for (const each of agents) {
    if (Array.isArray(each.dm) && (await isAmong(directory, requester.id, each.dm))) return each;
  }
  return agents.find(({ dm }) => dm === true);
}

export function agentIn(agents: readonly Agent[], channel: string): Agent | undefined {
  return (
    agents.find(({ channels }) => channels.includes(channel)) ??
    agents.find(({ channels }) => channels.includes("*"))
  );
}
