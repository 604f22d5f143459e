import type { Json } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Outlet, Progress } from "../../core/outlet.ts";
import type { Change, Lease } from "../../storage/index.ts";
import type { Run, Step } from "../../core/thread.ts";
import { unaskedWrites } from "../../core/unasked.ts";
import { toOutbox, type ThreadMessage } from "../mailboxes.ts";

type ShownRun = Pick<Run, "id" | "request">;
type Showing = { run: ShownRun; progress: Progress };

const SILENT: Progress = { draft() {}, call() {}, end: async () => undefined };

/** What people see of the runs that one worker drives: progress while they work, then a reply in its place. */
export class ProgressReporter {
  readonly #outlet: Outlet;
  readonly #lease: Lease<ThreadMessage>;
  readonly #showing = new Map<string, Showing>();

  constructor(outlet: Outlet, lease: Lease<ThreadMessage>) {
    this.#outlet = outlet;
    this.#lease = lease;
  }

  progress(run: ShownRun): Progress {
    if (run.request.quiet) return SILENT;
    const owner = { run: run.id, worker: this.#lease.token, holdsLease: (): boolean => this.#lease.isFresh };
    const start = (): Showing => ({ run, progress: this.#outlet.startProgress(run.request, owner) });
    return getOrInsert(this.#showing, run.id, start).progress;
  }

  /** Ends a run's progress, and returns the changes that replace it with a step's text. */
  async say(
    run: Run,
    { text = "", files, exhibits, offers, failed, private: isPrivate }: Step,
    used?: string[],
  ): Promise<Change[]> {
    const { thread, place, requester, quiet, background } = run.request;
    const unasked = used && unaskedWrites(run);
    const isEmpty = text.trim() === "" && !files?.length && !exhibits?.length;
    // A write whose outcome is unknown has a card of its own, and must not be called finished.
    const isOwed = unasked?.some(({ calls, unknown }) => calls > unknown);
    if (quiet || (isEmpty && !isOwed)) return this.#dismiss(run);
    const replaces = await this.#end(run);
    return [
      toOutbox(thread, {
        kind: "reply",
        place,
        requester,
        text: isEmpty ? "Finished." : text,
        used,
        unasked,
        files,
        exhibits,
        offers,
        // Until a tool has been called, a failure concerns nobody else.
        private: isPrivate ?? (failed && run.steps.every(({ calls }) => calls.length === 0)),
        replaces,
        background,
        updatesViews: run.planner === "command" || undefined,
      }),
    ];
  }

  /** Ends all progress, but that of the runs to `spare`, and returns the changes that remove it. */
  async dismissAll(spare: (run: string) => boolean = () => false): Promise<Change[]> {
    const runs = [...this.#showing.values()].filter(({ run }) => !spare(run.id));
    return (await Promise.all(runs.map(({ run }) => this.#dismiss(run)))).flat();
  }

  async #dismiss(run: ShownRun): Promise<Change[]> {
    const progress = await this.#end(run);
    const { thread, place } = run.request;
    return progress === undefined ? [] : [toOutbox(`tidy:${thread}`, { kind: "erase", place, progress })];
  }

  async #end({ id, request: { thread, place } }: ShownRun): Promise<Json | undefined> {
    const showing = this.#showing.get(id);
    this.#showing.delete(id);
    const handle = await showing?.progress.end();
    // If the lease is lost before the next commit, the handle is lost too, so `tidy` must find the progress.
    if (handle !== undefined)
      this.#lease.compensations.push(
        toOutbox(thread, { kind: "tidy", place, worker: this.#lease.token, whose: "own" }),
      );
    return handle;
  }
}
