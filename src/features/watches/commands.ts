import { isAmong } from "../../core/directory.ts";
import { orProblem, Problem } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import type { HomeSection } from "../../core/outlet.ts";
import { privateError, type Agent, type Command, type PlanContext } from "../../core/planner.ts";
import type { Offer, Step } from "../../core/thread.ts";
import { mayShow } from "../../core/visibility.ts";
import { clip, count } from "../../core/words.ts";
import { askerOf } from "../asker-of.ts";
import { begin } from "./checks.ts";
import { MarketData } from "./market-data.ts";
import { triggersInSentence, parseTriggers } from "./parse-triggers.ts";
import { describe, nextCheck } from "./timing.ts";
import {
  adding,
  allWatches,
  removing,
  watchRecord,
  type Watch,
  type WatchDeps,
  type Trigger,
} from "./watch.ts";

const MOST_AT_ONCE = 10;

const USAGE = `Say what to watch, in one of these ways:

- \`watch NVDA files a 10-Q or 8-K\`
- \`watch NVDA falls 5%\` (or \`rises\`, or \`moves\`), in a day
- \`watch digest of NVDA and AAPL at 8:30\``;

const tickersOf = (trigger: Trigger): string[] =>
  trigger.kind === "digest" ? trigger.tickers : [trigger.ticker];

const removal = ({ id }: Watch): Offer => ({ label: `Remove ${id}`, command: `unwatch ${id}` });

function lineOf({ settings }: WatchDeps, { id, wish: trigger }: Watch): string {
  return `- \`${id}\` ${describe(trigger, settings)}`;
}

/** The same for triggers that differ only in the order of their forms or companies. */
function meaningOf(trigger: Trigger): string {
  const sorted = (names: string[] = []): string[] => [...new Set(names)].sort();
  if (trigger.kind === "filing") return digest([trigger.ticker, sorted(trigger.forms)]);
  if (trigger.kind === "move") return digest([trigger.ticker, trigger.direction, trigger.percent]);
  return digest([sorted(trigger.tickers), trigger.hour, trigger.minute]);
}

/** Safe to repeat: the same trigger from the same person and place is the same watch. */
async function add(deps: WatchDeps, asked: Trigger, context: PlanContext): Promise<Watch> {
  const { store, settings } = deps;
  const { run, agent, thread } = context;
  const { channel, direct } = run.request.place;
  const whose = { owner: askerOf(context), agent: agent.name, place: { channel, direct } };
  const { trigger, reported } = await begin(asked, new MarketData(deps, whose, thread.id));
  const others = (await allWatches(store)).filter((each) => each.owner === whose.owner);
  const same = others.find(
    (each) =>
      each.agent === agent.name &&
      each.place.channel === channel &&
      meaningOf(each.wish) === meaningOf(trigger),
  );
  if (same) return same;
  const id = digest([whose, meaningOf(trigger)]).slice(0, 8);
  if (others.length >= settings.per_person)
    throw new Problem(
      "too_many_watches",
      `One person can have ${settings.per_person} at most. Remove one with \`unwatch\`.`,
    );
  const watch: Watch = {
    id,
    wish: trigger,
    memory: reported,
    ...whose,
    dueAt: nextCheck(trigger, settings, Date.now()),
  };
  await store.transact(async ({ get, write }) => {
    if (!(await get(watchRecord(id)))) write(...adding(watch));
  });
  return watch;
}

async function watch(deps: WatchDeps, text: string, context: PlanContext): Promise<Step> {
  askerOf(context);
  const triggers = triggersInSentence(text) ?? parseTriggers(text);
  if (!triggers) return privateError(USAGE);
  if (triggers.flatMap(tickersOf).length > MOST_AT_ONCE)
    throw new Problem("too_many_watches", `Name ${MOST_AT_ONCE} at most in one message.`);

  const added: Watch[] = [];
  const failures = new Set<string>();
  for (const trigger of triggers) {
    const result = await orProblem(add(deps, trigger, context));
    if (result instanceof Problem)
      failures.add(`**Not watching** ${describe(trigger, deps.settings)}. ${result.message}`);
    else if (!added.some(({ id }) => id === result.id)) added.push(result);
  }
  const paid = added.some((each) => each.wish.kind !== "filing");
  const paragraphs = [
    added.length > 0 &&
      `Watching for you. I will tell you in this ${context.run.request.place.direct ? "conversation" : "channel"}:`,
    added.map((each) => lineOf(deps, each)).join("\n"),
    paid &&
      `Prices are paid for, so all watches together make at most ${count(deps.settings.daily_cap, "price check")} a day.`,
    ...failures,
  ];
  return {
    text: paragraphs.filter(Boolean).join("\n\n"),
    offers: added.map(removal),
    failed: added.length === 0,
  };
}

