import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  deserializeMessage,
  SdkError,
  SdkErrorCode,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { MessageBuffer, replyIdIn, tooLargeReply } from "./message-buffer.ts";
import type { StdioSource } from "./spec.ts";
import { withBareIntegers, withExactResult } from "./wire-numbers.ts";

const STDERR_KEPT = 4000;
/** No other reply can come until a line ends, so a child that never ends one is of no more use. */
const ENDLESS_BYTES = 1024 ** 3;

/**
 * Speaks MCP to a child that leads its own process group. The SDK's transport signals only the child
 * itself, which leaves the real server running behind a launcher such as `npx`. The group also keeps
 * Ctrl-C from killing a server in the middle of a write.
 */
export class ChildTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The end of what the child wrote to its standard error. */
  stderr = "";

  readonly #source: StdioSource;
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<unknown> = Promise.resolve();

  constructor(source: StdioSource) {
    this.#source = source;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#source;
    const given = getDefaultEnvironment();
    for (const [name, read] of Object.entries(env)) given[name] = await read(true);
    const child = spawn(command, args, { cwd, env: given, detached: true });
    await once(child, "spawn");
    this.#child = child;
    this.#closed = once(child, "close").then(() => this.onclose?.());
    // A grandchild that held the pipes open would keep "close" from firing.
    child.once("exit", () => {
      this.#child = undefined;
      signalGroup(child, "SIGKILL");
    });
    child.stdin.on("error", (error) => this.onerror?.(error));
    child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (this.stderr = (this.stderr + text).slice(-STDERR_KEPT)));
    this.#readMessages(child);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#child?.stdin.writable) throw new SdkError(SdkErrorCode.NotConnected, "Not connected");
    this.#child.stdin.write(withBareIntegers(serializeMessage(message)));
  }

  async close(): Promise<void> {
    const child = this.#child;
    child?.stdin.end();
    for (const [wait, signal] of [
      [300, "SIGTERM"],
      [2000, "SIGKILL"],
    ] as const) {
      await Promise.race([this.#closed, sleep(wait, undefined, { ref: false })]);
      if (this.#child) signalGroup(this.#child, signal);
    }
  }

  #readMessages(child: ChildProcessWithoutNullStreams): void {
    let line = new MessageBuffer();
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      for (const [index, piece] of chunk.split("\n").entries()) {
        if (index > 0) {
          this.#deliver(line);
          line = new MessageBuffer();
        }
        line.add(piece);
      }
      if (line.bytes <= ENDLESS_BYTES) return;
      this.stderr = "It wrote a line of over 1 GB, and was restarted.";
      signalGroup(child, "SIGKILL");
    });
  }

  #deliver({ text, tooLarge, bytes }: MessageBuffer): void {
    try {
      const json = tooLarge ? tooLargeReply(replyIdIn(text), bytes) : withExactResult(text);
      this.onmessage?.(deserializeMessage(json));
    } catch (error) {
      // Many servers log to their standard output too.
      if (!(error instanceof SyntaxError)) this.onerror?.(error as Error);
    }
  }
}

function signalGroup({ pid }: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The group is already empty.
  }
}
