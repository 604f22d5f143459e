import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import type { Policy, Rule } from "../../core/policy.ts";
import { nameOf, type Requester } from "../../core/request.ts";
import { OWNER_ONLY, type Catalogue, type Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import type { EngineDeps } from "../deps.ts";
import { decide, type Verdict } from "../rules/decide.ts";
import { completeArguments } from "./arguments.ts";

export interface Proposal {
  tool: string;
  args: JsonObject;
  agent: string;
  channel: string;
  requester: Requester;
  editors: string[];
}

export interface Judged {
  tool: Tool;
  args: JsonObject;
  fingerprint: string;
  verdict: Verdict;
}

export type JudgeDeps = Pick<EngineDeps, "toolbox" | "agents" | "policy" | "directory">;

/** The first half of the gate, which changes nothing: is the tool visible, are the arguments valid, what do the rules say. */
export async function judge(
  deps: JudgeDeps,
  proposal: Proposal,
): Promise<Judged | { refusal: string; verdict?: Verdict }> {
  const { toolbox, agents } = deps;
  const toolsets = agents.find(({ name }) => name === proposal.agent)?.toolsets ?? [];
  const catalogue = await toolbox.seenBy(proposal.requester, toolsets);
  const tool = catalogue.find(proposal.tool);
  if (!tool || !toolsets.includes(tool.toolset))
    return { refusal: whyUnavailable(catalogue, proposal.tool, toolsets) };
  const { owner } = tool;
  if (owner && proposal.editors.some((editor) => editor !== owner)) return { refusal: OWNER_ONLY };

  const checked = completeArguments(tool, proposal.args);
  if ("problem" in checked)
    return { refusal: `The arguments of \`${tool.name}\` are not valid: ${checked.problem}.` };

  const { args } = checked;
  const verdict = await verdictOn(deps, { ...proposal, args }, tool.readOnly);
  if ("refusal" in verdict) return verdict;
  if (verdict.decision === "deny") return { refusal: whyForbidden(tool.name, verdict), verdict };
  // The same write on two people's accounts is two writes.
  return { tool, args, fingerprint: digest([tool.name, args, ...(owner ? [owner] : [])]), verdict };
}

/** What the rules say of a call whose arguments are complete. Its server need not be up. */
export async function verdictOn(
  deps: JudgeDeps,
  proposal: Proposal,
  readOnly: boolean,
): Promise<Verdict | { refusal: string }> {
  const { policy } = deps;
  const rules = rulesFor(policy, proposal.tool);
  const editors = proposal.editors.map((id): Requester => ({ kind: "person", id }));
  let everyone: string[][];
  try {
    everyone = await Promise.all([proposal.requester, ...editors].map((who) => namesOf(deps, who, rules)));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { refusal: `The rules for \`${proposal.tool}\` cannot be judged. ${error.message}` };
  }
  return everyone
    .map((requester) => decide(rules, policy.fallback, { ...proposal, readOnly, requester }))
    .reduce(stricter);
}

export function whyForbidden(tool: string, { needs }: Verdict): string {
  const reasons = needs.map((need) => `${need.reason} (${need.source})`);
  return `The rules forbid this call of \`${tool}\`: ${reasons.join(" ")}`;
}

function whyUnavailable(catalogue: Catalogue, name: string, toolsets: string[]): string {
  const set = catalogue
    .status()
    .find((each) => toolsets.includes(each.name) && name.startsWith(`${each.name}.`));
  if (set?.problem) return `The toolset \`${set.name}\` is down: ${set.problem}`;
  if (set?.signIn)
    return `\`${set.name}\` runs with each person's own account, and the requester has none connected. A person in Slack can say \`connect ${set.name}\`, and ask again.`;
  const names = catalogue.list(toolsets).map((tool) => tool.name);
  return `There is no tool \`${name}\` here.${didYouMean(name, names)}`;
}

function stricter(a: Verdict, b: Verdict): Verdict {
  if (a.decision === "deny" || b.decision === "allow") return a;
  if (b.decision === "deny" || a.decision === "allow") return b;
  return {
    ...a,
    needs: [...a.needs, ...b.needs.filter((need) => !a.needs.some(({ source }) => source === need.source))],
  };
}

async function namesOf({ directory }: JudgeDeps, who: Requester, rules: Rule[]): Promise<string[]> {
  const names = [nameOf(who), who.kind];
  if (who.kind !== "person") return names;
  const entries = rules.flatMap(({ requesters: { only = [], except = [] } }) => [...only, ...except]);
  for (const group of new Set(entries.filter(directory.ids.isGroup))) {
    if ((await directory.members(group)).includes(who.id)) names.push(group);
  }
  return names;
}

const rulesByTool = new WeakMap<Policy, Map<string, Rule[]>>();

function rulesFor(policy: Policy, name: string): Rule[] {
  const known = rulesByTool.get(policy) ?? new Map<string, Rule[]>();
  const rules = known.get(name) ?? policy.rules.filter((rule) => nameMatcher(rule.tools)(name));
  rulesByTool.set(policy, known.set(name, rules));
  return rules;
}