/** A channel's watches or, in a direct message, all of one's own. */
async function inView({ store }: WatchDeps, context: PlanContext): Promise<Watch[]> {
  const { channel, direct } = context.run.request.place;
  const user = askerOf(context);
  return (await allWatches(store)).filter(({ owner, place }) =>
    direct ? owner === user : place.channel === channel,
  );
}

async function list(deps: WatchDeps, context: PlanContext): Promise<Step> {
  const watches = await inView(deps, context);
  const lines = watches.map(async (each) => {
    const failing = each.trouble ? `. Its last check failed: ${clip(each.trouble.text, 300)}` : "";
    return `${lineOf(deps, each)}, for ${(await deps.directory.person(each.owner)).name}${failing}`;
  });
  return {
    text: (await Promise.all(lines)).join("\n") || `Nothing is watched here. ${USAGE}`,
    offers: watches.filter(({ owner }) => owner === askerOf(context)).map(removal),
    private: true,
  };
}

/** The asker's watches here of a ticker, of a company by its name, or `all`. */
async function ownWatchesOf(
  deps: WatchDeps,
  word: string,
  typed: string,
  context: PlanContext,
): Promise<Watch[]> {
  const own = (await inView(deps, context)).filter(({ owner }) => owner === askerOf(context));
  const of = (ticker: string): Watch[] =>
    own.filter(({ wish }) => tickersOf(wish).every((each) => each.toLowerCase() === ticker.toLowerCase()));
  if (word === "all") return own;
  if (!own[0] || word === "" || of(word).length > 0) return of(word);
  const market = new MarketData(deps, own[0], context.thread.id);
  const ticker = await orProblem(market.tickerOf(typed));
  if (ticker instanceof Problem)
    throw new Problem("no_watch", `I found no such watch. ${ticker.message} Say \`watches\` to list them.`);
  return of(ticker);
}

async function unwatch(deps: WatchDeps, rest: string, context: PlanContext): Promise<Step> {
  const word = rest.replace("$", "").replace(/[./]/g, "-").toLowerCase();
  const user = askerOf(context);
  const byId = (await allWatches(deps.store)).find(({ id }) => id === word);
  if (byId && byId.owner !== user && !(await isAmong(deps.directory, user, deps.policy.admins)))
    throw new Problem("not_yours", "Only its owner or an admin can remove that watch.");
  const watches = byId ? [byId] : await ownWatchesOf(deps, word, rest, context);
  if (watches.length === 0)
    throw new Problem(
      "no_watch",
      "There is no such watch. Say `watches` to list them, then `unwatch` with an id, a company or `all`.",
    );
  await deps.store.write(...watches.flatMap(removing));
  const lines = watches.map(async (each) => {
    const from = { place: each.place, requester: { kind: "person", id: each.owner } } as const;
    return (await mayShow(deps.directory, from, context.run.request))
      ? lineOf(deps, each)
      : `- \`${each.id}\``;
  });
  return { text: `No longer watching:\n\n${(await Promise.all(lines)).join("\n")}`, private: true };
}

export function watchCommands(deps: WatchDeps): Command[] {
  const hasFinance = ({ name }: Agent): boolean => deps.financeOf.has(name);
  return [
    {
      name: "watch",
      usage: "watch TICKER files FORM | TICKER falls N% | digest of TICKERS",
      example: "watch AAPL files a 10-Q or 8-K",
      group: "Watches",
      guidance:
        "You cannot watch anything yourself. The forms are `watch NVDA files a 10-Q or 8-K`, `watch NVDA falls 5%` (or rises, or moves; always within a day) and `watch digest of NVDA and AAPL at 8:30`. Nothing else can be watched.",
      isFor: hasFinance,
      summary: "tells you when it happens, or each weekday morning",
      takes: (rest) => rest === "" || parseTriggers(rest) !== undefined,
      takesSentence: (text, agent) => hasFinance(agent) && triggersInSentence(text) !== undefined,
      next: (text, context) => watch(deps, text, context),
    },
    {
      name: "watches",
      usage: "watches",
      group: "Watches",
      isListedFor: hasFinance,
      summary: "lists what is watched here",
      next: (_rest, context) => list(deps, context),
    },
    {
      name: "unwatch",
      usage: "unwatch ID|TICKER|all",
      example: "unwatch AAPL",
      group: "Watches",
      isListedFor: hasFinance,
      summary: "removes watches",
      takes: () => true,
      next: (rest, context) => unwatch(deps, rest, context),
    },
  ];
}

export function watchesAtHome({ store, settings }: WatchDeps): (user: string) => Promise<HomeSection> {
  return async (user) => ({
    title: "Your watches",
    rows: (await allWatches(store))
      .filter(({ owner }) => owner === user)
      .map((each) => ({ text: describe(each.wish, settings), offer: { ...removal(each), label: "Remove" } })),
  });
}
