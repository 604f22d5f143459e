import { fork, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { Problem } from "../core/errors.ts";
import type { Orders } from "./dev-bot.ts";

/** The bot in a process of its own, so that it can be killed for real while the playground stays up. */
export class BotProcess {
  readonly #orders: Orders;
  #child: ChildProcess | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(orders: Orders) {
    this.#orders = orders;
  }

  /** Kills the bot, if it runs, and starts it on the config as it is now. */
  restart(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#end("SIGKILL");
      const child = fork(new URL("../../bin/dev-bot.js", import.meta.url), { execArgv: [] });
      this.#child = child;
      await new Promise<void>((resolve, reject) => {
        child.on("message", (message) => (message === "ready" ? resolve() : child.send(this.#orders)));
        child.once("exit", () =>
          reject(new Problem("bot_failed", "The bot did not start. The reason is in the terminal.")),
        );
      });
    });
  }

  stop(): Promise<void> {
    return this.#inTurn(() => this.#end("SIGTERM"));
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    const child = this.#child;
    if (child?.exitCode === null && child.signalCode === null && child.kill(signal))
      await once(child, "exit");
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    return (this.#last = this.#last.then(work, work));
  }
}
