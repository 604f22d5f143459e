import { orProblem, Problem } from "../../core/errors.ts";
import type { Circumstances, Facts, PreviewFact } from "../../core/facts.ts";
import { digest } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Origins } from "../../core/origins.ts";
import { entriesOf, type Need, type Rule } from "../../core/policy.ts";
import { nameOf, personBehind, type Requester } from "../../core/request.ts";
import type { Call, Run } from "../../core/thread.ts";
import { OWNER_ONLY, type Catalogue, type Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import type { EngineDeps } from "../deps.ts";
import { decide, policyFor, rulesToPreview, type Verdict } from "../rules/decide.ts";
import { testedPart } from "../rules/previews.ts";
import { completeArguments } from "./arguments.ts";
import { readTotals, type Reading } from "./totals.ts";

export interface Proposal {
  tool: string;
  args: JsonObject;
  agent: string;
  channel: string;
  requester: Requester;
  editors: string[];
  circumstances?: Circumstances;
  /** Facts to use in place of the clock and the stored totals. */
  assume?: Partial<Pick<Facts, "at" | "totals">>;
}

/** A preview that has been read. */
export interface Previewed extends PreviewFact {
  text: string;
}

/** Reads the previews that some needs name, for a call with these arguments. */
type Previewer = (needs: Need[], args: JsonObject) => Promise<Previewed[]>;

/** Finds where the values of a call came from. */
export type Tracer = (tool: Tool, args: JsonObject) => Promise<Origins | undefined>;

/** What the policy was told, what it said, and the readings behind the facts. */
export interface Judgement {
  facts: Facts;
  verdict: Verdict;
  totals: Reading[];
  previews: Previewed[];
}

export interface Judged extends Judgement {
  tool: Tool;
  args: JsonObject;
  fingerprint: string;
}

/** A call that the rules forbid has their verdict. One that never reached them has none. */
type Refused = { refusal: string } & (Pick<Judgement, "facts" | "verdict"> | { verdict?: undefined });

/** Without a store, no total can be read. */
export type JudgeDeps = { toolbox: Catalogue } & Pick<EngineDeps, "agents" | "policy" | "directory"> &
  Partial<Pick<EngineDeps, "store">>;

export function proposalOf({ agent, request }: Run, call: Pick<Call, "tool" | "args" | "editors">): Proposal {
  const { tool, args, editors } = call;
  return { tool, args, editors, agent, channel: request.place.channel, requester: request.requester };
}

/** The first half of the gate, which changes nothing: is the tool visible, are the arguments valid, what do the rules say. */
export async function judge(
  deps: JudgeDeps,
  proposal: Proposal,
  previewer?: Previewer,
  tracer?: Tracer,
): Promise<Judged | Refused> {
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
  const origins = await tracer?.(tool, args);
  const circumstances = origins ? { ...proposal.circumstances, origins } : proposal.circumstances;
  const judgement = await judgementOn(deps, { ...proposal, args, circumstances }, tool.readOnly, previewer);
  if ("refusal" in judgement) return judgement;
  const { verdict, facts } = judgement;
  if (verdict.decision === "deny") return { refusal: whyForbidden(tool.name, verdict), verdict, facts };
  // The same write on two people's accounts is two writes.
  return { tool, args, fingerprint: digest([tool.name, args, ...(owner ? [owner] : [])]), ...judgement };
}

/** Gathers the facts of a call whose arguments are complete, and hands them to the policy. Its server need not be up. */
export async function judgementOn(
  deps: JudgeDeps,
  proposal: Proposal,
  readOnly: boolean,
  previewer?: Previewer,
): Promise<Judgement | { refusal: string }> {
  const { policy, store } = deps;
  const { tool, args, agent, channel, circumstances, assume } = proposal;
  const { rules, totals: counting } = policyFor(policy, tool);
  const editors = proposal.editors.map((id): Requester => ({ kind: "person", id }));
  const everyone = await orProblem(
    Promise.all([proposal.requester, ...editors].map((who) => namesOf(deps, who, rules))),
  );
  if (everyone instanceof Problem)
    return { refusal: `The rules for \`${tool}\` cannot be judged. ${everyone.message}` };
  const [requester = [], ...others] = everyone;
  const facts: Facts = {
    ...circumstances,
    tool,
    readOnly,
    args,
    agent,
    channel,
    requester,
    editors: others,
    person: personBehind(proposal.requester),
    at: assume?.at ?? Date.now(),
    totals: assume?.totals,
  };

  const testing = previewer ? rulesToPreview(policy, facts) : [];
  const needs = testing.map(({ need }) => need);
  const previews = previewer && needs.length > 0 ? await previewer(needs, args) : [];
  if (previews.length > 0) {
    facts.previews = previews.map((preview) => testedPart(preview, testing, args));
    facts.at = assume?.at ?? Date.now();
  }
  // Totals are read last, to leave the least time for another call to change them.
  const totals =
    store && !facts.totals && counting.length > 0 ? await readTotals(store, counting, facts) : [];
  if (totals.length > 0)
    facts.totals = Object.fromEntries(
      totals.flatMap(({ total, before }) => (before ? [[total.name, before.toFixed()]] : [])),
    );
  return { facts, verdict: decide(policy, facts), totals, previews };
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
  return `There is no tool \`${name}\` here.${didYouMean(name, catalogue.list(toolsets))}`;
}

async function namesOf({ directory }: JudgeDeps, who: Requester, rules: Rule[]): Promise<string[]> {
  const names = [nameOf(who), who.kind];
  if (who.kind !== "person") return names;
  const entries = rules.flatMap(({ requesters }) => entriesOf(requesters));
  for (const group of new Set(entries.filter(directory.ids.isGroup))) {
    if ((await directory.members(group)).includes(who.id)) names.push(group);
  }
  return names;
}
