import { z } from "zod";
import { entriesOf } from "../../core/policy.ts";
import { didYouMean } from "../../core/words.ts";
import type { Path } from "../../core/yaml-file.ts";
import { agentConfig } from "../../features/agent/config.ts";
import { FEATURE_CONFIGS, featureKeys } from "./features.ts";
import { defaults, limits, rule, total } from "./rules.ts";
import { toolset } from "./toolsets.ts";
import {
  approver,
  channel,
  channelOrAll,
  duration,
  either,
  flag,
  listOf,
  name,
  person,
  section,
  text,
  userId,
  wholeNumber,
} from "../../features/config-values.ts";

const agent = section({
  instruction: text.default(""),
  ...agentConfig.agent,
  toolsets: listOf(z.string()).default([]),
  channels: listOf(channelOrAll).default([]),
  dm: either(Array.isArray, flag, listOf(person)).default(false),
  mention_only: flag.default(false),
  max_model_calls: wholeNumber.default(20),
  max_unasked: either(
    (value) => value === 0 || value === "0",
    wholeNumber,
    z.coerce.number<number | string>().max(0),
  ).default(10),
  ...featureKeys("agent"),
});

const suggestion = section({
  label: text,
  text,
  channel: channel.optional(),
  needs_model: flag.default(false),
});

export const include = listOf(
  z.string("Give the path of a file, or a pattern such as teams/*.yml.").trim().min(1),
).default([]);

const keys = section({
  include,
  ...agentConfig.top,
  approvers: listOf(approver).default([]),
  admins: listOf(person).default([]),
  guests: listOf(userId).default([]),
  approval_channel: channel.optional(),
  ...defaults,
  retention: duration.prefault("30d"),
  takeover_after: duration.prefault("10s").refine((ms) => ms >= 200, "Write 200ms or more."),
  limits: limits.prefault({}),
  toolsets: z.record(name, toolset).default({}),
  agents: z
    .record(name, agent, "Add at least one agent.")
    .refine((agents) => Object.keys(agents).length > 0, "Add at least one agent."),
  totals: z.record(name, total).default({}),
  rules: z.array(rule, "Write a list of rules, each starting with a dash.").default([]),
  ...featureKeys("top"),
  suggestions: z.array(suggestion).default([]),
});

/** What one included file owns. */
export interface Team {
  /** From the main file's folder. */
  file: string;
  agents: string[];
  schedules: string[];
  totals: string[];
  /** The ops toolset, and the names in it. */
  services: { toolset: string; names: string[] };
  /** By their indexes among all rules. */
  rules: number[];
}

export type Settings = z.output<typeof keys> & { teams: Team[] };

export const schema = keys.superRefine(checkReferences, { when: ({ issues }) => issues.length === 0 });

function checkReferences(settings: z.output<typeof keys>, context: z.RefinementCtx): void {
  const { agents, toolsets, rules } = settings;
  const refuse = (path: Path, message: string, also?: Path): void =>
    context.addIssue({ code: "custom", path, message, params: { also } });
  function mustExist(names: string[], kind: string, among: object, path: Path): void {
    const known = Object.keys(among);
    for (const each of names)
      if (!known.includes(each)) refuse(path, `There is no ${kind} "${each}".${didYouMean(each, known)}`);
  }

  const claimed = new Map<string, string>();
  for (const [name, agent] of Object.entries(agents)) {
    mustExist(agent.toolsets, "toolset", toolsets, ["agents", name, "toolsets"]);
    for (const place of new Set([...agent.channels, ...agent.alerts, ...(agent.dm === true ? ["dm"] : [])])) {
      const other = claimed.get(place);
      if (other)
        refuse(
          ["agents", name, place === "dm" ? "dm" : "channels"],
          `"${other}" already has ${place === "dm" ? "`dm: true`" : `"${place}"`}. Only one agent can.`,
          ["agents", other, place === "dm" ? "dm" : "channels"],
        );
      claimed.set(place, name);
    }
  }
  for (const { path, message } of FEATURE_CONFIGS.flatMap(({ flaws }) => flaws?.(settings) ?? []))
    refuse(path, message);
  for (const [index, { id, totals, agents: chosen }] of rules.entries()) {
    mustExist(Object.keys(totals), "total", settings.totals, ["rules", index, "totals"]);
    const first = rules.findIndex((other) => other.id === id);
    if (id !== undefined && first < index)
      refuse(["rules", index, "id"], `Another rule already has the id "${id}".`, ["rules", first, "id"]);
    mustExist(entriesOf(chosen), "agent", agents, ["rules", index, "agents"]);
  }
}
