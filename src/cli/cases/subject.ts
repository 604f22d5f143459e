import type { Settings } from "../../app/config/schema.ts";
import { agentsOf, channelsIn, peopleIn, policyOf } from "../../app/policy.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Agent } from "../../core/planner.ts";
import type { Policy } from "../../core/policy.ts";
import type { Catalogue, Tool } from "../../core/tools.ts";
import { agentIn } from "../../engine/threads/admit.ts";
import type { Case } from "./schema.ts";

/** What every case is checked and run against. It is worked out once. */
export interface Subject {
  settings: Settings;
  catalogue: Catalogue;
  agents: Agent[];
  policy: Policy;
  channels: string[];
  people: string[];
  tools: readonly Tool[];
}

export function subjectOf(settings: Settings, catalogue: Catalogue): Subject {
  return {
    settings,
    catalogue,
    agents: agentsOf(settings),
    policy: policyOf(settings),
    channels: channelsIn(settings),
    people: peopleIn(settings),
    tools: catalogue.list(Object.keys(settings.toolsets)),
  };
}

export function toolsMatching({ catalogue, tools }: Subject, pattern: string): Tool[] {
  const exact = catalogue.find(pattern);
  if (exact) return [exact];
  const matches = nameMatcher([pattern]);
  return tools.filter(({ name }) => matches(name));
}

/** The agent that a case names, or else that of its channel, or else the first that has its tools. */
export function agentFor(subject: Subject, given: Case): Agent | undefined {
  const { agents, settings } = subject;
  if (given.agent) return agents.find(({ name }) => name === given.agent);
  if (given.channel) return agentIn(agents, given.channel);
  const able = agents.filter(({ name }) => !("alert" in given) || settings.agents[name]?.alerts.length);
  const wanted =
    "call" in given
      ? [given.call]
      : [...(given.expect.calls ?? []), ...given.results].map(({ tool }) => tool);
  const hasThem = ({ toolsets }: Agent): boolean =>
    wanted.every((pattern) =>
      toolsMatching(subject, pattern).some(({ toolset }) => toolsets.includes(toolset)),
    );
  return able.find(hasThem) ?? able[0];
}

/** A rule is named by its `id`, its number, or words such as `rule 2`. */
export function sourceOfRule({ rules }: Policy, name: string): string | undefined {
  const number = Number(/^(?:rule )?(\d+)$/i.exec(name)?.[1]);
  return (rules.find(({ need }) => need.source === name) ?? rules[number - 1])?.need.source;
}

/** One way in which a case went wrong. `path` leads to the expectation. */
export interface Mismatch {
  path: (string | number)[];
  expected: string;
  got: string;
}

/** One run of one case. */
export interface Trial {
  mismatches: Mismatch[];
  /** The sources of the rules that it reached. */
  reached: string[];
  /** What may explain a failure. */
  notes: string[];
  /** Why it was not run. */
  skipped?: string;
  ms: number;
  usage?: { calls: number; input: number; output: number };
}
