import type { AuditFacts } from "../../core/audit.ts";
import { messageOf } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { nameOf } from "../../core/request.ts";
import type { Outcome } from "../../core/tools.ts";
import type { EngineDeps } from "../deps.ts";
import { look, type Look } from "../gate/look.ts";
import { audit } from "./record.ts";

const FOLD_MS = 3_600_000;

interface Fold {
  facts: AuditFacts;
  since: string;
  /** By status, how often the read was repeated. */
  repeats: Record<string, number>;
  timer: NodeJS.Timeout;
}

/** Makes the bot's routine reads. The first is audited in full, and its repeats in the next hour as one count. */
export class Polls {
  readonly #deps: EngineDeps;
  readonly #folds = new Map<string, Fold>();

  constructor(deps: EngineDeps) {
    this.#deps = deps;
  }

  async look(read: Look): Promise<Outcome> {
    const { requester, thread, run, tool, args, basis } = read;
    const key = digest(read);
    const isRepeat = this.#folds.has(key);
    const outcome = await look(this.#deps, read, { audited: !isRepeat });
    // The hour may have ended meanwhile.
    const fold = this.#folds.get(key) ?? {
      facts: { type: "polls", actor: nameOf(requester), thread, run, tool, detail: { args, basis } },
      since: new Date().toISOString(),
      repeats: {},
      timer: setTimeout(() => void this.#save(key), FOLD_MS).unref(),
    };
    this.#folds.set(key, fold);
    if (isRepeat) fold.repeats[outcome.status] = (fold.repeats[outcome.status] ?? 0) + 1;
    return outcome;
  }

  async saveAll(): Promise<void> {
    await Promise.all([...this.#folds.keys()].map((key) => this.#save(key)));
  }

  async #save(key: string): Promise<void> {
    const { store, secrets, logger } = this.#deps;
    const fold = this.#folds.get(key);
    this.#folds.delete(key);
    clearTimeout(fold?.timer);
    if (!fold || Object.keys(fold.repeats).length === 0) return;
    const { facts, since, repeats } = fold;
    await store
      .write(audit(secrets, { ...facts, detail: { ...facts.detail, since, repeats } }))
      .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "could not audit repeated reads"));
  }
}
