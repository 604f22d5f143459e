import type { Agent } from "../core/planner.ts";
import type { Need, Policy, Selector } from "../core/policy.ts";
import type { Settings } from "./config/schema.ts";

const DAY_MS = 86_400_000;

const REASONS = {
  write: "This tool can change things, and no rule lets it run unasked.",
  ask: "A rule asks for approval of this call.",
  deny: "A rule forbids calls like this.",
  allow: "A rule allows this call.",
};

/** Turns a channel's `#name` into its id. */
export type ChannelIds = (entry: string) => string;

const asWritten: ChannelIds = (entry) => entry;

export function policyOf(settings: Settings, idOf = asWritten): Policy {
  const channels = ({ only, except }: Selector): Selector => ({
    only: only?.map(idOf),
    except: except?.map(idOf),
  });
  return {
    rules: settings.rules.map((rule, index) => ({
      ...rule,
      channels: channels(rule.channels),
      need: needOf(settings, `rule ${index + 1}`, { ...rule, reason: rule.reason ?? REASONS[rule.decision] }),
    })),
    fallback: needOf(settings, "the default", { reason: REASONS.write }),
    admins: settings.admins,
    guests: settings.guests,
    limits: settings.limits,
  };
}

function needOf(
  top: Settings,
  source: string,
  rule: Partial<Settings["rules"][number]> & { reason: string },
): Need {
  const { reason, quorum = 1, grant, preview, expires = top.expires ?? DAY_MS } = rule;
  return {
    source,
    reason,
    approvers: rule.approvers ?? top.approvers,
    quorum,
    selfApproval: rule.self_approval ?? quorum === 1,
    expires: expires === "never" ? undefined : expires,
    remindAfter: rule.remind_after ?? top.remind_after,
    // Whom the usual approvers escalate to has no say over a rule that names its own.
    escalate: rule.escalate ?? (rule.approvers ? undefined : top.escalate),
    grant,
    preview,
  };
}

export function agentsOf({ agents }: Settings, idOf = asWritten): Agent[] {
  return Object.entries(agents).map(([name, agent]) => ({
    name,
    instruction: agent.instruction,
    toolsets: agent.toolsets,
    channels: agent.channels.map(idOf),
    dm: agent.dm,
    mentionOnly: agent.mention_only,
    maxModelCalls: agent.max_model_calls,
  }));
}

/** Every channel that the config names. */
export function channelsIn({ agents, rules, approval_channel }: Settings): string[] {
  const lists = [
    approval_channel ?? [],
    ...Object.values(agents).map(({ channels }) => channels),
    ...rules.map(({ channels }) => channels.only ?? channels.except ?? []),
  ];
  return [...new Set(lists.flat())].filter((entry) => entry !== "*");
}

/** Every user and user group that the config names. */
export function peopleIn({ approvers, admins, guests, escalate, agents, rules }: Settings): string[] {
  const lists = [
    approvers,
    admins,
    guests,
    escalate?.to,
    ...Object.values(agents).map(({ dm }) => (Array.isArray(dm) ? dm : [])),
    ...rules.flatMap((rule) => [
      rule.approvers,
      rule.escalate?.to,
      rule.requesters.only,
      rule.requesters.except,
    ]),
  ];
  return [...new Set(lists.flatMap((list) => list ?? []))].filter((entry) => /^[@UWS]/.test(entry));
}
