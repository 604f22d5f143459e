import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { Json, mapText } from "../../core/json.ts";
import { nameOf } from "../../core/request.ts";
import type { Outcome } from "../../core/tools.ts";
import { defineCollection } from "../../storage/index.ts";
import type { EngineDeps } from "../deps.ts";
import { look, type Look } from "../gate/look.ts";
import { audit } from "./record.ts";

const FOLD_MS = 3_600_000;
const CHECK_EVERY_MS = 300_000;

/** By the digest of the read. They are stored, so that a crash loses no count. */
const folds = defineCollection({
  key: "poll-folds",
  schema: z.object({
    key: z.string(),
    about: z.object({ actor: z.string(), thread: z.string(), run: z.string().optional(), tool: z.string() }),
    args: Json,
    basis: z.string(),
    since: z.string(),
    /** By status, how often the read was repeated. */
    repeats: z.record(z.string(), z.number()),
  }),
  version: 1,
  ttl: "forever",
});

/** Makes the bot's routine reads. The first is audited in full, and its repeats in the next hour as one count. */
export class Polls {
  readonly #deps: EngineDeps;
  /** The folds that this process has added to. */
  readonly #own = new Set<string>();
  readonly #timer = setInterval(() => void this.#saveEnded().catch(this.#warn), CHECK_EVERY_MS).unref();

  constructor(deps: EngineDeps) {
    this.#deps = deps;
  }

  async look(read: Look): Promise<Outcome> {
    const { store, secrets } = this.#deps;
    const { requester, thread, run, tool, args, basis } = read;
    const key = digest(read);
    const isRepeat = (await store.get(folds(key))) !== undefined;
    const outcome = await look(this.#deps, read, { audited: !isRepeat });
    this.#own.add(key);
    await store
      .transact(async (transaction) => {
        // The hour may have ended meanwhile.
        const fold = (await transaction.get(folds(key))) ?? {
          key,
          about: { actor: nameOf(requester), thread, run, tool },
          args: mapText(args, secrets.maskSecretsAndTokens),
          basis,
          since: new Date().toISOString(),
          repeats: {},
        };
        if (isRepeat) fold.repeats[outcome.status] = (fold.repeats[outcome.status] ?? 0) + 1;
        transaction.write(folds(key).put(fold));
      })
      .catch(this.#warn);
    return outcome;
  }

  async saveAll(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#own].map((key) => this.#save(key).catch(this.#warn)));
  }

  /** Also those of a process that has died. */
  async #saveEnded(): Promise<void> {
    const open = new Set<string>();
    for await (const { key, since } of this.#deps.store.values(folds))
      if (Date.parse(since) + FOLD_MS <= Date.now()) await this.#save(key);
      else open.add(key);
    for (const key of this.#own) if (!open.has(key)) this.#own.delete(key);
  }

  #save(key: string): Promise<void> {
    return this.#deps.store.transact(async (transaction) => {
      const fold = await transaction.get(folds(key));
      if (!fold) return;
      const { about, args, basis, since, repeats } = fold;
      const detail = { args, basis, since, repeats };
      transaction.write(folds(key).delete());
      if (Object.keys(repeats).length > 0)
        transaction.write(audit(this.#deps.secrets, { type: "polls", ...about, detail }));
    });
  }

  readonly #warn = (error: unknown): void =>
    this.#deps.logger.warn({ cause: messageOf(error) }, "could not audit repeated reads");
}
