import { Problem } from "../../core/errors.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Step } from "../../core/thread.ts";
import { count } from "../../core/words.ts";
import { storeFile } from "../../storage/index.ts";
import { alertsIn, type ThreadAlert } from "./alerts-in-thread.ts";
import type { AlertDeps } from "./deps.ts";
import { outageRecord } from "./outages.ts";
import { Subject } from "./triage-input.ts";

const VERB = /^(check|list)$/i;

export function alertCommand(deps: AlertDeps): Command {
  return {
    name: "alert",
    usage: "alert check|list",
    example: "alert check",
    group: "On call",
    summary:
      "in an alert's thread, gathers the evidence again, or lists the outage's alerts with their checks",
    isListedFor: ({ name }) => [...deps.channels.values()].some(({ agent }) => agent.name === name),
    takes: (rest) => VERB.test(rest),
    next(rest, context) {
      const verb = VERB.exec(rest)?.[1]?.toLowerCase();
      const alerts = alertsIn(context.thread);
      const alert = alerts.find(({ ended }) => !ended) ?? alerts[0];
      if (!verb || !alert)
        throw new Problem("no_alert", "Say `alert check` or `alert list` in an alert's thread.");
      return verb === "check" ? checkAgain(deps, alert, context) : listAll(deps, alert, context);
    },
  };
}

/** The person asks for the reads. No runbook or model follows, so a fix is offered as a button. */
async function checkAgain({ engine }: AlertDeps, alert: ThreadAlert, { run }: PlanContext): Promise<Step> {
  const { at, thread, place, requester } = run.request;
  const { text, planner, agent } = alert.run.request;
  const input = {
    ...Subject.parse(alert.run.request.input),
    ...(!alert.ended && { checkedAt: at }),
    title: alert.title,
    hasModel: false,
  };
  const id = `${run.request.id}:check`;
  await engine.submit({ id, at, thread, place, requester, text, planner, agent, input });
  return {};
}

async function listAll(
  { store, engine }: AlertDeps,
  alert: ThreadAlert,
  { run, thread }: PlanContext,
): Promise<Step> {
  const { members = [] } = (alert.outage && (await store.get(outageRecord(alert.outage)))) || {};
  const own = { title: alert.title, ended: alert.ended, thread: thread.id, triage: alert.run.id };
  const alerts = members.length > 0 ? members : [own];
  const sections = alerts.map(async ({ title, ended, thread: id, triage }) => {
    const report = (await engine.thread(id)).runs.get(triage)?.steps.at(-1)?.text;
    const state = ended ? (ended.resolved ? "Resolved" : "Fired anew") : "Firing";
    return `## ${state}: ${title}\n\n${report ?? "Its checks have not finished."}\n`;
  });
  const data = Buffer.from((await Promise.all(sections)).join("\n"));
  const { file, change } = storeFile(`file:${run.id}:alerts`, {
    name: "alerts.md",
    mimeType: "text/markdown",
    data,
  });
  await store.write(change);
  const firing = alerts.filter(({ ended }) => !ended).length;
  return {
    text: `${count(alerts.length, "alert")}, ${firing} still firing. The file has the checks of each.`,
    files: [file],
  };
}
