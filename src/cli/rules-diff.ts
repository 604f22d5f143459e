import { channelsIn, policyOf } from "../app/policy.ts";
import { toolKinds } from "../app/scope.ts";
import { isObject } from "../core/json.ts";
import { getOrInsert } from "../core/maps.ts";
import type { Need, Policy } from "../core/policy.ts";
import { clip, count, duration, listed } from "../core/words.ts";
import { SLACK_IDS } from "../doors/slack/ids.ts";
import { reveal } from "../doors/slack/text/wire.ts";
import { Authority, policyInForce, type Decided } from "../engine/audit/authority.ts";
import { changeOf, rejudger } from "../engine/audit/rejudge.ts";
import { limitOf, matcherFor, type Filters } from "./audit-filter.ts";
import { recordsIn, withHistory, type History, type HistoryOptions, type Numbered } from "./audit-history.ts";
import { slackIfThere } from "./audit-slack.ts";

const HEADINGS = { looser: "Looser", stricter: "Stricter", unknown: "Cannot tell" };

interface Difference {
  kind: keyof typeof HEADINGS;
  /** Calls with the same words are listed together. */
  words: string;
}

/** Judges the audited calls again under this config. It calls nothing, and needs no server of any toolset. */
export function diff(options: HistoryOptions & Filters & { limit: string }): Promise<void> {
  const [limit, matches] = [limitOf(options.limit), matcherFor(options)];
  return withHistory(options, async (history) => {
    const compare = comparer(await policyFor(history, options));
    const groups = new Map<string, Difference & { calls: number; latest: string[] }>();
    let judged = 0;
    for await (const page of recordsIn(history)) {
      for (const record of page.filter((each) => isProposal(each) && matches(each))) {
        judged++;
        const difference = compare(record);
        if (!difference) continue;
        const group = getOrInsert(groups, difference.words, () => ({ ...difference, calls: 0, latest: [] }));
        group.calls++;
        if (group.latest.push(exampleOf(record)) > limit) group.latest.shift();
      }
    }

    const totals = Object.entries(HEADINGS).map(([kind, heading]) => {
      const own = [...groups.values()]
        .filter((group) => group.kind === kind)
        .sort((a, b) => b.calls - a.calls);
      if (own.length > 0) console.log(`${heading}\n`);
      for (const { words, calls, latest } of own) {
        const more = calls > latest.length ? [`and ${count(calls - latest.length, "earlier call")}`] : [];
        const lines = [`  ${count(calls, "call")}: ${words}`, ...latest.reverse(), ...more];
        console.log(reveal(lines.join("\n      ")), "\n");
      }
      return own.reduce((sum, { calls }) => sum + calls, 0);
    });
    const [looser = 0, stricter = 0, unknown = 0] = totals;
    console.log(
      `Of ${count(judged, "call")}: ${looser} looser, ${stricter} stricter, ${judged - looser - stricter - unknown} the same, ${unknown} cannot be told.`,
    );
  });
}

/** The policy, with each `#name` as the bot last found it, or else as Slack gives it. */
async function policyFor({ config, store }: History, options: HistoryOptions): Promise<Policy> {
  const ids = { ...(await store?.get(policyInForce()))?.channels };
  const askSlack = slackIfThere(config, options);
  for (const entry of channelsIn(config.settings).filter((each) => each.startsWith("#")))
    ids[entry] ??= (await askSlack((workspace) => workspace.channelId(entry))) ?? entry;
  return policyOf(config.settings, (entry) => ids[entry] ?? entry);
}

/** Whether a record is the first word on a call: its card, its start without a card, or its refusal without either. */
function isProposal({ type, approval, detail }: Numbered): boolean {
  if (type === "ask") return true;
  if (approval) return false;
  return type === "call" || (type === "result" && detail?.status === "refused" && !detail.started);
}

function comparer(policy: Policy): (record: Numbered) => Difference | undefined {
  const [accessTo, rejudge] = [toolKinds(policy.scope), rejudger(policy, SLACK_IDS.isGroup)];
  const unknown = (words: string): Difference => ({ kind: "unknown", words });
  return ({ type, tool = "", detail }) => {
    const recorded = Authority.safeParse(detail?.judged).data;
    const access = accessTo(tool);
    if (!recorded || !isObject(detail?.args)) {
      if (type !== "result") return unknown("the facts are not on record");
      return access === "none"
        ? undefined
        : unknown("it was refused, and no judgement by the rules is on record");
    }
    const { facts, verdict: was } = recorded;
    const toolsets = policy.scope.agents[facts.agent];
    if (!toolsets) return unknown(`this config has no agent ${facts.agent}`);
    if (access === "none" || !toolsets.includes(tool.split(".", 1)[0] ?? "")) {
      const words = `${tool}\n    was: ${inWords(was)}\n    now: refused, since ${facts.agent} no longer has the tool`;
      return was.decision === "deny" ? undefined : { kind: "stricter", words };
    }
    const result = rejudge({ ...facts, args: detail.args, readOnly: access === "read" }, recorded);
    if ("unknown" in result) return unknown(`${tool}: ${result.unknown}`);
    const kind = changeOf(was, result.now);
    return kind && { kind, words: `${tool}\n    was: ${inWords(was)}\n    now: ${inWords(result.now)}` };
  };
}

function inWords({ decision, needs, rules, justification }: Decided): string {
  const demand =
    justification && { given: ", with a justification", missing: ", once it is justified" }[justification];
  if (decision === "ask") return `ask ${needs.map(approvalIn).join(" and ")}${demand ?? ""}`;
  const sources = decision === "deny" ? needs.map(({ source }) => source) : rules;
  return `${decision} (${sources.join(", ") || "read_only"})${demand ?? ""}`;
}

function approvalIn({ quorum, approvers, selfApproval, escalate, grant, source }: Need): string {
  const terms = [
    source,
    !selfApproval && "not the requester",
    escalate && `later ${listed(escalate.to)}`,
    grant && `with grants of ${duration(grant)}`,
  ];
  return `${quorum} of ${listed(approvers) || "nobody"} (${terms.filter(Boolean).join(", ")})`;
}

function exampleOf({ seq, at, actor, tool, detail }: Numbered): string {
  return [`#${seq}`, at, actor, clip(tool ?? "", 100), clip(JSON.stringify(detail?.args ?? {}), 160)].join(
    "  ",
  );
}
