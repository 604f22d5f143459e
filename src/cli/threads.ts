import { loadConfig, type Config } from "../app/config/load.ts";
import type { AuditLog, AuditRecord } from "../core/audit.ts";
import { Problem } from "../core/errors.ts";
import type { Run, Thread } from "../core/thread.ts";
import { threadOf } from "../doors/slack/door.ts";
import { reveal } from "../doors/slack/text/wire.ts";
import { policyInForce } from "../engine/audit/authority.ts";
import { ThreadCache } from "../engine/threads/thread-cache.ts";
import { readAuditRecord } from "../storage/index.ts";
import { timelineOf } from "./threads-timeline.ts";
import { withBotData, type DataOptions } from "./with-bot-data.ts";

interface Found {
  config: Config;
  thread: Thread;
  /** Those that the link or id means. */
  runs: Run[];
  records: AuditRecord[];
  /** The id of each channel that the bot's config names. */
  channelIds: Record<string, string>;
  /** Whether something in the thread belongs to the part that the link or id means. */
  inScope: (record: Pick<AuditRecord, "run" | "detail">) => boolean;
}

/** What a link or an id leads to: a thread, and in it one run, or the timestamp of a direct message. */
type Located = { id: string; run?: string; direct?: string };

/** A message's link, or the address of a thread in Slack's web client. */
const LINK = /\/archives\/(\w+)\/p(\d+)(\d{6})\b|\/thread\/(\w+)-(\d+)\.(\d{6})\b/;

export async function readThread(given: string, options: DataOptions): Promise<Found> {
  const config = loadConfig(options.config);
  const target = given.trim().replace(/^[<`"'“‘]+|[>`"'”’]+$/g, "");
  return withBotData(config, options, async ({ audit, store }) => {
    const located = await locate(target, audit);
    const { id, direct } = located;
    const records: AuditRecord[] = [];
    for await (const record of recordsNaming(id, audit)) if (record.thread === id) records.push(record);
    const thread = await new ThreadCache(store).read(id);
    if (thread.events.length + records.length === 0) throw notFound();

    const only = runsMeant(thread, located);
    const inScope: Found["inScope"] = ({ run, detail }) =>
      !only || (run ? only.includes(run) : direct !== undefined && detail?.thread_ts === direct);
    const runs = [...thread.runs.values()].filter((run) => inScope({ run: run.id }));
    const channelIds = (await store.get(policyInForce()))?.channels ?? {};
    return { config, thread, runs, records, channelIds, inScope };
  });
}

export async function show(
  given: string,
  options: DataOptions & { full?: boolean; json?: boolean },
): Promise<void> {
  const found = await readThread(given, options);
  const { config, thread, records, inScope } = found;
  const events = thread.events.filter(({ type, run }) => type === "unreadable" || inScope({ run }));
  const audit = records.filter(inScope);
  if (events.length === 0 && audit.length === 0) throw notFound();

  const text = options.json
    ? JSON.stringify({ id: thread.id, events, audit })
    : reveal(describeThread(found, options.full));
  console.log(config.secrets.maskSecretsAndTokens(text));
}

function describeThread({ config, thread, runs, records, inScope }: Found, full?: boolean): string {
  const style = { mask: config.secrets.maskSecretsAndTokens, full };
  const refusals = records
    .filter((record) => record.type === "refused_request" && inScope(record))
    .map(
      ({ at, actor, detail }) =>
        `${at}  A request from ${actor} was turned away: ${detail?.reason as string}`,
    );
  const unreadable = thread.events.flatMap(({ type }, index) =>
    type === "unreadable"
      ? [`Entry ${index + 1} of its log cannot be read. \`countersign doctor\` says why.`]
      : [],
  );
  const expired = runs.length === 0 && unreadable.length === 0 && refusals.length === 0;
  return [
    `Thread ${thread.id}`,
    ...runs.map((run) => timelineOf(run, thread, records, style)),
    ...refusals,
    ...unreadable,
    ...(expired
      ? [`Its log is past \`retention\`. \`countersign audit list --thread ${thread.id}\` has the rest.`]
      : []),
  ].join("\n\n");
}

/** All of a person's direct messages are one thread here, and a link to one of them means only its thread in Slack. */
function runsMeant({ runs }: Thread, { run, direct }: Located): string[] | undefined {
  if (!direct) return run ? [run] : undefined;
  const places = [...runs.values()].map(({ id, request }) => ({ id, ...request.place }));
  const root = places.find(({ message }) => message === direct)?.thread ?? direct;
  return places.filter(({ thread }) => thread === root).map(({ id }) => id);
}

async function locate(target: string, audit: AuditLog): Promise<Located> {
  const [channel, seconds, micros] = LINK.exec(target)?.slice(1).filter(Boolean) ?? [];
  const ts = /[?&;]thread_ts=(\d+\.\d+)/.exec(target)?.[1] ?? `${seconds}.${micros}`;
  if (channel && !channel.startsWith("D")) return { id: threadOf({ channel, thread: ts }, "") };
  if (!channel && target.includes(":")) return { id: target };

  // A link to a direct message does not say whose it is, and a run's id does not say where it was.
  const name = channel ?? target.toLowerCase();
  for await (const { thread, run, approval, detail } of recordsNaming(name, audit)) {
    if (thread && channel && detail?.channel === channel) return { id: thread, direct: ts };
    if (thread && run && (run === name || approval === name)) return { id: thread, run };
  }
  throw notFound();
}

async function* recordsNaming(name: string, audit: AuditLog): AsyncIterable<AuditRecord> {
  const { checkpoint, head } = await audit.bounds();
  const quoted = JSON.stringify(name);
  for await (const page of audit.read(checkpoint.seq, head.seq)) {
    for (const { record } of page) if (record.includes(quoted)) yield readAuditRecord(record);
  }
}

function notFound(): Problem {
  return new Problem(
    "no_thread",
    "Nothing is stored about that. Give the link to a message (in Slack: ⋮, Copy link), or the id of a thread, run or approval. For the playground's threads, add --dev.",
  );
}
