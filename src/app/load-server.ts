import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, Problem } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { flawsOf, type Reject } from "../features/feature-config.ts";
import type { BundledServer, Host } from "../servers/bundled.ts";
import type { McpServer } from "../servers/sdk.ts";
import { importModule } from "./import-module.ts";

const BUNDLED = {
  a2a: () => import("../servers/a2a/index.ts"),
  finance: () => import("../servers/finance/index.ts"),
  ops: () => import("../servers/ops/index.ts"),
  tasks: () => import("../servers/tasks/index.ts"),
  utils: () => import("../servers/utils/index.ts"),
};

export type ServerMaker = () => McpServer | Promise<McpServer>;

/**
 * Loads a bundled server by its name, or a module by its path. The paths of the flaws start inside `settings`.
 * A module may export one server in place of a function, and that one serves one connection at a time.
 */
export async function loadServer(
  nameOrPath: string,
  settings: Record<string, unknown>,
  host: Host,
  reject: Reject,
): Promise<ServerMaker> {
  if (/[./]/.test(nameOrPath)) return loadModule(resolve(host.directory, nameOrPath), settings);
  const { default: server }: { default: BundledServer } = await BUNDLED[nameOrPath as keyof typeof BUNDLED]();
  const parsed = server.settings.safeParse(settings);
  reject(flawsOf(parsed.error));
  return server.open(parsed.data, host);
}

type Exports = { default?: unknown; server?: unknown };

async function loadModule(path: string, settings: Record<string, unknown>): Promise<ServerMaker> {
  const refuse = (why: string): never => {
    throw new Problem("bad_module", `Cannot load ${path}. ${why}`);
  };
  if (!existsSync(path)) refuse("There is no such file.");
  // The query gives each load of an ES module its own copy, since a server takes one connection.
  const loaded = (await importModule(`${pathToFileURL(path).href}?copy=${newId()}`).catch(
    (error: unknown) => {
      const missing = /Cannot find (?:package|module)/.test(messageOf(error));
      refuse(
        `${messageOf(error)}${missing ? "\nInstall what it imports, with npm install in its folder." : ""}`,
      );
    },
  )) as Exports;

  // Outside an ES package, TypeScript is compiled to CommonJS, whose exports arrive one level down.
  const inner = (loaded.default ?? {}) as Exports;
  const exported = [loaded.default, loaded.server, inner.default, inner.server].find(
    (each) => typeof each === "function" || isServer(each),
  );
  const fix = "Its default export must be an MCP SDK server, or a function that returns one.";
  if (!exported) refuse(fix);
  return async () => {
    const server: unknown = typeof exported === "function" ? await exported(settings) : exported;
    return isServer(server) ? server : refuse(fix);
  };
}

/** `instanceof` would fail, because the module has its own copy of the SDK. */
function isServer(value: unknown): value is McpServer {
  return typeof (value as Partial<McpServer> | undefined)?.connect === "function";
}
