import { EventEmitter } from "node:events";
import type { z } from "zod";
import { messageOf } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { guard, type Backend, type Change, type Guard, type Preloaded, type Range } from "./backend.ts";
import { parse, parseJson } from "./codec.ts";
import type { LogEntry, LogRef } from "./log.ts";
import type { Collection, RecordRef } from "./record.ts";
import { Conflict, retryOnConflict } from "./retry.ts";
import {
  SET_ASIDE,
  setAsideId,
  setAsideIndex,
  setAsideRecord,
  settingAside,
  type SetAside,
} from "./set-aside.ts";
import type { IndexRef } from "./sorted-index.ts";

export type CommitResult = { ok: true; failed?: undefined } | { ok: false; failed: Guard };

/** A value, and a guard that holds until the record changes. */
export interface Snapshot<T> {
  value: T | undefined;
  /** Something is stored, but it cannot be read. */
  unreadable: boolean;
  unchanged: Guard;
}

/** Its writes are committed together, and only if nothing that it read has changed. */
export interface Transaction {
  get: <T>(record: RecordRef<T>) => Promise<T | undefined>;
  require: (...guards: Guard[]) => void;
  write: (...changes: Change[]) => void;
}

type ValuesOf<Records> = {
  -readonly [At in keyof Records]: Records[At] extends RecordRef<infer T> ? T | undefined : never;
};
type Readable = Pick<RecordRef<unknown>, "address" | "decode">;

/**
 * All shared state, read and written through declarations. What cannot be read counts as absent: a copy of it is set
 * aside, and the log says so once.
 */
export class Store {
  /** `sent`: a commit is on its way. `committed`: it has been made. Both are only this process's. */
  readonly events = new EventEmitter<{
    sent: [readonly Change[]];
    committed: [readonly Change[]];
  }>().setMaxListeners(0);

  readonly #backend: Backend;
  readonly #logger: Logger;
  /** What the lifetime `retention` stands for, in milliseconds. */
  readonly retention: number;

  constructor(backend: Backend, { retention, logger }: { retention: number; logger: Logger }) {
    this.#backend = backend;
    this.#logger = logger;
    this.retention = retention;
  }

  /** Makes all of the changes, once, or if a guard fails, none. */
  async commit(guards: readonly Guard[], changes: readonly Change[]): Promise<CommitResult> {
    const committing = this.#backend.commit(guards, changes, this.retention);
    this.events.emit("sent", changes);
    const failed = await committing;
    if (failed) return { ok: false, failed };
    this.events.emit("committed", changes);
    return { ok: true };
  }

  /** Commits changes that depend on nothing. */
  async write(...changes: Change[]): Promise<void> {
    if (changes.length > 0) await this.commit([], changes);
  }

  /** Runs `work` and commits what it wrote. If another commit got there first, `work` runs again. */
  transact<T>(work: (transaction: Transaction) => Promise<T> | T): Promise<T> {
    return retryOnConflict(async () => {
      const [guards, changes]: [Guard[], Change[]] = [[], []];
      const result = await work({
        get: async (record) => {
          const { value, unchanged } = await this.read(record);
          guards.push(unchanged);
          return value;
        },
        require: (...more) => guards.push(...more),
        write: (...more) => changes.push(...more),
      });
      if (changes.length > 0 && !(await this.commit(guards, changes)).ok) throw new Conflict();
      return result;
    });
  }

  async get<T>(record: RecordRef<T>): Promise<T | undefined> {
    return (await this.read(record)).value;
  }

  async read<T>(record: RecordRef<T>): Promise<Snapshot<T>> {
    const [text] = await this.#backend.get([record.address]);
    const value = this.#valueOf(record, text);
    return {
      value,
      unreadable: text !== undefined && value === undefined,
      unchanged: guard({ is: "record", ...record.address, value: text }),
    };
  }

  /** In one trip, or in none if all are `preloaded`, with each value in its record's place. */
  async getMany<const Records extends readonly Readable[]>(
    records: Records,
    preloaded?: Preloaded,
  ): Promise<ValuesOf<Records>> {
    const addresses = records.map(({ address }) => address);
    const texts = addresses.every(({ key, field }) => field === undefined && preloaded?.records.has(key))
      ? addresses.map(({ key }) => preloaded?.records.get(key))
      : await this.#backend.get(addresses);
    return records.map((record, at) => this.#valueOf(record, texts[at])) as ValuesOf<Records>;
  }

  /** As `getMany`, without those that are absent. */
  async getExisting<T>(records: readonly RecordRef<T>[], preloaded?: Preloaded): Promise<T[]> {
    return (await this.getMany(records, preloaded)).filter((value) => value !== undefined);
  }

  async *values<T>(collection: Collection<T>): AsyncIterable<T> {
    for await (const [id, text] of this.#backend.scan(collection.key)) {
      const value = this.#valueOf(collection(id), text);
      if (value !== undefined) yield value;
    }
  }

  async entries<T>({ key, codec }: LogRef<T>, from = 0, preloaded?: Preloaded): Promise<LogEntry<T>[]> {
    const log = preloaded?.log;
    const texts = log?.key === key && log.from === from ? log.texts : await this.#backend.readLog(key, from);
    return texts.map((text) => ({ text, value: this.#decode(`log:${key}`, codec, text) }));
  }

  members({ key }: IndexRef, options?: Range): Promise<string[]> {
    return this.#backend.members(key, options);
  }

  size({ key }: IndexRef): Promise<number> {
    return this.#backend.size(key);
  }

  /** Reads what was decrypted from a record. If it does not fit, no copy is kept: a token must not outlive its erasure. */
  parseDecrypted<T>({ address }: RecordRef<string>, schema: z.ZodType<T>, json: string): T | undefined {
    return this.#decode(`record:${address.key}`, { decode: () => parse(schema, parseJson(json)) }, "");
  }

  /** What could not be read within the retention, newest first. */
  async setAside(limit: number): Promise<(SetAside & { key: string })[]> {
    const ids = await this.members(setAsideIndex(), { limit });
    const items = await this.getExisting(ids.map(setAsideRecord));
    return items.map((item) => ({ ...item, key: setAsideRecord(setAsideId(item)).address.key }));
  }

  #valueOf<T>(record: Pick<RecordRef<T>, "address" | "decode">, text: string | undefined): T | undefined {
    const { key, field } = record.address;
    return text === undefined
      ? undefined
      : this.#decode(field ? `collection:${key} ${field}` : `record:${key}`, record, text);
  }

  #decode<T>(where: string, codec: { decode(text: string): T }, text: string): T | undefined {
    try {
      return codec.decode(text);
    } catch (error) {
      const item = { where, why: messageOf(error), text, at: Date.now() };
      const report = (): void => this.#logger.error({ where, why: item.why }, SET_ASIDE);
      void this.commit([setAsideRecord(setAsideId(item)).isAbsent()], settingAside(item)).then(
        ({ ok }) => ok && report(),
        report,
      );
      return undefined;
    }
  }
}
