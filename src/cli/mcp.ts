import { Console } from "node:console";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { chooseTools, type ChosenTools } from "../app/choose-tools.ts";
import { TOKEN_FIX, TOKEN_SHAPE } from "../app/config/clients.ts";
import type { Environment } from "../app/environment.ts";
import { HttpGuard } from "../app/http-guard.ts";
import { serve } from "../app/http.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import { answerMcp, mcpRoutes } from "../doors/gateway/stateless.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";
import { openServed, type Served } from "./open-served.ts";

interface Options extends ConfigOption {
  port?: string;
  host?: string;
  tokenFile?: string;
  tools?: string[];
  allowWrites?: boolean;
}

/** Serves a bundled server or a module to any MCP client. There is no gate here, so nothing waits for approval. */
export async function mcp(name: string, options: Options): Promise<void> {
  const overHttp = options.port !== undefined;
  if (!overHttp && (options.host ?? options.tokenFile))
    throw new Problem("no_port", "--host and --token-file are for HTTP. Add --port.");
  if (overHttp && !(/^\d+$/.test(options.port ?? "") && Number(options.port) < 65_536))
    throw new Problem("bad_port", "--port takes a number up to 65535, or 0 for a free port.");
  // Standard output carries the protocol, and a module's `console.log` would break it.
  if (!overHttp) globalThis.console = new Console(process.stderr);

  await runUntilSignalled(async () => {
    const served = await openServed(name, options.config);
    const close = await (overHttp ? serveHttp : serveStdio)(served, options);
    return { stop: () => close().then(served.close) };
  });
}

async function serveStdio(served: Served, options: Options): Promise<() => Promise<void>> {
  const filtered = options.tools ?? served.toolset?.tools.some((pattern) => pattern !== "*");
  const server = filtered ? (await choose(served, { ...options, allowWrites: true })).front() : served.server;
  const transport = new StdioServerTransport();
  await server.connect(transport);
  stopAfterLastAnswer(transport);
  return () => transport.close();
}

/** A client says goodbye by closing standard input. What it had asked by then is still answered. */
function stopAfterLastAnswer(transport: StdioServerTransport): void {
  const unanswered = new Set<unknown>();
  const [receive, send] = [transport.onmessage, transport.send.bind(transport)];
  const stopIfDone = (): void => {
    if (process.stdin.readableEnded && unanswered.size === 0) process.emit("SIGTERM", "SIGTERM");
  };
  transport.onmessage = (message) => {
    if ("method" in message && "id" in message) unanswered.add(message.id);
    else if ("method" in message && message.method === "notifications/cancelled")
      unanswered.delete(message.params?.requestId);
    receive?.(message);
  };
  transport.send = async (message) => {
    await send(message);
    if (!("method" in message) && unanswered.delete(message.id)) stopIfDone();
  };
  process.stdin.once("end", stopIfDone);
}

async function serveHttp(served: Served, options: Options): Promise<() => Promise<void>> {
  const { env } = served;
  const given = tokenIn(env, options.tokenFile);
  const token = given ?? randomBytes(32).toString("hex");
  const tools = await choose(served, options);
  const route = new HttpGuard(env, [[token, "client"]]).closed((visit) => answerMcp(tools.front(), visit));
  const http = await serve(
    { ...mcpRoutes(route), "GET /healthz": (_request, response) => response.end("ok") },
    Number(options.port),
    options.host,
  );
  const lines = [
    `Tools: ${tools.served.join(", ")}`,
    tools.withheld.length > 0 &&
      `Not served: ${tools.withheld.join(", ")}${options.allowWrites ? "" : " (writes need --allow-writes)"}`,
    !given && `Token, for this run only (set MCP_TOKEN to keep one): ${token}`,
    `Serving MCP at ${http.url}/mcp`,
  ];
  console.log(lines.filter(Boolean).join("\n"));
  return () => http.close();
}

async function choose({ server, toolset }: Served, { tools, allowWrites }: Options): Promise<ChosenTools> {
  const patterns = tools?.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean) ?? [];
  const [isAsked, isListed] = [nameMatcher(tools ? patterns : ["*"]), nameMatcher(toolset?.tools ?? ["*"])];
  // With no toolset to say which are reads, the server's word is taken: it is the operator's own code.
  const isRead = ({ name, annotations }: Tool): boolean =>
    toolset ? nameMatcher(toolset.read_only)(name) : annotations?.readOnlyHint === true;
  const chosen = await chooseTools(
    server,
    (tool) => isAsked(tool.name) && isListed(tool.name) && (allowWrites === true || isRead(tool)),
  );

  const unmet = patterns.find((pattern) => !chosen.served.some(nameMatcher([pattern])));
  if (unmet === undefined && chosen.served.length > 0) return chosen;
  const reads = toolset ? "is under the toolset's `read_only`" : "has `readOnlyHint: true`";
  throw new Problem(
    "no_tools",
    `${unmet ? `"${unmet}" matches no tool that may be served` : "No tool may be served"}. The server has: ${[...chosen.served, ...chosen.withheld].join(", ")}.${allowWrites ? "" : ` Without --allow-writes, a tool is served only if it ${reads}.`}`,
  );
}

function tokenIn(env: Environment, file: string | undefined): string | undefined {
  let token = env.MCP_TOKEN?.trim();
  try {
    if (file) token = readFileSync(file, "utf8").trim();
  } catch (error) {
    throw new Problem("bad_token", `Cannot read --token-file: ${messageOf(error)}`);
  }
  if (token === undefined || TOKEN_SHAPE.test(token)) return token;
  throw new Problem("bad_token", `${file ?? "MCP_TOKEN"}: ${TOKEN_FIX}`);
}
