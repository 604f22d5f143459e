import { cardOf } from "../../core/approval.ts";
import type { PlanContext } from "../../core/planner.ts";
import type { Place } from "../../core/request.ts";
import { isRemark, type Run, type Thread, type ThreadEvent } from "../../core/thread.ts";
import { showable } from "../../core/visibility.ts";
import { clip, quoted } from "../../core/words.ts";
import { alertsIn } from "../alerts/alerts-in-thread.ts";
import { describeCall, ENDINGS } from "../alerts/fixes.ts";
import { triageInputOf } from "../alerts/triage-input.ts";
import type { Incident, IncidentDeps } from "./incidents.ts";

/** An entry that says the same as one this shortly before it is a repeat. */
const REPEAT_MS = 10 * 60_000;

/** `repeatable`: it counts each time, as a restart does. */
type Entry = { at: number; text: string; repeatable?: boolean };

export interface Timeline {
  entries: Entry[];
  /** Those that the entries come from. */
  threads: Thread[];
  /** What it leaves out, in sentences. */
  gaps: string[];
}

/** What happened, in order, from the incident's threads. No model writes it, so every line has a source. */
export async function timelineOf(
  deps: IncidentDeps,
  incident: Incident,
  { run: { request: asked }, thread: own }: Pick<PlanContext, "run" | "thread">,
): Promise<Timeline> {
  const { origin, place, history } = incident;
  const card = deps.board.threadAt(place);
  // The stored log of the asking thread may not have the latest requests yet, such as this one.
  const logs = await Promise.all(
    [...new Set([origin?.thread ?? card, card])].map(async (id) =>
      id === own.id ? own : deps.engine.thread(id),
    ),
  );
  const placed = logs.flatMap((thread) => {
    const [first] = thread.runs.values();
    const where = thread.id === card ? place : first?.request.place;
    return where ? [{ thread, place: where }] : [];
  });
  const shown = await showable(deps.directory, placed, asked);
  const gaps = new Set(
    shown.length < placed.length ? ["What was said in another channel is left out here."] : [],
  );
  const unread = (): Entry[] => (gaps.add("What people wrote could not be read from Slack."), []);
  const lists = await Promise.all([
    ...history.map(async ({ at, by, did }) => [
      { at, text: `${await nameOf(deps, by)} ${did}`, repeatable: true },
    ]),
    ...shown.map(async ({ thread, place: where }) => [
      ...alertsIn(thread).map((alert) => ({ at: alert.firedAt, text: `Alert fired: ${alert.title}` })),
      ...thread.events.flatMap((event) => entryFor(thread, event)),
      ...(await votesIn(deps, thread)),
      ...(await saidIn(deps, thread, where).catch(unread)),
    ]),
  ]);
  const lastSaid = new Map<string, number>();
  const entries = lists
    .flat()
    .sort((a, b) => a.at - b.at)
    .filter(({ at, text, repeatable }: Entry) => {
      const isRepeat = !repeatable && at - (lastSaid.get(text) ?? -Infinity) < REPEAT_MS;
      lastSaid.set(text, at);
      return !isRepeat;
    });
  return { entries, threads: shown.map(({ thread }) => thread), gaps: [...gaps] };
}

function entryFor({ runs, calls }: Thread, event: ThreadEvent): Entry[] {
  const run = runs.get(event.run);
  const call = "call" in event ? calls.get(event.call) : undefined;
  const entry = (text: string, repeatable = false): Entry[] => [{ at: event.at, text, repeatable }];
  if (!run) return [];
  if (event.type === "note")
    return triageInputOf(run) && !event.earlier && !event.revises ? entry(firstLine(event.text)) : [];
  if (event.type === "asked" && call) return entry(`Approval asked for ${describeCall(call)}`, true);
  if (event.type === "result" && call && (call.write || call.approval))
    return entry(`\`${call.tool}\` ${ENDINGS[event.outcome.status]}: ${firstLine(event.outcome.text)}`, true);
  if (event.type !== "step" || !event.step.text || event.step.private || isMistyped(run)) return [];
  if (triageInputOf(run)) {
    const points = event.step.text.split("\n").filter(Boolean);
    return entry(
      ["Evidence gathered", ...points.map((point) => `  - ${point.replace(/^\s*- /, "")}`)].join("\n"),
    );
  }
  if (run.planner === "recovery") return entry(firstLine(event.step.text));
  const speaker =
    run.planner === "agent" ? "The agent" : /^`*runbook\b/i.test(run.request.text) && "The runbook";
  return speaker ? entry(`${speaker}: ${firstLine(event.step.text)}`) : [];
}

/** A request that failed before it had called anything changed nothing. */
function isMistyped({ request, steps }: Run): boolean {
  return request.requester.kind === "person" && steps.length === 1 && steps[0]?.failed === true;
}

/** Typed commands are left out: those that worked show by their effects, and the rest are typos. */
async function saidIn(deps: IncidentDeps, { runs }: Thread, place: Place): Promise<Entry[]> {
  // A command can start a further run for the same message, and the first is the one that counts.
  const asked = new Map([...runs.values()].toReversed().map((run) => [run.request.place.message, run]));
  const said = (await deps.board.peoplesPosts(place)).filter(({ message, text, toBot }) => {
    const run = asked.get(message);
    if (text === "" || !run) return text !== "" && !toBot;
    // With no model, a remark that starts with a command's name is taken for that command, and fails.
    return (
      run.planner !== "command" ||
      isRemark(run) ||
      (!toBot && isMistyped(run) && text.split(/\s+/).length > 3)
    );
  });
  return Promise.all(
    said.map(async ({ at, by, text }) => ({
      at,
      text: `${await nameOf(deps, by)} said: ${quoted(text, 600)}`,
    })),
  );
}

async function votesIn(deps: IncidentDeps, { events }: Thread): Promise<Entry[]> {
  const cards = new Set(events.flatMap((event) => (event.type === "asked" ? [cardOf(event.approval)] : [])));
  const approvals = (await Promise.all([...cards].map((card) => deps.engine.card(card)))).flat();
  return Promise.all(
    approvals.flatMap(({ votes, tool }) =>
      votes.map(async ({ at, by }) => ({
        at,
        text: `${await nameOf(deps, by)} approved \`${tool}\``,
        repeatable: true,
      })),
    ),
  );
}

async function nameOf({ directory }: IncidentDeps, user: string): Promise<string> {
  return (await directory.person(user)).name;
}

function firstLine(text: string): string {
  return clip(text.trim().split("\n", 1)[0] ?? "", 240);
}
