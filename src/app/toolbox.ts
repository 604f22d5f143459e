import { resolve } from "node:path";
import type { ToolsetSpec } from "../adapters/mcp/spec.ts";
import { McpToolbox } from "../adapters/mcp/toolbox.ts";
import { Problem } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { isObject, mapText, type JsonObject } from "../core/json.ts";
import type { Logger } from "../core/logger.ts";
import { SLACK_IDS } from "../doors/slack/ids.ts";
import { checkPolicy, under, type Flaw } from "../engine/index.ts";
import { proxyVariables } from "../network/proxies.ts";
import type { Host } from "../servers/bundled.ts";
import { foldName } from "../servers/choice.ts";
import type { Config } from "./config/load.ts";
import type { ToolsetConfig } from "./config/toolsets.ts";
import { credentialOf } from "./credentials.ts";
import { loadServer, type ServerMaker } from "./load-server.ts";
import { agentsOf, policyOf } from "./policy.ts";
import { secretsOf } from "./secret-files.ts";

/** Connects to every toolset, and checks the rules against the tools that they really have. */
export async function openToolbox(
  config: Config,
  logger: Logger,
  storage: Host["storage"],
): Promise<McpToolbox> {
  const { settings, secrets, env, directory } = config;
  const specs = await Promise.all(
    Object.entries(settings.toolsets).map(([name, toolset]) =>
      specOf(config, name, toolset, { env, directory, storage }),
    ),
  );
  const toolbox = new McpToolbox(specs, logger);
  try {
    await toolbox.open((catalogue) =>
      config.reject(checkPolicy(policyOf(settings), agentsOf(settings), catalogue, SLACK_IDS)),
    );
    return toolbox;
  } catch (error) {
    await toolbox.close();
    throw error instanceof Problem
      ? new Problem(error.code, secrets.maskSecretsAndTokens(error.message))
      : error;
  }
}

async function specOf(
  config: Config,
  name: string,
  toolset: ToolsetConfig,
  host: Host,
): Promise<ToolsetSpec> {
  const {
    tools,
    read_only: readOnly,
    untrusted: _forThePolicy,
    resources,
    prompts,
    elicitation,
    sampling,
    optional,
    timeout,
    ...target
  } = toolset;
  const url = toolset.url ?? toolset.a2a;
  // Secrets are masked before the digest is taken, so that rotating one does not void waiting approvals.
  const stable = mapText(target, config.secrets.maskLongSecrets);
  return {
    name,
    source: await sourceOf(config, name, toolset, host),
    remote: url
      ? {
          url,
          allowHttp: toolset.allow_http ?? false,
          headers: secretsOf(config, toolset.headers),
          credential: toolset.auth && credentialOf(config, url, toolset.auth, !toolset.a2a),
        }
      : undefined,
    target: digest(stable),
    targetOf: toolset.builtin === "ops" ? (args) => serviceTarget(stable.settings, args) : undefined,
    tools,
    readOnly,
    resources,
    prompts,
    elicitation,
    sampling: sampling !== undefined,
    optional,
    timeout,
  };
}

/** A call that names a service depends only on that service's settings, so editing another does not void its approval. */
function serviceTarget(
  { services, ...shared }: ToolsetConfig["settings"] = {},
  { service }: JsonObject,
): string | undefined {
  const own = typeof service === "string" && isObject(services) && services[foldName(service)];
  return own ? digest([shared, own]) : undefined;
}

async function sourceOf(
  config: Config,
  name: string,
  toolset: ToolsetConfig,
  host: Host,
): Promise<ToolsetSpec["source"]> {
  const { command, args = [], env, cwd = ".", url, a2a, builtin, module = "", settings = {} } = toolset;
  if (command)
    return {
      kind: "stdio",
      command,
      args,
      env: secretsOf(config, { ...proxyVariables(config.env), ...env }),
      cwd: resolve(config.directory, cwd),
    };
  if (url) return { kind: "http", url };

  const reject = (flaws: Flaw[]): void => config.reject(under(["toolsets", name, "settings"], flaws));
  if (a2a) {
    const create = async (fetch?: Host["fetch"]) =>
      (await loadServer("a2a", { url: a2a }, { ...host, fetch }, reject))();
    return { kind: "local", bundled: true, create };
  }
  if (builtin) {
    const make = await loadServer(builtin, settings, host, reject);
    return { kind: "local", bundled: true, create: async () => make() };
  }
  // Loaded on connecting, so that an optional module that is broken is only down.
  const path = resolve(config.directory, module);
  let loading: Promise<ServerMaker> | undefined;
  return {
    kind: "local",
    bundled: false,
    create: async () => (await (loading ??= loadServer(path, settings, host, reject)))(),
  };
}
