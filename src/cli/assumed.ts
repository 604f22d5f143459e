import type { Settings } from "../app/config/schema.ts";
import type { Directory } from "../core/directory.ts";
import type { Circumstances } from "../core/facts.ts";
import type { Json } from "../core/json.ts";
import type { Policy } from "../core/policy.ts";
import type { Requester } from "../core/request.ts";
import { SLACK_IDS } from "../doors/slack/ids.ts";
import { judge, type Judged, type JudgeDeps, type Proposal } from "../engine/gate/judge.ts";
import type { Verdict } from "../engine/rules/decide.ts";
import { previewResult } from "../engine/rules/previews.ts";
import { fillSummary } from "../engine/rules/templates.ts";

/** What `rules explain` or a test case says in place of the clock, Redis, a preview and the thread. */
export interface Assumptions extends Pick<Circumstances, "justification" | "unasked" | "denied"> {
  /** The user groups that the requester is in. */
  groups: string[];
  at?: number;
  totals: Record<string, string>;
  preview?: Json;
  /** By argument, who supplied its value: `requester`, tools, or `nobody`. */
  origins: Record<string, string[]>;
  /** A model makes the call, after reading untrusted text. */
  untrusted?: boolean;
}

/** Asks the gate's own judge. Unless it is said otherwise, the time is now, totals are zero, and the requester supplied every value. */
export function judgeAssuming(
  deps: Omit<JudgeDeps, "directory">,
  call: Omit<Proposal, "editors">,
  {
    groups,
    at = Date.now(),
    totals,
    preview,
    origins,
    untrusted,
    justification,
    unasked,
    denied,
  }: Assumptions,
): ReturnType<typeof judge> {
  const { policy } = deps;
  const tools = new Set(policy.rules.flatMap(({ need }) => need.preview?.tool ?? []));
  const demanded = originPaths(policy).map((path) => [
    path,
    [(origins[path] ?? ["requester"]).filter((source) => source !== "nobody")],
  ]);
  const zeros = Object.fromEntries(policy.totals.map(({ name }) => [name, "0"]));
  const circumstances: Circumstances = {
    justification,
    unasked,
    denied,
    origins: {
      demanded: Object.fromEntries(demanded),
      untrusted: untrusted ? { sources: [], at } : undefined,
    },
    previews: preview === undefined ? undefined : [...tools].map((tool) => ({ tool, result: preview })),
  };
  return judge(
    { ...deps, directory: assumedDirectory(call.requester, groups) },
    { ...call, editors: [], circumstances, assume: { at, totals: { ...zeros, ...totals } } },
  );
}

/** A sentence for each rule that a call reached. */
export function describeMatches(verdict: Verdict | undefined): string[] {
  return (verdict?.matched ?? []).map(
    ({ rule, certain }) =>
      `${rule.need.source} (${rule.decision}) ${certain ? "matches" : "cannot be judged, so it asks"}.`,
  );
}

/** The arguments whose origin some rule tests. */
export function originPaths({ rules }: Pick<Policy, "rules">): string[] {
  return rules.flatMap(({ origins = {} }) => Object.keys(origins));
}

/** In place of Slack: everyone is a member, the requester is in `groups`, and `others` are in every group. */
export function assumedDirectory(requester: Requester, groups: string[], others: string[] = []): Directory {
  const plain = (group: string): string => group.replace(/^@/, "").toLowerCase();
  const own = groups.map(plain);
  return {
    ids: SLACK_IDS,
    person: async (id) => ({ id, name: id, standing: "member" }),
    members: async (group) => (own.includes(plain(group)) ? [...others, requester.id] : others),
    channel: async () => ({ public: true, shared: false }),
    channelMembers: async () => new Set(),
  };
}

/** The requester that rules know by a name. Left out, it is a person whom no rule names. */
export function requesterOf(name: string | undefined, { clients, schedules }: Settings): Requester {
  const [, kind, id = ""] = /^(client|alert|schedule):?(.*)$/.exec(name ?? "") ?? [];
  if (!kind) return { kind: "person", id: name && name !== "person" ? name : "U0ANYONE" };
  const owner = kind === "alert" ? undefined : (kind === "client" ? clients : schedules)[id]?.owner;
  return { kind: kind as Requester["kind"], id, owner };
}

/** The headline that the call's card would have. */
export function summaryOf({ facts, verdict }: Judged): string | undefined {
  return verdict.matched
    .map(
      ({ rule }) =>
        rule.summary && fillSummary(rule.summary, { preview: previewResult(rule, facts), ...facts.args }),
    )
    .find(Boolean);
}
