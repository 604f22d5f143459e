import { Exact } from "../../core/decimal.ts";
import { isAmong } from "../../core/directory.ts";
import { groupBy } from "../../core/maps.ts";
import { totalOf } from "../../core/model.ts";
import { formatMoney } from "../../core/money.ts";
import type { PlanContext } from "../../core/planner.ts";
import { nameOf } from "../../core/request.ts";
import { showable } from "../../core/visibility.ts";
import { count } from "../../core/words.ts";
import type { Wait } from "../../engine/index.ts";
import { DAYS_KEPT, type Share, type UsageTracker } from "../../planners/agent/usage-tracker.ts";
import type { Uses } from "../dependencies.ts";
import type { AgentSettings } from "./config.ts";

const MOST_ROWS = 10;

/** `admins` may see what other people used. */
export interface UsageDeps extends Uses<"directory" | "admins" | "engine" | "models"> {
  settings: AgentSettings;
  usageTracker: UsageTracker;
}

/** Markdown that says who used the tokens of the last days, and how long approvals waited. It is for the asker's eyes. */
export async function breakdown(deps: UsageDeps, { run }: PlanContext): Promise<string> {
  const { usageTracker, directory, admins, engine, settings } = deps;
  const { requester: asker, place } = run.request;
  if (asker.kind !== "person") return "";
  const [shares, isAdmin, waits] = await Promise.all([
    usageTracker.shares(Object.keys(settings.agents)),
    isAmong(directory, asker.id, admins),
    engine.waits(),
  ]);
  const people = shares.filter(
    ({ requester: who }) => who && who.kind !== "alert" && (isAdmin || nameOf(who) === asker.id),
  );
  const alerts = await showable(
    directory,
    shares.flatMap((share) =>
      share.requester?.kind === "alert" && share.place ? { ...share, place: share.place } : [],
    ),
    { place: { ...place, direct: true }, requester: asker },
  );
  const nameIn = async (id: string): Promise<string> =>
    directory.ids.isUserId(id) ? (await directory.person(id).catch(() => ({ name: id }))).name : id;

  async function section(
    title: string,
    some: Share[],
    keyOf: (share: Share) => string,
    label = async (key: string) => key,
  ): Promise<string> {
    const groups = [...groupBy(some, keyOf)].sort(([, a], [, b]) => tokensIn(b) - tokensIn(a));
    const lines = await Promise.all(
      groups
        .slice(0, MOST_ROWS)
        .map(
          async ([key, own]) =>
            `- \`${(await label(key)).replace(/[`\s]+/g, " ")}\`: ${inWords(settings, own)}`,
        ),
    );
    const others = groups.slice(MOST_ROWS);
    const theirs = others.flatMap(([, own]) => own);
    if (others.length > 0) lines.push(`- ${count(others.length, "other")}: ${inWords(settings, theirs)}`);
    return lines.length > 0 ? [`**${title}**\n`, ...lines].join("\n") : "";
  }
  const sections = await Promise.all([
    section(`By agent, in the last ${DAYS_KEPT} days`, shares, ({ agent }) => agent),
    section(
      isAdmin ? "By person, schedule or client" : "By person (admins see everyone)",
      people,
      ({ requester }) => (requester ? nameOf(requester) : ""),
      nameIn,
    ),
    section("By alert", alerts, ({ requester }) => requester?.id ?? ""),
  ]);
  return [...sections, waitsInWords(waits)].filter(Boolean).join("\n\n");
}

function tokensIn(shares: Share[]): number {
  return shares.reduce((sum, { usage }) => sum + totalOf(usage), 0);
}

function inWords({ prices, currency }: AgentSettings, shares: Share[]): string {
  const tokens = count(tokensIn(shares), "token");
  let [cost, priced] = [new Exact(0), 0];
  for (const { model = "", usage } of shares) {
    const price = prices[model];
    if (!price) continue;
    priced += totalOf(usage);
    cost = cost
      .plus(new Exact(usage.input - usage.cached).times(price.input))
      .plus(new Exact(usage.cached).times(price.cached ?? price.input))
      .plus(new Exact(usage.output).times(price.output));
  }
  if (priced === 0) return tokens;
  const amount = cost.div(1e6);
  const money = formatMoney(amount.lt(0.1) ? amount.toSignificantDigits(2) : amount.toDecimalPlaces(2), {
    currency,
    minor: false,
  });
  const unpriced = tokensIn(shares) - priced;
  return `${tokens}, ${money}${unpriced > 0 ? ` without ${count(unpriced, "token")} that have no price` : ""}`;
}

function waitsInWords(waits: Wait[]): string {
  const lines = [...groupBy(waits, ({ agent }) => agent)].map(([agent, own]) => {
    const times = own.flatMap(({ expired, ms }) => (expired ? [] : ms)).sort((a, b) => a - b);
    const within = (share: number): string => roughly(times[Math.ceil(times.length * share) - 1] ?? 0);
    const parts = [
      times.length > 0 &&
        `${times.length} decided, half within ${within(0.5)}, 9 in 10 within ${within(0.9)}, the slowest in ${within(1)}`,
      own.length > times.length && `${own.length - times.length} expired`,
    ];
    return `- \`${agent}\`: ${parts.filter(Boolean).join("; ")}`;
  });
  return lines.length > 0 ? ["**How long approvals waited**\n", ...lines].join("\n") : "";
}

/** Rounded up, so that "within" holds. */
function roughly(ms: number): string {
  const [unit, size] = Object.entries({ hour: 3_600_000, minute: 60_000 }).find(
    ([, each]) => ms >= 2 * each,
  ) ?? ["second", 1000];
  return count(Math.max(1, Math.ceil(ms / size)), unit);
}
