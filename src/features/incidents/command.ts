import { Problem } from "../../core/errors.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Step } from "../../core/thread.ts";
import { mayShow } from "../../core/visibility.ts";
import { clip } from "../../core/words.ts";
import { askerOf } from "../asker-of.ts";
import { opsTool } from "../oncall/ops.ts";
import { linkTo, listOpen, postCard, redrawCard } from "./card.ts";
import { declare } from "./declare.ts";
import { numbered, ownIncident } from "./find.ts";
import type { Incident, Severity } from "./incidents.ts";
import type { IncidentDeps } from "./deps.ts";
import { timelineOf } from "./timeline.ts";

const USAGE = `- \`incident declare [sev1|sev2|sev3] TITLE\`
- \`incident list\`
- \`incident take [NUMBER]\`
- \`incident severity [NUMBER] sev1\`
- \`incident link [NUMBER] PAGERDUTY_ID\`
- \`incident resolve [NUMBER] [NOTE]\`
- \`incident timeline [NUMBER]\`

In an incident's thread, the number can be left out.`;

const VERB = /^(declare|list|take|severity|link|resolve|timeline)\b[:.!]?\s*/i;
const SEVERITY = /^sev[ -]?([123])\b[:,.]?\s*/i;

const PAGERDUTY_TOOLS: Record<string, string | undefined> = {
  take: "acknowledge_incident",
  resolve: "resolve_incident",
};

export function incidentCommand(deps: IncidentDeps): Command {
  return {
    name: "incident",
    usage: "incident declare|list|take|severity|resolve …",
    summary: "runs an incident from a live card",
    takes: (rest) => rest === "" || VERB.test(rest),
    async next(rest, context) {
      const verb = VERB.exec(rest)?.[1]?.toLowerCase();
      const words = rest.replace(VERB, "");
      if (!verb) return { text: USAGE, private: true };
      if (verb === "list")
        return {
          text:
            (await listOpen(deps, context.run.request)) ||
            "No incident is open, of those that can be shown here.",
        };
      if (verb === "declare") {
        const title = words.replace(SEVERITY, "").replace(/^["“](.*)["”]$/s, "$1");
        return declare(deps, context, { title, severity: severityIn(words) });
      }
      if (context.run.steps.length > 0) return tellPagerDuty(context);

      const [, number, detail = ""] = /^(?:#?(\d{1,9})(?:[\s:,.]+|$))?(.*)$/s.exec(words) ?? [];
      const own = await ownIncident(deps, context);
      // In "resolve 3 pods were restarted", the 3 is part of the note.
      if (verb === "resolve" && own && detail && /^\d/.test(words) && number && Number(number) !== own.number)
        throw new Problem(
          "which_incident",
          `This is the thread of incident ${own.number}. Start with \`#${own.number}\` or \`#${number}\`, to say which to resolve.`,
        );
      const incident = number ? await numbered(deps, context, Number(number)) : own;
      if (!incident)
        throw new Problem("no_incident", "Give the incident's number. Say `incident list` to see them.");
      return verb === "timeline"
        ? showTimeline(deps, context, incident)
        : act(deps, context, incident, verb, detail);
    },
  };
}

function severityIn(words: string): Severity | undefined {
  const level = SEVERITY.exec(words)?.[1];
  return level ? (`sev${level}` as Severity) : undefined;
}

function changeFor(verb: string, detail: string, by: string): { did: string; patch: Partial<Incident> } {
  if (verb === "take") return { did: "took the incident", patch: { owner: by } };
  if (verb === "resolve") {
    const note = detail ? `: ${clip(detail.replace(/\s+/g, " "), 500)}` : "";
    return { did: `resolved the incident${note}`, patch: { resolvedAt: Date.now() } };
  }
  if (verb === "link") {
    const pagerduty = /(?:^|\/incidents\/)([a-z][a-z\d]{1,30})\b(?![:.]\S)/i.exec(detail)?.[1]?.toUpperCase();
    if (pagerduty) return { did: `linked PagerDuty incident ${pagerduty}`, patch: { pagerduty } };
    throw new Problem(
      "no_id",
      "Give the PagerDuty incident's id or address, as in `incident link Q1ABC2DEF`.",
    );
  }
  const severity = severityIn(detail);
  if (severity) return { did: `made it ${severity}`, patch: { severity } };
  throw new Problem("no_severity", "Give a severity: sev1, sev2 or sev3.");
}

async function act(
  deps: IncidentDeps,
  context: PlanContext,
  found: Incident,
  verb: string,
  detail: string,
): Promise<Step> {
  const { id: run, request } = context.run;
  const by = askerOf(context);
  const { did, patch } = changeFor(verb, detail, by);
  const { number } = await postCard(deps, found);
  const incident = await deps.incidents.change(number, (now) => {
    if (now.history.some((entry) => entry.run === run)) return now;
    if (now.resolvedAt) throw new Problem("resolved", `Incident ${number} is already resolved.`);
    return { ...now, ...patch, history: [...now.history, { run, at: Date.now(), by, did }] };
  });
  await redrawCard(deps, incident);
  if (verb === "resolve") {
    await deps.engine.submit({
      id: `${request.id}:timeline`,
      at: Date.now(),
      thread: deps.board.threadAt(incident.place),
      place: incident.place,
      requester: request.requester,
      agent: context.agent.name,
      planner: "command",
      text: `incident timeline ${number}`,
    });
  }

  const text = `${await linkTo(deps, incident)}: ${(await deps.directory.person(by)).name} ${did}.`;
  const tool = opsTool(context.tools, PAGERDUTY_TOOLS[verb] ?? "");
  if (!tool) return { text };
  if (!incident.pagerduty)
    return {
      text: `${text} PagerDuty was not told, since no incident there is linked${verb === "take" ? " (`incident link ID`)" : ""}.`,
    };
  // The reply is posted first, because the call to PagerDuty may have to wait for approval.
  return { text, until: Date.now(), memo: { tool, args: { incident_id: incident.pagerduty } } };
}

function tellPagerDuty({ run: { steps } }: PlanContext): Step {
  const outcome = steps[1]?.calls[0]?.outcome;
  if (!outcome) return { calls: [steps[0]?.memo as { tool: string; args: { incident_id: string } }] };
  if (outcome.status === "done") return { text: outcome.text };
  const state = outcome.status === "unknown" ? "may not have been" : "was not";
  return { text: `**PagerDuty ${state} updated.** ${outcome.text}`, failed: true };
}

/** A timeline quotes its threads, so it is shown only in their channels. */
async function showTimeline(
  deps: IncidentDeps,
  { run, thread }: PlanContext,
  incident: Incident,
): Promise<Step> {
  const isOwn = run.request.place.channel === incident.place.channel || thread.id === incident.origin?.thread;
  if (isOwn && (await mayShow(deps.directory, incident, run.request)))
    return { text: await timelineOf(deps, incident, run.request) };
  return { text: `Ask for the timeline under the card of ${await linkTo(deps, incident)}.`, private: true };
}
