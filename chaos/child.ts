import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";

export interface ChildOptions {
  args(): string[];
  env?: Record<string, string | undefined>;
  /** What it writes to standard error once it works. */
  ready: RegExp;
  log: string;
}

/** A Node.js program under a supervisor: whenever it dies, it is started again. */
export class Child {
  /** Its last words, each time that it ended without being told to. */
  readonly exits: string[] = [];
  /** Resolves, to what it said, once the present process or one of its successors is ready. */
  ready!: Promise<RegExpExecArray>;
  readonly #options: ChildOptions;
  #process!: ChildProcess;
  #stopped = false;

  constructor(options: ChildOptions) {
    this.#options = options;
    this.#start();
  }

  signal(signal: NodeJS.Signals): void {
    this.#process.kill(signal);
  }

  async kill(): Promise<void> {
    const exited = once(this.#process, "exit");
    if (this.#process.kill("SIGKILL")) await exited;
  }

  stop(): Promise<void> {
    this.#stopped = true;
    return this.kill();
  }

  #start(): void {
    const { env, ready, log } = this.#options;
    const child = spawn(process.execPath, this.#options.args(), {
      env: { PATH: process.env.PATH, ...env },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    let last = "";
    this.ready = new Promise((resolve) => {
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        appendFileSync(log, text);
        last = text.trim();
        const said = ready.exec(text);
        if (said) resolve(said);
      });
      child.once("close", (_code, signal) => {
        if (this.#stopped) return;
        if (signal !== "SIGKILL") this.exits.push(last);
        this.#start();
        resolve(this.ready);
      });
    });
  }
}
