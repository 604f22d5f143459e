import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { RedisConnection } from "../adapters/redis/connect.ts";
import { loadOneToolset } from "../app/config/one-toolset.ts";
import { BUILTINS, type ToolsetConfig } from "../app/config/toolsets.ts";
import { readEnvironment } from "../app/environment.ts";
import type { Environment } from "../core/environment.ts";
import { loadServer } from "../app/load-server.ts";
import { createLogger } from "../app/logger.ts";
import { Problem } from "../core/errors.ts";
import { Secrets } from "../core/secrets.ts";
import { didYouMean, listed } from "../core/words.ts";
import type { Flaw } from "../engine/index.ts";
import { useProxies } from "../network/http-client.ts";
import type { McpServer } from "../servers/sdk.ts";

export interface Served {
  server: McpServer;
  /** What the config says of it, if anything. */
  toolset?: ToolsetConfig;
  env: Environment;
  close: () => Promise<void>;
}

/** Opens what `countersign mcp` was asked for: a module's path, a toolset in the config, or a bundled server. */
export async function openServed(typed: string, file: string): Promise<Served> {
  const isPath = /[./]/.test(typed);
  const name = BUILTINS.find((each) => each === typed.trim().toLowerCase()) ?? typed;
  const config = !isPath && existsSync(file) ? loadOneToolset(file, name) : undefined;
  const [[key, toolset] = []] = Object.entries(config?.settings.toolsets ?? {});
  const { directory, env, secrets } = config ?? {
    directory: process.cwd(),
    env: readEnvironment("."),
    secrets: new Secrets(),
  };
  useProxies(env);

  const own = toolset?.builtin ?? (toolset?.module && resolve(directory, toolset.module));
  const source = own || (isPath || BUILTINS.some((each) => each === name) ? name : undefined);
  if (!source) {
    throw new Problem(
      "no_server",
      `There is no server "${name}" to serve.${didYouMean(name, BUILTINS)} Name ${listed(BUILTINS, "or")}, a \`builtin\` or \`module\` toolset in ${file}, or a file such as ./tools.ts.`,
    );
  }
  // A toolset of that name that only points at this server says nothing about how to run it.
  const chosen = own ? toolset : undefined;

  let redis: Promise<RedisConnection> | undefined;
  async function storage(): Promise<RedisConnection["store"]> {
    const { dataDirectory, openRedis } = await import("../app/redis.ts");
    redis ??= openRedis(env, dataDirectory(directory), createLogger(env.LOG_LEVEL, secrets));
    const opened = await redis.catch((error: unknown) => {
      redis = undefined;
      throw error;
    });
    return opened.store;
  }
  function reject(flaws: Flaw[]): void {
    if (chosen)
      config?.reject(
        flaws.map((flaw) => ({ ...flaw, path: ["toolsets", key ?? "", "settings", ...flaw.path] })),
      );
    if (flaws.length > 0)
      throw new Problem(
        "no_settings",
        `\`${name}\` needs settings. Put a toolset with \`builtin: ${name}\` and its \`settings\` in ${file}, or pass --config.`,
      );
  }

  const make = await loadServer(source, chosen?.settings ?? {}, { env, directory, storage }, reject);
  return { server: await make(), toolset: chosen, env, close: async () => (await redis)?.close() };
}
