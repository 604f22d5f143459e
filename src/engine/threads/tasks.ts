interface Task {
  run: string;
  /** Unset for a write, which is always left to finish. */
  cancel?: AbortController;
  /** Set once the work has ended. */
  follow?: () => Promise<void>;
}

/** A thread's work in flight. It runs side by side, but what follows from it is applied one at a time. */
export class Tasks {
  readonly #tasks = new Set<Task>();
  #wake: (() => void) | undefined;

  get size(): number {
    return this.#tasks.size;
  }

  has(run: string): boolean {
    return [...this.#tasks].some((task) => task.run === run);
  }

  /** `work` resolves to what should follow from it. */
  spawn(
    run: string,
    cancellable: boolean,
    work: (signal: AbortSignal) => Promise<() => Promise<void>>,
  ): void {
    const controller = new AbortController();
    const task: Task = { run, cancel: cancellable ? controller : undefined };
    this.#tasks.add(task);
    void work(controller.signal)
      .catch((error: unknown) => () => Promise.reject(error))
      .then((follow) => {
        task.follow = follow;
        this.wake();
      });
  }

  /** Cancels and forgets all that can be cancelled, for one run or for every run. */
  cancel(run?: string): void {
    for (const task of this.#tasks) {
      if (!task.cancel || (run && task.run !== run)) continue;
      task.cancel.abort();
      this.#tasks.delete(task);
    }
  }

  async collect(): Promise<void> {
    for (const task of this.#tasks) {
      if (!task.follow) continue;
      this.#tasks.delete(task);
      await task.follow();
    }
  }

  /** Resolves when a task has ended, or on `wake`. */
  async next(): Promise<void> {
    if ([...this.#tasks].some((task) => task.follow)) return;
    await new Promise<void>((resolve) => (this.#wake = resolve));
  }

  readonly wake = (): void => this.#wake?.();
}
