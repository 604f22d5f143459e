import type { AuditRecord } from "../../core/audit.ts";
import { digest } from "../../core/ids.ts";
import { asText, isObject, type JsonObject } from "../../core/json.ts";
import { nameOf, type Remark } from "../../core/request.ts";
import { allCalls, type Call, type Run, type Thread } from "../../core/thread.ts";
import { isGroup } from "../../doors/slack/ids.ts";
import { Authority } from "../../engine/audit/authority.ts";
import { TRIAGE, type TriageInput } from "../../features/alerts/triage-input.ts";

/** A case that asks what a thread's runs were asked, gives their results, and expects their writes. */
export function caseFrom(
  thread: Thread,
  runs: Run[],
  records: AuditRecord[],
  channelNamed: (id: string) => string | undefined,
): JsonObject | undefined {
  const triage = runs.find(({ planner }) => planner === TRIAGE);
  const first = triage ?? runs.find(({ request }) => request.requester.kind !== "alert");
  if (!first) return undefined;
  const { requester, place } = first.request;
  // A case has one requester, and one agent.
  const own = runs.filter(
    ({ request, agent }) => nameOf(request.requester) === nameOf(requester) && agent === first.agent,
  );
  // The planner's own tools, such as its search, have no toolset.
  const calls = own.flatMap(allCalls).filter(({ tool }) => tool.includes("."));
  const cards = calls.filter(({ approval }) => approval);
  const writes = calls.filter(({ write, approval }) => write || approval);
  const reads = new Set(calls.filter(({ startedAt }) => startedAt).map(({ tool }) => tool));
  const facts = records
    .filter(({ run }) => own.some(({ id }) => id === run))
    .flatMap(({ detail }) => Authority.safeParse(detail?.judged).data?.facts ?? []);
  const groups = [...new Set(facts.flatMap((each) => each.requester.filter(isGroup)))];
  const results = [...calls.flatMap(resultOf), ...previewsIn(facts, calls)];
  return {
    ...(triage ? alertIn(thread, triage) : messagesIn(thread, own)),
    as: triage ? undefined : nameOf(requester),
    groups: groups.length > 0 ? groups : undefined,
    agent: first.agent,
    channel: channelNamed(place.channel),
    justification: triage ? undefined : calls.find((call) => call.justification)?.justification,
    cards: cards.some(({ startedAt }) => startedAt)
      ? "approve"
      : cards.some(({ declined }) => declined)
        ? "deny"
        : undefined,
    results: results.length > 0 ? results : undefined,
    expect: { calls: writes.length > 0 ? writes.map(expectationOf) : [...reads] },
  };
}

function remarksIn({ events }: Thread, runs: Run[]): Remark[] {
  return events.flatMap((event) =>
    event.type === "request" && runs.some(({ id }) => id === event.run) ? event.earlier : [],
  );
}

function messagesIn(thread: Thread, runs: Run[]): JsonObject {
  const messages = runs.map(({ request }) => request.text).filter((text) => text.trim());
  // A memory is private, and may since have been forgotten.
  const context = remarksIn(thread, runs)
    .filter(({ recall, text }) => !recall && text.trim())
    .map(({ author, text, trusted }) => ({ from: author, text, trusted }));
  return {
    say: messages.length === 1 ? messages[0] : messages,
    context: context.length > 0 ? context : undefined,
  };
}

function alertIn(thread: Thread, triage: Run): JsonObject {
  const { alertname, ...labels } = (triage.request.input as TriageInput).labels;
  const text = remarksIn(thread, [triage]).find(({ author }) => author === "the alert")?.text;
  const summary = text?.replace(/(?:^|\n)Labels: \{[^]*$/, "");
  return { alert: alertname, labels, annotations: summary ? { summary } : undefined };
}

function resultOf({ tool, args, outcome }: Call): JsonObject[] {
  if (!outcome || outcome.status === "refused") return [];
  const { status, text, data } = outcome;
  const call = { tool, with: Object.keys(args).length > 0 ? args : undefined };
  if (status !== "done") return [{ ...call, error: text }];
  if (!isObject(data) && !Array.isArray(data)) return [{ ...call, result: text }];
  return [{ ...call, result: data, text: text === asText(data) ? undefined : text }];
}

/** Of a preview, the audit has only the values that the rules tested. A call of the same read has them all. */
function previewsIn(facts: Authority["facts"][], calls: Call[]): JsonObject[] {
  const called = new Set(calls.map(({ tool, args }) => digest([tool, args])));
  const previews = facts
    .flatMap((each) => each.previews ?? [])
    .map((each) => [digest([each.tool, each.args]), each] as const);
  return [...new Map(previews)].flatMap(([key, { tool, args, result }]) =>
    called.has(key) || result === undefined ? [] : [{ tool, with: args, result }],
  );
}

/** A model words a sentence differently each time, so only the other values are expected. */
function expectationOf({ tool, args, approval }: Call): JsonObject {
  const exact = Object.entries(args).filter(
    ([, value]) => typeof value !== "string" || !/\s\S+\s/.test(value),
  );
  return { tool, with: Object.fromEntries(exact), decision: approval ? "ask" : "allow" };
}
