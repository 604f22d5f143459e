import { Problem } from "../core/errors.ts";

const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"];

export interface ConfigOption {
  config: string;
}

/** A problem that the user can fix is shown as its message alone. */
export function exitWith(error: unknown): never {
  console.error(error instanceof Problem ? error.message : error);
  process.exit(1);
}

/**
 * Starts something, and stops it properly when the process is told to end, even part-way through the start.
 * More signals change nothing: a terminal and `npm` each send one, and a write may be finishing.
 */
export async function runUntilSignalled<Running extends { stop(): Promise<void> }>(
  start: () => Promise<Running>,
  onCrash: (error: unknown) => void = console.error,
): Promise<Running> {
  const starting = start();
  let stopping: Promise<void> | undefined;
  const stop = (code: number): void => {
    stopping ??= starting.then((running) => running.stop()).then(() => process.exit(code), exitWith);
  };
  for (const event of [...SIGNALS, "disconnect"]) process.on(event, () => stop(0));
  // Slack's socket client reports a fatal error this way. Exiting lets a supervisor restart the bot.
  process.on("unhandledRejection", (error) => {
    onCrash(error);
    stop(1);
  });
  return starting;
}

/** Runs work that must clean up after itself. Meanwhile, a signal to end the process only aborts `interrupted`. */
export async function interruptibly<T>(work: (interrupted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
