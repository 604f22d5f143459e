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
    channels: [...agent.channels, ...agent.alerts].map(idOf),
    dm: agent.dm,
    mentionOnly: agent.mention_only,
    maxModelCalls: agent.max_model_calls,
  }));
}

/** Every channel that the config names. */
export function channelsIn(settings: Settings): string[] {
  return entriesUnder(settings, ["channel", "channels", "approval_channel", "alerts"]).filter((entry) =>
    /^(?:#|[CG][A-Z\d]+$)/.test(entry),
  );
}

/** Every user and user group that the config names. */
export function peopleIn(settings: Settings): string[] {
  return entriesUnder(settings, PEOPLE).filter((entry) => /^[@UWS]/.test(entry));
}

/** Every entry that stands for whoever is on call. */
export function onCallEntriesIn(settings: Settings): string[] {
  return entriesUnder(settings, PEOPLE).filter((entry) => entry.startsWith("oncall"));
}

const PEOPLE = ["approvers", "admins", "guests", "to", "dm", "requesters", "owner"];

/** What is under these belongs to tools, and names nothing in Slack. */
const FOREIGN = ["toolsets", "when", "args", "preview", "steps"];

function entriesUnder(value: unknown, keys: string[], wanted = false): string[] {
  if (typeof value === "string") return wanted ? [value] : [];
  const inner = Object.entries(value ?? {}).filter(([key]) => !FOREIGN.includes(key));
  return [...new Set(inner.flatMap(([key, each]) => entriesUnder(each, keys, wanted || keys.includes(key))))];
}
