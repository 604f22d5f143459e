import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../app/config/load.ts";
import { keyVariableOf } from "../../app/model-access.ts";
import { requestersOf, type Approval } from "../../core/approval.ts";
import { expand, type Directory } from "../../core/directory.ts";
import { newId } from "../../core/ids.ts";
import type { Model } from "../../core/model.ts";
import type { Delivery } from "../../core/outlet.ts";
import type { Requester } from "../../core/request.ts";
import { duration, listed } from "../../core/words.ts";
import { threadOf } from "../../doors/slack/door.ts";
import { readNotification } from "../../features/alerts/alert-event.ts";
import { alertMailbox, groupOf } from "../../features/alerts/intake.ts";
import { assumedDirectory, requesterOf } from "../assumed.ts";
import { NO_MODEL_PLANNER, placeIn, withCaseBot, type CaseBot } from "./bot.ts";
import { caseToolbox } from "./case-toolbox.ts";
import { compareRun } from "./compare-run.ts";
import { observe } from "./observe.ts";
import type { RunCase } from "./schema.ts";
import { agentFor, type Subject, type Trial } from "./subject.ts";

const LONGEST_MS = 600_000;

/** Each group that approves has these members, who are enough for any likely quorum. */
const APPROVERS = Array.from({ length: 10 }, (_, index) => `U0APPROVER${index + 1}`);

export interface RunOptions {
  config: Config;
  /** By the name of the agent. */
  models: ReadonlyMap<string, Model>;
  withoutModel: boolean;
  signal: AbortSignal;
}

/** Runs a `say` or `alert` case once, until the bot has nothing left to do but wait. */
export async function runCase(subject: Subject, given: RunCase, options: RunOptions): Promise<Trial> {
  const { config, models, withoutModel } = options;
  const agent = agentFor(subject, given)?.name ?? "";
  const own = config.settings.agents[agent];
  const noKey = `There is no key for the model. Set ${keyVariableOf(own?.model ?? config.settings.model)}, or pass --without-model.`;
  const failure = (got: string, ms = 0): Trial => ({
    mismatches: [{ path: [], expected: "the bot to answer", got }],
    reached: [],
    notes: [],
    ms,
  });
  if ("alert" in given && !models.has(agent) && !withoutModel) return failure(noKey);

  const requester = requesterOf("say" in given ? given.as : undefined, config.settings);
  const directory = assumedDirectory(requester, "say" in given ? given.groups : [], APPROVERS);
  const toolbox = caseToolbox(subject.catalogue, given.results);
  const place = placeIn(given.channel ?? ("alert" in given ? own?.alerts[0] : undefined) ?? "C0TEST");

  return withCaseBot(config, subject, { toolbox, directory, models }, async (bot) => {
    const began = performance.now();
    const signal = AbortSignal.any([options.signal, AbortSignal.timeout(LONGEST_MS)]);
    let answered = 0;
    for (const send of inputsOf(bot, given, { agent, requester, place })) {
      await send();
      do {
        for (const delivery of bot.deliveries.slice(answered, (answered = bot.deliveries.length)))
          await respond(bot, directory, given, delivery);
        while (!signal.aborted && !(await bot.idle())) await sleep(5);
        if (signal.aborted) return failure(`no end within ${duration(LONGEST_MS)}`, LONGEST_MS);
      } while (answered < bot.deliveries.length);
    }
    const ms = performance.now() - began;

    const thread = await bot.engine.thread(threadOf(place, ""));
    if ([...thread.runs.values()].some(({ planner }) => planner === NO_MODEL_PLANNER.name))
      return withoutModel
        ? { ...failure(noKey), mismatches: [], skipped: "It needs a model." }
        : failure(noKey);
    const seen = observe(bot, thread, subject.catalogue);
    if (seen.error) return { ...failure(seen.error, ms), usage: seen.usage };
    const unanswered = listed(toolbox.unanswered);
    const notes = unanswered ? [`These had no result in the case, so they failed: ${unanswered}.`] : [];
    return {
      mismatches: [...compareRun(given.expect, seen)],
      reached: seen.reached,
      notes,
      usage: seen.usage,
      ms,
    };
  });
}

/** What a door would hand the engine: the alert, or each message in turn. */
function inputsOf(
  { engine }: CaseBot,
  given: RunCase,
  from: { agent: string; requester: Requester; place: ReturnType<typeof placeIn> },
): (() => Promise<unknown>)[] {
  if ("alert" in given) {
    const event = readNotification({
      status: "firing",
      labels: { ...given.labels, alertname: given.alert },
      annotations: given.annotations,
      startsAt: new Date().toISOString(),
    });
    return [() => engine.once(event.id, [alertMailbox.send(groupOf(from.place.channel, event), event)])];
  }
  const context = given.context.map(({ from: author, ...rest }) => ({ id: newId(), author, ...rest }));
  const thread = threadOf(from.place, "");
  return given.say.map((text, index) => () => {
    const quoted = index === 0 && context.length > 0 ? context : undefined;
    return engine.submit({ ...from, id: newId(), thread, text, at: Date.now(), quoted });
  });
}

/** Does what the case says that people do with a card, or with the form for a justification. */
async function respond(
  { engine }: CaseBot,
  directory: Directory,
  given: RunCase,
  delivery: Delivery,
): Promise<void> {
  if (delivery.kind === "question" && "say" in given && given.justification !== undefined) {
    const answer = { action: "accept", content: { justification: given.justification } } as const;
    await engine.answer(newId(), delivery.thread, { call: delivery.call, question: delivery.id, answer });
  }
  if (delivery.kind !== "card" || given.cards === "wait") return;
  for (const approval of await engine.card(delivery.card)) {
    const click = { targets: [approval.id], place: approval.place, act: { kind: given.cards } };
    const voters = await votersFor(directory, approval);
    for (const user of given.cards === "deny" ? voters.slice(0, 1) : voters)
      await engine.click({ ...click, id: newId(), user, at: Date.now() });
  }
}

async function votersFor(directory: Directory, approval: Approval): Promise<string[]> {
  const lists = approval.needs.map(async ({ approvers, quorum, selfApproval }) =>
    (await expand(directory, approvers))
      .filter((user) => selfApproval || !requestersOf(approval).includes(user))
      .slice(0, quorum),
  );
  return [...new Set((await Promise.all(lists)).flat())];
}
