import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import type { SlackFile } from "./files.ts";
import type { Message } from "./message.ts";
import type { Workspace } from "./workspace.ts";

const VERSION = 1;
const SAVE_DELAY_MS = 250;

/** Of a message or a file, only the keys that it is stored under are checked. The rest passes unchanged. */
const having = <T>(...keys: (keyof T)[]) =>
  z.custom<T>((value) => keys.every((key) => typeof (value as T | null)?.[key] === "string"));

const State = z.object({
  v: z.literal(VERSION),
  url: z.string(),
  credentials: z.record(z.string(), z.string()),
  messages: z.array(having<Message>("channel", "ts")),
  files: z.array(z.object({ file: having<SlackFile>("id"), base64: z.string() })),
});
type State = z.infer<typeof State>;

export function readState(path: string): State | undefined {
  try {
    const { data: state } = State.safeParse(JSON.parse(readFileSync(path, "utf8")));
    if (!state) throw new Error("it has another format");
    return state;
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new Error(
      `Cannot read the playground's messages in ${path}: ${message}. Delete the file to start afresh.`,
      { cause },
    );
  }
}

export function restore(workspace: Workspace, state: State): void {
  // The port may differ from last time, and the addresses of files include it.
  const moved = State.parse(
    JSON.parse(JSON.stringify(state).replaceAll(`${state.url}/`, `${workspace.url}/`)),
  );
  for (const { file, base64 } of moved.files)
    workspace.files.stored.set(file.id, { file, data: Buffer.from(base64, "base64") });
  for (const message of moved.messages) {
    workspace.messages.put(message);
    workspace.clock.observe(message.ts);
  }
}

function save(path: string, { url, credentials, messages, files }: Workspace): void {
  const state: State = {
    v: VERSION,
    url,
    credentials,
    messages: messages.all(),
    files: [...files.stored.values()].map(({ file, data }) => ({ file, base64: data.toString("base64") })),
  };
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, JSON.stringify(state), { mode: 0o600 });
  renameSync(draft, path);
}

/** Saves now and shortly after each change. The function it returns saves one last time. */
export function autosave(path: string, workspace: Workspace): () => void {
  let timer: NodeJS.Timeout | undefined;
  const schedule = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      try {
        save(path, workspace);
      } catch (error) {
        process.emitWarning(`Cannot save the playground's messages: ${String(error)}`);
      }
    }, SAVE_DELAY_MS);
  };
  save(path, workspace);
  workspace.changes.on("change", schedule);
  return () => {
    workspace.changes.off("change", schedule);
    clearTimeout(timer);
    save(path, workspace);
  };
}
