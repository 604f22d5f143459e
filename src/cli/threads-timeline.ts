import { z } from "zod";
import type { AuditRecord } from "../core/audit.ts";
import { nameOf } from "../core/request.ts";
import { isAnswer, latestCalls, type Run, type Thread, type ThreadEvent } from "../core/thread.ts";
import { clip, count, listed } from "../core/words.ts";
import { memoOf } from "../planners/agent/memo.ts";

const EXCERPT = 300;

type Quote = (value: unknown) => string;

const Needs = z
  .array(z.object({ source: z.string(), approvers: z.array(z.string()), quorum: z.number() }))
  .catch([]);

/** One run as a timeline. The thread's log says what happened, and the audit says who and what allowed it. */
export function timelineOf(
  run: Run,
  thread: Thread,
  records: AuditRecord[],
  { mask, full }: { mask: (text: string) => string; full?: boolean },
): string {
  const quote: Quote = (value) => clip(mask(JSON.stringify(value)), full ? Infinity : EXCERPT);
  const events = thread.events.filter((event) => event.run === run.id);
  const approvals = events.flatMap((event) => (event.type === "asked" ? [event.approval] : []));
  const own = records.filter((record) => record.run === run.id || approvals.includes(record.approval ?? ""));
  const moments = [
    ...own.map((record) => ({ at: Date.parse(record.at), lines: clickLines(record, quote) })),
    ...events.map((event) => ({ at: event.at, lines: eventLines(event, thread, own, quote) })),
  ].sort((a, b) => a.at - b.at);
  return [
    `Run ${run.id}, by the agent ${run.agent} (${run.planner}): ${statusOf(run, thread)}`,
    ...moments.flatMap(({ at, lines }) => lines.map((line) => `  ${new Date(at).toISOString()}  ${line}`)),
  ].join("\n");
}

function statusOf(run: Run, { open }: Thread): string {
  const last = run.steps.at(-1);
  if (!open.has(run)) return run.stopped ? "stopped" : last?.failed ? "failed" : "answered";
  const unfinished = latestCalls(run)
    .filter(({ state }) => state !== "finished")
    .map(({ tool, state, heldAt }) => {
      if (heldAt) return `${tool} waits for \`resume\``;
      return state === "waiting" ? `${tool} waits for approval` : `${tool} is ${state}`;
    });
  if (unfinished.length > 0) return listed(unfinished);
  return last?.until ? `waits until ${new Date(last.until).toISOString()}` : "its next step is being planned";
}

function eventLines(event: ThreadEvent, thread: Thread, records: AuditRecord[], quote: Quote): string[] {
  const tool = "call" in event ? thread.calls.get(event.call)?.tool : undefined;
  switch (event.type) {
    case "request":
      return [
        `${nameOf(event.request.requester)} asked ${quote(event.request.text)}`,
        ...event.earlier.map(({ author, text }) => `with context from ${quote(author)}: ${quote(text)}`),
        ...(event.files ?? []).map(({ name }) => `with the file ${quote(name)}`),
      ];
    case "step": {
      const { step, at, began } = event;
      const { model, usage } = memoOf(step) ?? {};
      return [
        usage &&
          `${model} took ${at - began} ms, read ${count(usage.input, "token")} and wrote ${usage.output}`,
        step.text &&
          `${step.failed ? "failed with" : isAnswer(step) ? "answered" : "said"} ${quote(step.text)}`,
        ...(step.calls ?? []).map(
          ({ tool, args, outcome }) =>
            `planned ${tool} ${quote(args)}${outcome ? `, which needed no tool: ${quote(outcome.text)}` : ""}`,
        ),
        step.until !== undefined && `waits until ${new Date(step.until).toISOString()}`,
      ].filter((line) => typeof line === "string" && line !== "") as string[];
    }
    case "asked": {
      const ask = records.find(({ type, approval }) => type === "ask" && approval === event.approval);
      const needs = Needs.parse(ask?.detail?.needs).map(
        ({ source, approvers, quorum }) => `; ${source} needs ${quorum} of ${approvers.join(", ")}`,
      );
      return [`${tool} waits for approval ${event.approval}${needs.join("")}`];
    }
    case "started": {
      const basis = records.findLast(({ type, call }) => type === "call" && call === event.call)?.detail
        ?.basis;
      return [`${tool} started${typeof basis === "string" ? `, allowed by ${basis}` : ""}`];
    }
    case "result":
      return [`${tool} ended as ${event.outcome.status}: ${quote(event.outcome.text)}`];
    case "stopped":
      return [`${event.by} stopped it: ${quote(event.why)}`];
    case "approved":
      return [`${tool} is approved`];
    case "edited":
      return [`${event.by} changed ${tool} to ${quote(event.args)}`];
    case "held":
      return [`${tool} is held, as writes are paused`];
    case "paused":
      return [
        `${tool} waits for ${event.pause.question ? quote(event.pause.question.message) : "its server"}`,
      ];
    case "answered":
      return [`${tool} got the answer "${event.answer.action}"`];
    case "interrupted":
      return [`${tool} was cut short, and passes the gate again`];
    case "note":
      return [`noted ${quote(event.text)}`];
    case "unreadable":
      // It belongs to no run, so it is listed with the thread.
      return [];
  }
}

function clickLines({ type, actor, tool, detail }: AuditRecord, quote: Quote): string[] {
  const lines: Record<string, string | undefined> = {
    vote: `${actor} approved ${tool}`,
    refused_click: `${actor} pressed ${detail?.act as string} on ${tool}, and was refused`,
    escalated: `${tool} was escalated`,
    finding: `${actor} said of ${tool}: ${quote(detail?.is ?? "")}`,
  };
  return lines[type] ? [lines[type]] : [];
}
