interface Operation {
  run: string;
  /** Unset for a write, which is always left to finish. */
  cancel?: AbortController;
  /** Set once the work has ended. */
  applyResult?: () => Promise<void>;
}

/** A thread's running model and tool calls. They run concurrently, but their results are applied one at a time. */
export class InFlight {
  readonly #operations = new Set<Operation>();
  #wake: (() => void) | undefined;

  get size(): number {
    return this.#operations.size;
  }

  has(run: string): boolean {
    return [...this.#operations].some((operation) => operation.run === run);
  }

  /** `work` resolves to a function that applies its result. `collect` calls that function. */
  spawn(
    run: string,
    cancellable: boolean,
    work: (signal: AbortSignal) => Promise<() => Promise<void>>,
  ): void {
    const controller = new AbortController();
    const operation: Operation = { run, cancel: cancellable ? controller : undefined };
    this.#operations.add(operation);
    void work(controller.signal)
      .catch((error: unknown) => () => Promise.reject(error))
      .then((applyResult) => {
        operation.applyResult = applyResult;
        this.wake();
      });
  }

  /** Cancels and forgets all that can be cancelled, for one run or for every run. */
  cancel(run?: string): void {
    for (const operation of this.#operations) {
      if (!operation.cancel || (run && operation.run !== run)) continue;
      operation.cancel.abort();
      this.#operations.delete(operation);
    }
  }

  async collect(): Promise<void> {
    for (const operation of this.#operations) {
      if (!operation.applyResult) continue;
      this.#operations.delete(operation);
      await operation.applyResult();
    }
  }

  /** Resolves when an operation has ended, or on `wake`. */
  async next(): Promise<void> {
    if ([...this.#operations].some((operation) => operation.applyResult)) return;
    await new Promise<void>((resolve) => (this.#wake = resolve));
  }

  readonly wake = (): void => this.#wake?.();
}
