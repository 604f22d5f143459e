import { nameMatcher } from "../../core/patterns.ts";
import type { Flaw } from "../../engine/index.ts";
import type { ChannelIds } from "../../features/feature.ts";
import { Catalogue, isPattern, isSame } from "../../servers/ops/catalogue.ts";
import { settingsSchema } from "../../servers/ops/settings.ts";
import type { Settings, Team } from "./schema.ts";

/** Finds what would let an included file reach past its own agents. What its rules may do is in `decide`. */
export function teamFlaws(settings: Settings): Flaw[] {
  return [
    ...settings.teams.flatMap((team) => [...ruleFlaws(settings, team), ...modelFlaws(settings, team)]),
    ...serviceFlaws(settings),
    ...placeFlaws(settings, (entry) => entry),
  ];
}

function ruleFlaws({ rules }: Settings, team: Team): Flaw[] {
  return rules.flatMap(({ decision, agents, totals }, index): Flaw[] => {
    if (!team.rules.includes(index))
      return Object.keys(totals)
        .filter((name) => team.totals.includes(name))
        .map((name) => ({
          path: ["rules", index, "totals", name],
          message:
            "This total is another file's, which could change how it is counted. Move it to the main file.",
          also: ["totals", name],
        }));
    if (decision !== "allow") return [];
    const other = agents.only?.find((name) => !team.agents.includes(name));
    const message = "An included file can allow only the calls of its own agents";
    const path = ["rules", index, "agents"];
    if (other) return [{ path, message: `${message}, and "${other}" is not one.`, also: ["agents", other] }];
    return team.agents.length > 0
      ? []
      : [{ path: ["rules", index, "decision"], message: `${message}, and this has none.` }];
  });
}

function modelFlaws({ agents }: Settings, team: Team): Flaw[] {
  return team.agents
    .filter((name) =>
      [agents[name]?.model, agents[name]?.model?.fallback].some((model) => model?.api_key ?? model?.headers),
    )
    .map((name) => ({
      path: ["agents", name, "model"],
      message: "`api_key` and `headers` hold secrets, which only the main file can have.",
    }));
}

/** Every agent with the ops toolset sees a team's services, so these must not touch another's. */
function serviceFlaws({ teams, toolsets }: Settings): Flaw[] {
  const toolset = teams.find(({ services }) => services.names.length > 0)?.services.toolset;
  // Settings that are not well formed are refused when the toolset opens.
  const ops = toolset && settingsSchema.safeParse(toolsets[toolset]?.settings).data;
  if (!ops) return [];
  const { configured } = new Catalogue(ops);
  const pathOf = (name: string): Flaw["path"] => ["toolsets", toolset, "settings", "services", name];
  return teams.flatMap(({ services: { names } }) =>
    names.flatMap((name): Flaw[] => {
      const flaw = (message: string, other?: string): Flaw[] => [
        { path: pathOf(name), message, also: other === undefined ? undefined : pathOf(other) },
      ];
      if (isPattern(name)) return flaw("A pattern could match other teams' services. Name each service.");
      const { defaults, environments = {} } = ops.services[name] ?? {};
      const layers = [defaults, ...Object.values(environments)];
      if (layers.some((layer) => Object.values(layer?.commands ?? {}).some(Boolean)))
        return flaw(
          "`commands` run with all of the bot's rights, so only the main file can give them. Put them in its `defaults`, with {service}.",
        );
      const pattern = Object.keys(ops.services).find(
        (other) => isPattern(other) && nameMatcher([other])(name),
      );
      if (pattern) return flaw(`The pattern "${pattern}" already has this service.`, pattern);
      const own = configured.filter(({ service }) => service === name);
      const twin = configured.find(
        (other) => !names.includes(other.service) && own.some((target) => overlaps(other, target)),
      );
      return twin
        ? flaw(
            `This has the workload or the labels of ${twin.title}, and would get round the rules that name it.`,
            twin.service,
          )
        : [];
    }),
  );
}

function overlaps(other: Catalogue["configured"][number], target: typeof other): boolean {
  const { context, namespace, deployment = target.service } = target.kubernetes ?? {};
  if (!isPattern(other.service) || !other.kubernetes || !namespace) return isSame(other, target);
  const wanted = other.kubernetes;
  return (
    wanted.context === context &&
    nameMatcher([wanted.namespace])(namespace) &&
    nameMatcher([wanted.deployment ?? other.service])(deployment)
  );
}

/** Finds the channels, people and schedules that two files lay claim to. A `#name` may be an id, so the start asks again. */
export function placeFlaws({ teams, agents, schedules }: Settings, idOf: ChannelIds): Flaw[] {
  const fileOf = (agent: string): Team | undefined => teams.find((team) => team.agents.includes(agent));
  const flaws: Flaw[] = [];
  const claims = new Map<string, { agent: string; path: Flaw["path"] }>();
  for (const [agent, { channels, alerts, dm }] of Object.entries(agents)) {
    for (const [key, entries] of Object.entries({ channels, alerts, dm: Array.isArray(dm) ? dm : [] })) {
      for (const entry of entries) {
        const path = ["agents", agent, key];
        const first = claims.get(idOf(entry)) ?? { agent, path };
        claims.set(idOf(entry), first);
        const message = `"${first.agent}" already has "${entry}". Only one agent can.`;
        if (fileOf(first.agent) !== fileOf(agent)) flaws.push({ path, message, also: first.path });
      }
    }
  }
  for (const [name, { channel, agent }] of Object.entries(schedules)) {
    const team = teams.find((each) => each.schedules.includes(name));
    const holder = claims.get(idOf(channel));
    const runner = agent ?? (holder ?? claims.get("*"))?.agent;
    const refuse = (key: string, message: string, also: Flaw["path"]): number =>
      flaws.push({ path: ["schedules", name, key], message, also });
    if (runner === undefined || !Object.hasOwn(agents, runner)) continue;
    if (team && fileOf(runner) !== team)
      refuse(
        agent ? "agent" : "channel",
        `This would run as "${runner}". An included file can schedule only its own agents.`,
        ["agents", runner],
      );
    else if (team && holder && fileOf(holder.agent) !== team)
      refuse("channel", `${channel} belongs to "${holder.agent}".`, holder.path);
    else if (!team && !agent && fileOf(runner))
      refuse(
        "channel",
        `An included file gives this channel to "${runner}". Say who runs this under \`agent\`.`,
        ["agents", runner],
      );
  }
  return flaws;
}
