import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { SlackFile } from "./files.ts";
import type { Credentials } from "./identity.ts";
import type { Message } from "./message.ts";
import type { Workspace } from "./workspace.ts";

const VERSION = 1;
const SAVE_DELAY_MS = 250;

interface State {
  v: typeof VERSION;
  url: string;
  credentials: Credentials;
  messages: Message[];
  files: { file: SlackFile; base64: string }[];
}

export function readState(path: string): State | undefined {
  try {
    const state = JSON.parse(readFileSync(path, "utf8")) as State;
    if (state.v !== VERSION) throw new Error("it has another format");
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
  const moved = JSON.parse(JSON.stringify(state).replaceAll(`${state.url}/`, `${workspace.url}/`)) as State;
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
