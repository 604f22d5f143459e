import { stringify } from "csv-stringify/sync";
import { loadConfig, type Config } from "../app/config/load.ts";
import type { AuditEntry, AuditLog, Chain, ChainHead } from "../core/audit.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { asText } from "../core/json.ts";
import { SILENT } from "../core/logger.ts";
import { clip, count } from "../core/words.ts";
import { reveal } from "../doors/slack/text/wire.ts";
import { verified } from "../engine/audit/verify.ts";
import { jsonLine, readArchive, writeArchive } from "../features/audit/archive-file.ts";
import { SPREADSHEET_SAFE } from "../present/csv.ts";
import { limitOf, matcherFor, momentOf, type Filters } from "./audit-filter.ts";
import { liveChain, recordOf, recordsIn, withHistory, type HistoryOptions } from "./audit-history.ts";
import { print } from "./print.ts";
import { withBotData, type DataOptions } from "./with-bot-data.ts";

const COLUMNS = ["seq", "at", "type", "actor", "tool", "thread", "run", "call", "approval", "detail", "link"];

async function withChain(
  options: DataOptions,
  use: (chain: Chain, log: AuditLog, config: Config) => Promise<void>,
): Promise<void> {
  const config = loadConfig(options.config);
  await withBotData(config, options, async ({ audit }) => use(await liveChain(audit), audit, config));
}

async function* matching(chains: Chain[], filters: Filters): AsyncIterable<AuditEntry[]> {
  const matches = matcherFor(filters);
  for (const chain of chains)
    for await (const page of chain.pages()) yield page.filter((entry) => matches(recordOf(entry)));
}

export function list(options: HistoryOptions & Filters & { limit: string }): Promise<void> {
  const limit = limitOf(options.limit);
  return withHistory(options, async ({ chains }) => {
    let latest: AuditEntry[] = [];
    for (const chain of chains.toReversed()) {
      if (latest.length === limit) break;
      let own: AuditEntry[] = [];
      for await (const page of matching([chain], options)) own = [...own, ...page].slice(-limit);
      latest = [...own, ...latest].slice(-limit);
    }
    for (const entry of latest) {
      const { at, type, actor, tool, detail } = recordOf(entry);
      const words = [entry.seq, at, type, actor, tool, detail && clip(JSON.stringify(detail), 160)];
      await print(`${reveal(words.filter(Boolean).join("  "))}\n`);
    }
    if (latest.length === 0) console.error("No records match.");
  });
}

export function exportRecords(
  options: HistoryOptions & Filters & { format: "jsonl" | "csv" },
): Promise<void> {
  return withHistory(options, async ({ chains }) => {
    const isCsv = options.format === "csv";
    if (isCsv) await print(stringify([COLUMNS], SPREADSHEET_SAFE));
    for await (const page of matching(chains, options))
      await print(isCsv ? csvRows(page) : page.map(jsonLine).join(""));
  });
}

function csvRows(entries: AuditEntry[]): string {
  const rows = entries.map((entry) => ({ ...entry, ...recordOf(entry) }));
  return stringify(rows, { ...SPREADSHEET_SAFE, bom: false, columns: COLUMNS });
}

/** Prints the policy that has a digest, or else lists when each came into force. */
export function policies(digest: string | undefined, options: HistoryOptions): Promise<void> {
  return withHistory(options, async (history) => {
    for await (const page of recordsIn(history)) {
      for (const { at, detail } of page.filter(({ type }) => type === "policy")) {
        if (!digest) console.log(`${at}  ${asText(detail?.digest)}`);
        else if (detail?.digest === digest.trim().toLowerCase()) return console.log(asText(detail.policy, 2));
      }
    }
    if (digest)
      throw new Problem(
        "no_policy",
        `No policy on record has the digest ${digest}. \`countersign audit policy\` lists them.`,
      );
  });
}

export async function verify(options: DataOptions & { head?: string; file?: string }): Promise<void> {
  const [, seq, link] = /^`?(\d+):([\da-f]{40})`?$/.exec(options.head?.trim() ?? "") ?? [];
  if (options.head && !link)
    throw new Problem(
      "bad_head",
      "Give --head as it was posted: the record's number, a colon, and 40 hex digits.",
    );
  const witnessed = link ? { seq: Number(seq), link } : undefined;
  async function check(chains: Chain[]): Promise<void> {
    const holder = chains.find(({ head }) => head.seq >= Number(seq)) ?? chains.at(-1);
    for (const chain of chains) {
      await checkAll(chain, chain === holder ? witnessed : undefined);
      console.log(
        `The chain is whole: ${count(chain.head.seq - chain.checkpoint.seq, "record")}, from ${nameOf(chain.checkpoint)} to ${nameOf(chain.head)}`,
      );
    }
  }
  if (options.file) await check([await readArchive(options.file)]);
  else await withHistory({ ...options, file: undefined }, ({ chains }) => check(chains));
}

async function checkAll(chain: Chain, witnessed?: ChainHead): Promise<void> {
  for await (const _page of verified(chain.pages(), { ...chain, witnessed }));
}

function nameOf({ seq, link }: ChainHead): string {
  return seq === 0 ? "the start" : `${seq}:${link}`;
}

export function archive(file: string, options: DataOptions & { before?: string }): Promise<void> {
  const before = options.before && momentOf(options.before);
  return withChain(options, async (chain, log) => {
    async function* older(): AsyncIterable<AuditEntry[]> {
      for await (const page of verified(chain.pages(), chain)) {
        const end = before ? page.findIndex((entry) => recordOf(entry).at >= before) : -1;
        yield end < 0 ? page : page.slice(0, end);
        if (end >= 0) return;
      }
    }
    const checkpoint = await writeArchive(file, chain.checkpoint, older());
    await log.trim(checkpoint);
    console.log(
      `Moved ${count(checkpoint.seq - chain.checkpoint.seq, "record")} to ${file}. The checkpoint is ${nameOf(checkpoint)}`,
    );
  });
}

export function post(channel: string, options: DataOptions): Promise<void> {
  return withChain(options, async (chain, _log, { env }) => {
    if (chain.head.seq === 0)
      throw new Problem("empty_audit", "The audit has no records yet, so it has no head to post.");
    await checkAll(chain);
    const { openSlack } = await import("../app/slack.ts");
    const { api, workspace } = await openSlack(env, SILENT);
    const text = `The audit's head is \`${nameOf(chain.head)}\`. To prove that nothing up to here was rewritten, give it to \`countersign audit verify --head\`.`;
    await api
      .call("chat.postMessage", { channel: await workspace.channelId(channel), text })
      .catch((error: unknown) => {
        throw new Problem(
          "post_failed",
          `Could not post to ${channel}: ${messageOf(error)}. Check that the bot is a member.`,
        );
      });
    console.log(`Posted ${nameOf(chain.head)}`);
  });
}
