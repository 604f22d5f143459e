import { cardOf } from "../../core/approval.ts";
import { asText } from "../../core/json.ts";
import type { Thread, ThreadEvent } from "../../core/thread.ts";
import { showable, type Source } from "../../core/visibility.ts";
import { clip } from "../../core/words.ts";
import { triagedIn, TRIAGE } from "../alerts/triage.ts";
import { elapsed } from "../oncall/elapsed.ts";
import { quoted } from "../oncall/outside-text.ts";
import type { Incident } from "./incidents.ts";
import type { IncidentDeps } from "./deps.ts";

const MOST_ENTRIES = 80;

const ENDINGS = { done: "ran", failed: "failed", unknown: "has an unknown outcome", refused: "did not run" };

type Entry = { at: number; text: string };

/** What happened, in order, from the logs of the incident's threads. No model writes it, so every line comes from stored data. */
export async function timelineOf(deps: IncidentDeps, incident: Incident, asked: Source): Promise<string> {
  const { number, title, severity, origin, place, history, resolvedAt } = incident;
  const nameOf = async (id: string): Promise<string> => (await deps.directory.person(id)).name;
  const ids = new Set([origin?.thread ?? [], deps.board.threadAt(place)].flat());
  const logs = await Promise.all([...ids].map((id) => deps.engine.thread(id)));
  const placed = logs.flatMap((thread) => {
    const [first] = thread.runs.values();
    return first ? [{ thread, place: first.request.place }] : [];
  });
  const threads = (await showable(deps.directory, placed, asked)).map(({ thread }) => thread);
  const lists = await Promise.all([
    ...history.map(async ({ at, by, did }) => [{ at, text: `${await nameOf(by)} ${did}` }]),
    ...threads.map(async (thread) => [
      ...triagedIn(thread).map((alert) => ({ at: alert.firedAt, text: `Alert fired: ${alert.title}` })),
      ...thread.events.flatMap((event) => entryFor(thread, event)),
      ...(await votesIn(deps, thread, nameOf)),
    ]),
  ]);
  const entries = lists.flat().sort((a, b) => a.at - b.at);

  const stamp = (at: number): string => new Date(at).toISOString().slice(0, 19).replace("T", " ");
  const began = entries[0]?.at ?? incident.declaredAt;
  const day = stamp(began).slice(0, 10);
  const lines = entries.map(({ at, text }) => `- \`${stamp(at).replace(`${day} `, "")}\` ${text}`);
  const surplus = lines.length - MOST_ENTRIES;
  if (surplus > 0) lines.splice(MOST_ENTRIES / 2, surplus, `- ${surplus} more entries are left out here.`);
  if (threads.length < placed.length) lines.push("- What was said in another channel is left out here.");
  const span = resolvedAt ? `${elapsed(resolvedAt - began)} from first sign to resolution` : "still open";
  return `**Timeline of incident ${number}: ${title}**\n${severity}, ${span}. Times are UTC, from ${day}.\n\n${lines.join("\n")}`;
}

function entryFor({ runs, calls }: Thread, event: ThreadEvent): Entry[] {
  const run = runs.get(event.run);
  const call = "call" in event ? calls.get(event.call) : undefined;
  const entry = (text: string): Entry[] => [{ at: event.at, text }];
  if (event.type === "note") return entry(firstLine(event.text));
  if (event.type === "asked" && call) {
    const args = Object.entries(call.args).map(([key, value]) => `${key}=${asText(value)}`);
    return entry(`Approval asked for ${quoted([call.tool, ...args].join(" "))}`);
  }
  if (event.type === "result" && call && (call.write || call.approval))
    return entry(`\`${call.tool}\` ${ENDINGS[event.outcome.status]}: ${firstLine(event.outcome.text)}`);
  if (event.type !== "step" || !run || !event.step.text || event.step.private) return [];
  if (run.planner === TRIAGE) {
    const points = event.step.text.split("\n").slice(1).filter(Boolean);
    return entry(
      ["Evidence gathered", ...points.map((point) => `  - ${point.replace(/^- /, "")}`)].join("\n"),
    );
  }
  const speaker =
    run.planner === "agent" ? "The agent" : /^`*runbook\b/i.test(run.request.text) && "The runbook";
  return speaker ? entry(`${speaker}: ${firstLine(event.step.text)}`) : [];
}

async function votesIn(
  { engine }: IncidentDeps,
  { events }: Thread,
  nameOf: (id: string) => Promise<string>,
): Promise<Entry[]> {
  const cards = new Set(events.flatMap((event) => (event.type === "asked" ? [cardOf(event.approval)] : [])));
  const approvals = (await Promise.all([...cards].map((card) => engine.card(card)))).flat();
  return Promise.all(
    approvals.flatMap(({ votes, tool }) =>
      votes.map(async ({ at, by }) => ({ at, text: `${await nameOf(by)} approved \`${tool}\`` })),
    ),
  );
}

function firstLine(text: string): string {
  return clip(text.trim().split("\n", 1)[0] ?? "", 240);
}
