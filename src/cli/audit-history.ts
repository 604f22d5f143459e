import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadConfig, type Config } from "../app/config/load.ts";
import type { AuditEntry, AuditLog, AuditRecord, Chain } from "../core/audit.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { verified } from "../engine/audit/verify.ts";
import { readArchive } from "../features/audit/archive-file.ts";
import { readAuditRecord, type Store } from "../storage/index.ts";
import { momentOf } from "./audit-filter.ts";
import { withBotData, type DataOptions } from "./with-bot-data.ts";

export interface HistoryOptions extends DataOptions {
  /** Archives to read in place of Redis and the config's folder. */
  file?: string[];
  /** Archives to read as well as those. */
  with?: string[];
  since?: string;
}

export interface History {
  config: Config;
  /** Oldest first. */
  chains: Chain[];
  store?: Store;
}

/** Opens the audit as far back as `since`: Redis, and the archives that lead up to it. */
export async function withHistory(
  options: HistoryOptions,
  use: (history: History) => Promise<void>,
): Promise<void> {
  const config = loadConfig(options.config);
  const since = options.since && momentOf(options.since);
  const named = await Promise.all([...(options.file ?? []), ...(options.with ?? [])].map(readArchive));
  const [newest] = named.sort((a, b) => b.head.seq - a.head.seq);
  if (options.file && newest) return use({ config, chains: await leadingTo(newest, named, since) });
  const archives = [...named, ...(await Promise.all((options.dev ? [] : filesOf(config)).map(readArchive)))];
  await withBotData(config, options, async ({ audit, store }) =>
    use({ config, store, chains: await leadingTo(await liveChain(audit), archives, since) }),
  );
}

function filesOf({ settings, directory }: Config): string[] {
  const folder = settings.audit.archive_to && resolve(directory, settings.audit.archive_to);
  if (!folder || !existsSync(folder)) return [];
  return readdirSync(folder).flatMap((name) => (name.endsWith(".jsonl") ? join(folder, name) : []));
}

export async function liveChain(log: AuditLog): Promise<Chain> {
  const { checkpoint, head } = await log.bounds();
  async function* pages(): AsyncIterable<AuditEntry[]> {
    let last = checkpoint.seq;
    for await (const page of log.read(last, head.seq)) {
      if (last < head.seq && page[0]?.seq !== last + 1 && (await log.bounds()).checkpoint.seq > last)
        throw new Problem("archived", "Records were archived while this was reading them. Run it again.");
      last = page.at(-1)?.seq ?? last;
      yield page;
    }
  }
  return { checkpoint, head, pages };
}

/** Follows the links back from a chain, so that an archive that is given twice, or overlaps another, is read once. */
async function leadingTo(newest: Chain, archives: Chain[], since: string | undefined): Promise<Chain[]> {
  const chains = [newest];
  for (let chain = newest; chain.checkpoint.seq > 0 && !(since && (await startsBefore(chain, since)));) {
    const { seq, link } = chain.checkpoint;
    const earlier = archives
      .filter(({ checkpoint, head }) => checkpoint.seq < head.seq && (head.seq < seq || head.link === link))
      .sort((a, b) => b.head.seq - a.head.seq)[0];
    const end = earlier?.head.seq ?? 0;
    if (end < seq)
      console.error(
        `Records ${end + 1} to ${seq} were archived, and are left out. Give their archive with --with FILE.`,
      );
    if (!earlier) break;
    chains.unshift((chain = earlier));
  }
  return chains;
}

async function startsBefore({ pages }: Chain, moment: string): Promise<boolean> {
  for await (const [first] of pages()) return first !== undefined && recordOf(first).at < moment;
  return false;
}

export function recordOf({ seq, record }: AuditEntry): AuditRecord {
  try {
    return readAuditRecord(record);
  } catch (error) {
    throw new Problem(
      "bad_record",
      `Audit record ${seq} cannot be read: ${messageOf(error)}. Run \`countersign audit verify\`.`,
    );
  }
}

export type Numbered = AuditRecord & { seq: number };

/** Every record, a page at a time. It throws where the chain is broken. */
export async function* recordsIn({ chains }: History): AsyncIterable<Numbered[]> {
  for (const chain of chains)
    for await (const page of verified(chain.pages(), chain))
      yield page.map((entry) => Object.assign(recordOf(entry), { seq: entry.seq }));
}
