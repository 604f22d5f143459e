import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ReadBuffer,
  SdkError,
  SdkErrorCode,
  serializeMessage,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import type { StdioSource } from "./spec.ts";

const STDERR_KEPT = 4000;
const LONGEST_MESSAGE_BYTES = 32 * 1024 * 1024;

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
  said = "";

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
    // A grandchild that held the pipes open would hide the death.
    child.once("exit", () => {
      this.#child = undefined;
      signalGroup(child, "SIGKILL");
    });
    child.stdin.on("error", (error) => this.onerror?.(error));
    child.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (this.said = (this.said + text).slice(-STDERR_KEPT)));
    this.#readMessages(child);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#child?.stdin.writable) throw new SdkError(SdkErrorCode.NotConnected, "Not connected");
    this.#child.stdin.write(serializeMessage(message));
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
    const buffer = new ReadBuffer({ maxBufferSize: LONGEST_MESSAGE_BYTES });
    // The buffer copies and scans all that it holds on each append, so it is only given whole lines.
    let partial: Buffer[] = [];
    let length = 0;
    child.stdout.on("data", (chunk: Buffer) => {
      partial.push(chunk);
      length += chunk.length;
      if (length <= LONGEST_MESSAGE_BYTES && !chunk.includes("\n")) return;
      try {
        buffer.append(Buffer.concat(partial));
      } catch {
        this.said += "\nIt sent a message of over 32 MB, and was restarted.";
        signalGroup(child, "SIGKILL");
      }
      [partial, length] = [[], 0];
      for (let more = true; more;) more = this.#readOne(buffer);
    });
  }

  #readOne(buffer: ReadBuffer): boolean {
    try {
      const message = buffer.readMessage();
      if (message) this.onmessage?.(message);
      return message !== null;
    } catch (error) {
      this.onerror?.(error as Error);
      return true;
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
