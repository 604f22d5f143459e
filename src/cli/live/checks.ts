import { setTimeout as sleep } from "node:timers/promises";
import { WebAPIPlatformError } from "@slack/web-api";
import { messageOf, Problem } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import type { Finding } from "../findings.ts";
import { fixFor } from "./fixes.ts";

/** Passed or not tried, with something that the reader should know. */
export type Warning = { code: string; warning: string };

/** Runs checks, and keeps and shows the result of each. */
export class Checks {
  readonly results: Finding[] = [];
  /** Fires on Ctrl-C. */
  readonly stopped: AbortSignal;
  readonly #show: (result: Finding) => void;
  readonly #limitMs: number;

  constructor(show: (result: Finding) => void, stopped: AbortSignal, limitMs: number) {
    this.#show = show;
    this.stopped = stopped;
    this.#limitMs = limitMs;
  }

  /** Returns whether it passed. `fix` is for a failure that names none of its own. */
  async run(
    subject: string,
    work: (signal: AbortSignal) => Promise<string | Warning>,
    fix?: string,
  ): Promise<boolean> {
    if (this.stopped.aborted) return false;
    const late = AbortSignal.timeout(this.#limitMs);
    try {
      this.add(subject, await work(AbortSignal.any([this.stopped, late])));
      return true;
    } catch (error) {
      const slow = `it took over ${this.#limitMs / 1000} s. Check the network and the service's rate limits.`;
      if (!this.stopped.aborted) this.fail(subject, late.aborted ? new Problem("timeout", slow) : error, fix);
      return false;
    }
  }

  add(subject: string, outcome: string | Warning): void {
    if (typeof outcome === "string") this.#keep(["ok", subject, outcome]);
    else this.#keep(["warn", subject, outcome.warning, outcome.code]);
  }

  skip(subjects: string[], why: string): void {
    if (this.stopped.aborted) return;
    for (const subject of subjects) this.add(subject, { code: "not_tried", warning: `not tried, ${why}.` });
  }

  fail(subject: string, error: unknown, fix?: string): void {
    this.#keep(["FAIL", subject, ...explain(error, fix)]);
  }

  #keep(result: Finding): void {
    this.results.push(result);
    this.#show(result);
  }
}

function explain(error: unknown, fix?: string): [detail: string, code: string] {
  if (error instanceof WebAPIPlatformError) {
    const { error: code, response_metadata: more } = error.data;
    const { needed } = error.data as { needed?: string };
    const raw = [`Slack answered ${code}`, needed && `(needs ${needed})`, ...(more?.messages ?? [])];
    return [`${raw.filter(Boolean).join(" ")}\n${fixFor(code, fix)}`, code];
  }
  if (error instanceof ModelError) {
    const { code, message, answer } = error;
    const raw = answer && !message.includes(answer.words) && `The provider said: ${answer.words}`;
    return [[message, raw, fix].filter(Boolean).join("\n"), answer ? `${code}, HTTP ${answer.status}` : code];
  }
  if (error instanceof Problem) return [error.message, error.code];
  return [`${messageOf(error)}\n${fixFor("", fix)}`, error instanceof Error ? error.name : "error"];
}

/** Looks until it finds something, less and less often, because a running bot shares Slack's rate limits. */
export async function poll<T>(
  find: () => Promise<T | undefined>,
  withinMs: number,
  signal: AbortSignal,
): Promise<T | undefined> {
  const end = Date.now() + withinMs;
  for (let wait = 200; ; wait = Math.min(wait * 2, 2500)) {
    const found = await find();
    if (found !== undefined || Date.now() >= end) return found;
    await sleep(Math.min(wait, Math.max(0, end - Date.now())), undefined, { signal });
  }
}
