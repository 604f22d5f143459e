import type { Agent } from "../core/planner.ts";
import { entriesOf, type Need, type Policy, type Rule, type Selector, type Total } from "../core/policy.ts";
import type { ChannelIds } from "../features/feature.ts";
import { FEATURE_CONFIGS } from "./config/features.ts";
import type { Settings, Team } from "./config/schema.ts";
import { scopeOf } from "./scope.ts";

type RuleSettings = Settings["rules"][number];

const DAY_MS = 86_400_000;

const REASONS = {
  write: "This tool can change things, and no rule lets it run unasked.",
  ask: "A rule asks for approval of this call.",
  deny: "A rule forbids calls like this.",
  allow: "A rule allows this call.",
};

const asWritten: ChannelIds = (entry) => entry;

export function policyOf(settings: Settings, idOf = asWritten): Policy {
  const channels = ({ only, except }: Selector): Selector => ({
    only: only?.map(idOf),
    except: except?.map(idOf),
  });
  const teamOf = (index: number): Team | undefined =>
    settings.teams.find(({ rules }) => rules.includes(index));
  function positionOf(index: number): string {
    const team = teamOf(index);
    return team ? `rule ${team.rules.indexOf(index) + 1} of ${team.file}` : `rule ${index + 1}`;
  }
  const totals = Object.entries(settings.totals).map(([name, total]): Total => ({ name, ...total }));
  return {
    scope: scopeOf(settings, Object.fromEntries(channelsIn(settings).map((entry) => [entry, idOf(entry)]))),
    rules: settings.rules.map((rule, index): Rule => ({
      tools: rule.tools,
      when: rule.when,
      previewWhen: rule.preview?.when,
      totals: totals.flatMap((total) => {
        const bounds = rule.totals[total.name];
        return bounds ? [{ total, bounds }] : [];
      }),
      origins: rule.origins,
      during: rule.during,
      agents: rule.agents,
      ownAgents: teamOf(index)?.agents,
      channels: channels(rule.channels),
      requesters: rule.requesters,
      decision: rule.decision,
      need: needOf(settings, rule.id ?? positionOf(index), {
        ...rule,
        reason: rule.reason ?? REASONS[rule.decision],
      }),
      approverTable: Array.isArray(rule.approvers) ? undefined : rule.approvers,
      justification: rule.justification,
      summary: rule.summary,
    })),
    totals,
    maxUnasked: Object.fromEntries(
      Object.entries(settings.agents).map(([name, agent]) => [name, agent.max_unasked]),
    ),
    untrusted: Object.entries(settings.toolsets).flatMap(([name, { untrusted }]) =>
      untrusted.map((pattern) => `${name}.${pattern}`),
    ),
    fallback: needOf(settings, "the default", { reason: REASONS.write }),
    admins: settings.admins,
    guests: settings.guests,
    limits: settings.limits,
  };
}

function needOf(top: Settings, source: string, rule: Partial<RuleSettings> & { reason: string }): Need {
  const { reason, quorum = 1, approvers, grant, varies, preview, expires = top.expires ?? DAY_MS } = rule;
  return {
    source,
    reason,
    approvers: (Array.isArray(approvers) ? approvers : approvers?.otherwise) ?? top.approvers,
    quorum,
    selfApproval: rule.self_approval ?? top.self_approval ?? quorum === 1,
    expires: expires === "never" ? undefined : expires,
    remindAfter: rule.remind_after ?? top.remind_after,
    // A rule that names its own approvers does not inherit `escalate`, which would let other people approve it.
    escalate: rule.escalate ?? (approvers ? undefined : top.escalate),
    grant,
    varies,
    preview: preview && { tool: preview.tool, args: preview.args },
  };
}

export function agentsOf({ agents }: Settings, idOf = asWritten): Agent[] {
  return Object.entries(agents).map(([name, agent]) => ({
    name,
    instruction: agent.instruction,
    toolsets: agent.toolsets,
    channels: [...agent.channels, ...agent.alerts].map(idOf),
    dm: agent.dm,
    mentionOnly: agent.mention_only,
    maxModelCalls: agent.max_model_calls,
  }));
}

/** Every channel that the config names. */
export function channelsIn(settings: Settings): string[] {
  const { agents, rules, suggestions } = settings;
  return distinct([
    settings.approval_channel,
    ...Object.values(agents).flatMap(({ channels }) => channels),
    ...rules.flatMap(({ channels }) => entriesOf(channels)),
    ...FEATURE_CONFIGS.flatMap(({ channels }) => channels?.(settings) ?? []),
    ...suggestions.map(({ channel }) => channel),
  ]).filter((entry) => entry !== "*");
}

/** Every user and user group that the config names. */
export function peopleIn(settings: Settings): string[] {
  return whoIsNamed(settings).filter((entry) => /^[@UWS]/.test(entry));
}

/** Every entry that stands for whoever is on call, or for the owner of a service. */
export function onCallEntriesIn(settings: Settings): string[] {
  return whoIsNamed(settings).filter((entry) => /^(?:oncall|owner)/.test(entry));
}

/** A rule's list of approvers, or each list in its table. */
export function approverLists(approvers: RuleSettings["approvers"] = []): string[][] {
  return Array.isArray(approvers)
    ? [approvers]
    : [...Object.values(approvers.table), approvers.otherwise ?? []];
}

/** Every entry that a card can be sent to. */
export function approversIn(settings: Settings): string[] {
  return distinct(
    [settings, ...settings.rules].flatMap(({ approvers, escalate }) => [
      ...approverLists(approvers).flat(),
      ...(escalate?.to ?? []),
    ]),
  );
}

function whoIsNamed(settings: Settings): string[] {
  const { admins, guests, agents, rules } = settings;
  return distinct([
    ...approversIn(settings),
    ...admins,
    ...guests,
    ...Object.values(agents).flatMap(({ dm }) => (Array.isArray(dm) ? dm : [])),
    ...rules.flatMap(({ requesters }) => entriesOf(requesters)),
    ...FEATURE_CONFIGS.flatMap(({ people }) => people?.(settings) ?? []),
  ]);
}

function distinct(entries: (string | undefined)[]): string[] {
  return [...new Set(entries.filter((entry) => entry !== undefined))];
}
