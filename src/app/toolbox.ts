import { resolve } from "node:path";
import type { ToolsetSpec } from "../adapters/mcp/spec.ts";
import { McpToolbox } from "../adapters/mcp/toolbox.ts";
import { Problem } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { mapText } from "../core/json.ts";
import type { Logger } from "../core/logger.ts";
import { checkPolicy } from "../engine/index.ts";
import type { BundledServer, Host } from "../servers/bundled.ts";
import { flawsOf, type Config } from "./config/load.ts";
import type { ToolsetConfig } from "./config/toolsets.ts";
import { agentsOf, policyOf } from "./policy.ts";

/** Connects to every toolset, and checks the rules against the tools that they really have. */
export async function openToolbox(
  config: Config,
  logger: Logger,
  storage: Host["storage"],
): Promise<McpToolbox> {
  const { settings, secrets, env, directory } = config;
  const specs = await Promise.all(
    Object.entries(settings.toolsets).map(async ([name, toolset]): Promise<ToolsetSpec> => {
      const { tools, read_only: readOnly, optional, timeout, ...target } = toolset;
      const source = await sourceOf(config, name, toolset, { env, directory, storage });
      // A secret that is rotated does not make it another server.
      return {
        name,
        source,
        tools,
        readOnly,
        optional,
        timeout,
        target: digest(mapText(target, secrets.hideOwn)),
      };
    }),
  );
  const toolbox = new McpToolbox(specs, logger);
  try {
    await toolbox.open();
    config.reject(checkPolicy(policyOf(settings), agentsOf(settings), toolbox));
    return toolbox;
  } catch (error) {
    await toolbox.close();
    throw error instanceof Problem ? new Problem(error.code, secrets.hideAll(error.message)) : error;
  }
}

async function sourceOf(
  config: Config,
  name: string,
  toolset: ToolsetConfig,
  host: Host,
): Promise<ToolsetSpec["source"]> {
  const { command, args = [], env = {}, cwd = ".", url, headers = {}, builtin, settings = {} } = toolset;
  if (command) return { kind: "stdio", command, args, env, cwd: resolve(config.directory, cwd) };
  if (url) return { kind: "http", url, headers };

  const { default: server } = (await import(`../servers/${builtin}/index.ts`)) as { default: BundledServer };
  const parsed = server.settings.safeParse(settings);
  config.reject(flawsOf(parsed.error, ["toolsets", name, "settings"]));
  const create = server.open(parsed.data, host);
  return { kind: "local", create: async () => create() };
}
