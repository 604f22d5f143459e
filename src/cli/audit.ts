import { once } from "node:events";
import { stringify } from "csv-stringify/sync";
import { loadConfig, type Config } from "../app/config/load.ts";
import { createLogger } from "../app/logger.ts";
import type { AuditEntry, AuditLog, AuditRecord, ChainHead } from "../core/audit.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { clip, count } from "../core/words.ts";
import { reveal } from "../doors/slack/text/wire.ts";
import { verified } from "../engine/audit/verify.ts";
import { SPREADSHEET_SAFE } from "../present/csv.ts";
import { readAuditRecord } from "../storage/index.ts";
import { jsonLine, readArchive, writeArchive } from "./audit-archive.ts";
import { matcherFor, momentOf, type Filters } from "./audit-filter.ts";
import type { ConfigOption } from "./lifetime.ts";
import { withBotData } from "./with-bot-data.ts";

type Options = ConfigOption & { dev?: boolean };

interface Chain {
  checkpoint: ChainHead;
  head: ChainHead;
  pages: AsyncIterable<AuditEntry[]>;
}

const COLUMNS = ["seq", "at", "type", "actor", "tool", "thread", "run", "call", "approval", "detail", "link"];

async function withChain(
  options: Options,
  use: (chain: Chain, log: AuditLog, config: Config) => Promise<void>,
): Promise<void> {
  const config = loadConfig(options.config);
  await withBotData(config, options, async ({ audit }) => {
    const { checkpoint, head } = await audit.bounds();
    await use({ checkpoint, head, pages: audit.read(checkpoint.seq, head.seq) }, audit, config);
  });
}

function recordOf({ seq, record }: AuditEntry): AuditRecord {
  try {
    return readAuditRecord(record);
  } catch (error) {
    throw new Problem(
      "bad_record",
      `Audit record ${seq} cannot be read: ${messageOf(error)}. Run \`countersign audit verify\`.`,
    );
  }
}

async function* matching({ pages }: Chain, filters: Filters): AsyncIterable<AuditEntry[]> {
  const matches = matcherFor(filters);
  for await (const page of pages) yield page.filter((entry) => matches(recordOf(entry)));
}

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export function list(options: Options & Filters & { limit: string }): Promise<void> {
  const limit = Number(options.limit);
  if (!Number.isInteger(limit) || limit < 1)
    throw new Problem("bad_limit", "Give --limit as a whole number, 1 or more.");
  return withChain(options, async (chain) => {
    let latest: AuditEntry[] = [];
    for await (const page of matching(chain, options)) latest = [...latest, ...page].slice(-limit);
    for (const entry of latest) {
      const { at, type, actor, tool, detail } = recordOf(entry);
      const words = [entry.seq, at, type, actor, tool, detail && clip(JSON.stringify(detail), 160)];
      await print(`${reveal(words.filter(Boolean).join("  "))}\n`);
    }
    if (latest.length === 0) console.error("No records match.");
  });
}

export function exportRecords(options: Options & Filters & { format: "jsonl" | "csv" }): Promise<void> {
  return withChain(options, async (chain) => {
    if (options.format === "csv") await print(stringify([COLUMNS], SPREADSHEET_SAFE));
    for await (const page of matching(chain, options)) {
      if (options.format === "jsonl") await print(page.map(jsonLine).join(""));
      else
        await print(
          stringify(
            page.map((entry) => ({ ...entry, ...recordOf(entry) })),
            { ...SPREADSHEET_SAFE, bom: false, columns: COLUMNS },
          ),
        );
    }
  });
}

export async function verify(options: Options & { head?: string; file?: string }): Promise<void> {
  const [, seq, link] = /^`?(\d+):([\da-f]{40})`?$/.exec(options.head?.trim() ?? "") ?? [];
  if (options.head && !link)
    throw new Problem(
      "bad_head",
      "Give --head as it was posted: the record's number, a colon, and 40 hex digits.",
    );
  const check = async (chain: Chain): Promise<void> => {
    await checkAll(chain, link ? { seq: Number(seq), link } : undefined);
    console.log(
      `The chain is whole: ${count(chain.head.seq - chain.checkpoint.seq, "record")}, from ${nameOf(chain.checkpoint)} to ${nameOf(chain.head)}`,
    );
  };
  await (options.file ? check(await readArchive(options.file)) : withChain(options, check));
}

async function checkAll(chain: Chain, witnessed?: ChainHead): Promise<void> {
  for await (const _page of verified(chain.pages, { ...chain, witnessed }));
}

function nameOf({ seq, link }: ChainHead): string {
  return seq === 0 ? "the start" : `${seq}:${link}`;
}

export function archive(file: string, options: Options & { before?: string }): Promise<void> {
  const before = options.before && momentOf(options.before);
  return withChain(options, async (chain, log) => {
    async function* older(): AsyncIterable<AuditEntry[]> {
      for await (const page of verified(chain.pages, chain)) {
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

export function post(channel: string, options: Options): Promise<void> {
  return withChain(options, async (chain, _log, { env, secrets }) => {
    if (chain.head.seq === 0)
      throw new Problem("empty_audit", "The audit has no records yet, so it has no head to post.");
    await checkAll(chain);
    const { openSlack } = await import("../app/slack.ts");
    const { api, workspace } = await openSlack(env, createLogger("silent", secrets));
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
