import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Offer, Step } from "../../core/thread.ts";
import { withFirstWordPlain } from "../../core/typed-text.ts";
import { mayShow } from "../../core/visibility.ts";
import { clip, listed } from "../../core/words.ts";
import { memoReader } from "../../planners/memo-reader.ts";
import { storeFile } from "../../storage/index.ts";
import { firingIn } from "../alerts/outages.ts";
import { askerOf } from "../asker-of.ts";
import { opsTool } from "../oncall/ops.ts";
import { ASK_FOR_NOTE, linkTo, listOpen, postCard, redrawCard, reopenOffer } from "./card.ts";
import { changeFor, checkState, SEVERITY, severityIn } from "./changes.ts";
import { declare } from "./declare.ts";
import { numbered, ownIncident } from "./find.ts";
import { changeIncident, type Incident, type IncidentDeps } from "./incidents.ts";
import { postmortemDraft, timelineMessage } from "./postmortem.ts";
import { timelineOf } from "./timeline.ts";

const USAGE = `- \`incident declare [sev1|sev2|sev3] TITLE\`
- \`incident list\`
- \`incident take [NUMBER]\`
- \`incident severity [NUMBER] sev1\`
- \`incident link [NUMBER] PAGERDUTY_ID\`
- \`incident resolve [NUMBER] [NOTE]\`
- \`incident note [NUMBER] NOTE\`
- \`incident reopen [NUMBER]\`
- \`incident timeline [NUMBER]\`

In an incident's thread, the number can be left out.`;

const VERB = /^(declare|list|take|severity|link|resolve|note|reopen|timeline)\b[:.!]?\s*/i;

const NUMBER = /^#?(\d{1,9})(?:[\s:,.!?]+(?:[-–—]+\s+)?|$)/;

const readMemo = memoReader(z.object({ tool: z.string(), args: z.object({ incident_id: z.string() }) }));

const PAGERDUTY_TOOLS: Record<string, string | undefined> = {
  take: "acknowledge_incident",
  resolve: "resolve_incident",
};

export function incidentCommand(deps: IncidentDeps): Command {
  return {
    name: "incident",
    usage: "incident declare|list|take|severity|resolve …",
    example: "incident declare sev3 Checkout is slow",
    group: "On call",
    guidance: `Its forms: ${USAGE.replace(/\s*\n+(?:- )?|^- /g, " ")}`,
    summary: "runs an incident from a live card",
    tidy: withFirstWordPlain,
    takes: (rest) => rest === "" || VERB.test(rest),
    async next(rest, context) {
      const verb = VERB.exec(rest)?.[1]?.toLowerCase();
      const words = rest.replace(VERB, "");
      const plain = withFirstWordPlain(words);
      if (!verb) return { text: USAGE, private: true };
      if (verb === "list")
        return {
          text:
            (await listOpen(deps, context.run.request)) ||
            "No incident is open, of those that can be shown here.",
        };
      if (verb === "declare") {
        const severity = severityIn(plain);
        const title = (severity ? plain.replace(SEVERITY, "") : words).replace(/^["“](.*)["”]$/s, "$1");
        return declare(deps, context, { title, severity });
      }
      if (context.run.steps.length > 0) return tellPagerDuty(context);

      const number = NUMBER.exec(plain)?.[1];
      const detail = number ? plain.replace(NUMBER, "") : words;
      const own = await ownIncident(deps, context);
      // In "resolve 3 pods were restarted", the 3 is part of the note.
      const mayStartNote = ["resolve", "note", "reopen"].includes(verb) && detail && /^\d/.test(plain);
      if (mayStartNote && own && number && Number(number) !== own.number)
        throw new Problem(
          "which_incident",
          `This is the thread of incident ${own.number}. Start with \`#${own.number}\` or \`#${number}\`, to say which you mean.`,
        );
      const incident = number ? await numbered(deps, context, Number(number)) : own;
      // "take INC-3" must not take the incident of this thread.
      if (!incident || (verb === "take" && !number && /\d/.test(detail)))
        throw new Problem("no_incident", "Give the incident's number. Say `incident list` to see them.");
      return verb === "timeline"
        ? showTimeline(deps, context, incident)
        : act(deps, context, incident, verb, detail);
    },
  };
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
  const incident = await changeIncident(deps.store, number, (now) => {
    if (now.history.some((entry) => entry.run === run)) return now;
    checkState(verb, now);
    if (digest({ ...now, ...patch }) === digest(now)) return now;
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

  const told = `${await linkTo(deps, incident)}: ${(await deps.directory.person(by)).name} ${did}.`;
  const { warning, offers } = verb === "resolve" ? await looseEnds(deps, context, incident) : {};
  const say = (more = ""): Step => ({
    text: [`${told}${more}`, warning].filter(Boolean).join("\n\n"),
    offers,
  });
  if (verb === "reopen" && incident.pagerduty) return say(" PagerDuty was not told.");
  const tool = opsTool(context.tools, PAGERDUTY_TOOLS[verb] ?? "");
  if (!tool) return say();
  if (!incident.pagerduty)
    return say(
      ` PagerDuty was not told, since no incident there is linked${verb === "take" ? " (`incident link ID`)" : ""}.`,
    );
  // The reply is posted first, because the call to PagerDuty may have to wait for approval.
  return { ...say(), until: Date.now(), memo: { tool, args: { incident_id: incident.pagerduty } } };
}

/** What a resolved incident still lacks: the end of its alerts, and a note. */
async function looseEnds(
  { store, engine, directory }: IncidentDeps,
  { run }: PlanContext,
  incident: Incident,
): Promise<{ warning?: string; offers?: Offer[] }> {
  const { origin, note, number } = incident;
  const thread = origin && (await engine.thread(origin.thread));
  const firing = thread ? await firingIn(store, thread) : [];
  const [first] = thread?.runs.values() ?? [];
  const mayName = first && (await mayShow(directory, first.request, run.request));
  const names = mayName ? ` ${clip(listed(firing), 300)}.` : "";
  const lines = [
    firing.length > 0 &&
      `**${firing.length > 1 ? "Its alerts are" : "Its alert is"} still firing${mayName ? ":" : "."}**${names}`,
    !note && "Add a note on what was wrong and what fixed it, for whoever meets it next.",
  ];
  return {
    warning: lines.filter(Boolean).join("\n"),
    offers: [
      ...(firing.length > 0 ? [reopenOffer(incident)] : []),
      ...(note ? [] : [{ label: "Add a note", command: `incident note #${number}`, ask: ASK_FOR_NOTE }]),
    ],
  };
}

function tellPagerDuty({ run: { steps } }: PlanContext): Step {
  const outcome = steps[1]?.calls[0]?.outcome;
  const call = readMemo(steps[0]);
  if (!outcome) return call ? { calls: [call] } : { text: "**PagerDuty was not updated.**", failed: true };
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
  if (!isOwn || !(await mayShow(deps.directory, incident, run.request)))
    return { text: `Ask for the timeline under the card of ${await linkTo(deps, incident)}.`, private: true };
  const timeline = await timelineOf(deps, incident, { run, thread });
  const owner = incident.owner && (await deps.directory.person(incident.owner)).name;
  const { file, change } = storeFile(`file:${run.id}:postmortem`, {
    name: `incident-${incident.number}-postmortem.md`,
    mimeType: "text/markdown",
    data: Buffer.from(postmortemDraft(incident, timeline, owner)),
  });
  await deps.store.write(change);
  return { text: timelineMessage(incident, timeline), files: [file] };
}
