import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { MonitorState } from "./monitor.ts";
import type { ServiceState } from "./service.ts";

interface State {
  services: Record<string, ServiceState>;
  monitor: MonitorState;
}

/** Keeps the shop's state between runs. With no path, nothing is kept. */
export function stateFile(path?: string): { saved?: State; save(state: State): void } {
  let written = path && existsSync(path) ? readFileSync(path, "utf8") : undefined;
  return {
    saved: written ? (JSON.parse(written) as State) : undefined,
    save(state) {
      const text = JSON.stringify(state);
      if (!path || text === written) return;
      // A kill in the middle of a write must not leave half a file.
      writeFileSync(`${path}.new`, text);
      renameSync(`${path}.new`, path);
      written = text;
    },
  };
}
