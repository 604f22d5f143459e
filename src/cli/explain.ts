import { channel as channelSchema, requester as requesterSchema } from "../features/config-values.ts";
import { agentsOf, policyOf } from "../app/policy.ts";
import { Problem } from "../core/errors.ts";
import type { Need, Policy } from "../core/policy.ts";
import { duration, listed } from "../core/words.ts";
import type { Judged } from "../engine/gate/judge.ts";
import { policyFor } from "../engine/rules/decide.ts";
import { totalWith } from "../engine/rules/totals.ts";
import { argumentsFor, findTool } from "../planners/command/parse-call.ts";
import { describeMatches, judgeAssuming, requesterOf, summaryOf } from "./assumed.ts";
import { assumptionsIn, type FactOptions } from "./explain-facts.ts";
import type { ConfigOption } from "./lifetime.ts";
import { savedToolsFile } from "./saved-tools.ts";
import { withCatalogue } from "./with-catalogue.ts";

interface Options extends ConfigOption, FactOptions {
  agent?: string;
  channel?: string;
  as?: string;
}

/** Shows what the gate would decide for a call. It needs neither Slack nor Redis, and calls nothing. */
export async function explain(name: string, words: string[], options: Options): Promise<void> {
  await withCatalogue(options.config, async (config, toolbox, isSaved) => {
    const agents = agentsOf(config.settings);
    const policy = policyOf(config.settings);
    const assumptions = assumptionsIn(policy, options);
    const requester = requesterOf(requesterName(options.as), config.settings);
    const tool = findTool(toolbox.list(Object.keys(config.settings.toolsets)), name);
    const agent = options.agent ?? agents.find(({ toolsets }) => toolsets.includes(tool.toolset))?.name ?? "";
    const channel = channelSchema.safeParse(options.channel).data ?? "";
    if (options.channel && !channel)
      throw new Problem("bad_channel", 'Give --channel as an id, or as a name in quotes such as "#ops".');
    const call = {
      tool: tool.name,
      args: argumentsFor(tool, words.map(assignmentOf)),
      agent,
      channel,
      requester,
    };
    const judged = await judgeAssuming({ toolbox, agents, policy }, call, assumptions);

    console.log(
      "refusal" in judged ? `${judged.verdict ? "deny" : "refuse"}: ${judged.refusal}` : decisionOf(judged),
    );
    for (const line of describeMatches(judged.verdict)) console.log(line);
    if (judged.verdict?.matched.length === 0) console.log("No rule matches.");
    if (!("refusal" in judged)) for (const line of notesOn(policy, judged)) console.log(line);
    console.log(
      `Judged for agent ${agent || "(none)"}, ${options.as ?? "a person whom no rule names"}, in ${channel || "a channel that no rule names"}.`,
    );
    if (isSaved) console.log(`The tools are those saved in ${savedToolsFile(options.config)}.`);
  });
}

function decisionOf({ tool, verdict: { decision, needs, unjustified } }: Judged): string {
  if (decision === "ask") return `ask: it waits for approval.\n${needs.map(describe).join("\n")}`;
  return `allow: it runs ${unjustified ? "without approval" : "at once"}${tool.readOnly ? ", being read_only" : ""}.`;
}

/** What else the verdict rests on, or the card would show. */
function notesOn(policy: Policy, judged: Judged): string[] {
  const { facts, verdict } = judged;
  const { rules, totals } = policyFor(policy, facts.tool);
  const wanted = verdict.unjustified?.map(
    ({ label, matches }) => `${label}${matches ? `, matching ${matches}` : ""}`,
  );
  const summary = summaryOf(judged);
  return [
    wanted && `The requester must first give a justification: ${listed(wanted)}.`,
    summary && `The card's headline: ${summary}`,
    ...totals.map(
      (total) =>
        `The total ${total.name} is ${totalWith(total, facts)?.toFixed() ?? "not known"} with this call.`,
    ),
    !facts.previews &&
      rules.some(({ previewWhen }) => previewWhen) &&
      "No --preview was given, so it counts as failed.",
    rules.some(({ during }) => during) && `The time is ${new Date(facts.at).toISOString()}.`,
  ].filter((line): line is string => Boolean(line));
}

/** The shell has already dealt with quotes. */
function assignmentOf(word: string): { key: string; value: string; quoted: boolean } {
  const at = word.indexOf("=");
  if (at < 1) throw new Problem("not_an_assignment", `"${word}" is not of the form key=value.`);
  return { key: word.slice(0, at), value: word.slice(at + 1), quoted: false };
}

function requesterName(name?: string): string | undefined {
  const parsed = requesterSchema.optional().safeParse(name);
  if (!parsed.success)
    throw new Problem(
      "bad_requester",
      "Give --as a user id such as U0ALICE, or a name such as client:editor.",
    );
  return parsed.data;
}

function describe({ source, reason, approvers, quorum, selfApproval, expires }: Need): string {
  const terms = [
    `${quorum} of ${listed(approvers)}`,
    !selfApproval && "not the requester",
    expires ? `within ${duration(expires)}` : "with no expiry",
  ];
  return `  From ${source}: ${terms.filter(Boolean).join(", ")}. ${reason}`;
}
