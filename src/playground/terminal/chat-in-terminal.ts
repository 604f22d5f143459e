import { clearLine, createInterface, cursorTo } from "node:readline";
import type { Playground } from "../start-playground.ts";
import type { Change } from "../workspace/workspace.ts";
import { Session } from "./session.ts";
import { printable } from "./transcript.ts";

export interface TerminalOptions {
  input: NodeJS.ReadableStream & { isTTY?: boolean };
  output: NodeJS.WritableStream;
  /** Resolves when the bot has nothing left to do. Piped input waits for it after each line. */
  settled: () => Promise<void>;
  /** The id of the person who types first. The default is Alice. */
  user?: string;
}

/** Chats with the bot in a DM, until the input ends. */
export async function chatInTerminal({ slack }: Playground, options: TerminalOptions): Promise<void> {
  const { input, output, settled, user = "U0ALICE" } = options;
  const live = input.isTTY === true;
  const reader = createInterface({ input, output: live ? output : undefined, terminal: live });
  let prompting = live;
  reader.once("close", () => (prompting = false));

  const session = new Session(slack, user, print);
  const show = (change: Change): void => session.show(change);

  function prompt(): void {
    reader.setPrompt(`${session.name}> `);
    if (prompting) reader.prompt(true);
  }

  function print(text: string): void {
    if (live) {
      cursorTo(output, 0);
      clearLine(output, 0);
    }
    output.write(`${printable(text)}\n`);
    prompt();
  }

  slack.on("change", show);
  try {
    if (live) print("Type a message, or /help.");
    for await (const typed of reader) {
      const line = typed.trim();
      if (line.toLowerCase() === "/quit") break;
      if (line) {
        if (!live) print(`${session.name}> ${line}`);
        await session.handle(line).catch((error: Error) => print(error.message));
        if (!live) await settled();
      }
      prompt();
    }
  } finally {
    slack.off("change", show);
    reader.close();
  }
}
