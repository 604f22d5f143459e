import { Console } from "node:console";
import { Problem } from "../core/errors.ts";
import { runUntilSignalled, type ConfigOption } from "./lifetime.ts";
import { choose } from "./mcp-choose.ts";
import { serveHttp, type HttpOptions } from "./mcp-http.ts";
import { openServed, type Served } from "./open-served.ts";
import { StdioServerTransport } from "../servers/sdk.ts";

type Options = ConfigOption & HttpOptions;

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
  const server = filtered ? (await choose(served, { ...options, allowWrites: true })).proxy() : served.server;
  const transport = new StdioServerTransport();
  await server.connect(transport);
  stopAfterLastAnswer(transport);
  return () => transport.close();
}

/** A client disconnects by closing standard input. Its requests in progress are still answered. */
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
