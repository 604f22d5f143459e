import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { TOKEN_FIX, TOKEN_SHAPE } from "../features/clients/config.ts";
import type { Environment } from "../core/environment.ts";
import { HttpGuard } from "../doors/clients/http-guard.ts";
import { serve } from "../app/http.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { answerMcp, mcpRoutes } from "../doors/gateway/stateless.ts";
import { choose, type Choice } from "./mcp-choose.ts";
import type { Served } from "./open-served.ts";

export interface HttpOptions extends Choice {
  port?: string;
  host?: string;
  tokenFile?: string;
}

/** Returns the function that stops it. */
export async function serveHttp(served: Served, options: HttpOptions): Promise<() => Promise<void>> {
  const { env } = served;
  const given = tokenIn(env, options.tokenFile);
  const token = given ?? randomBytes(32).toString("hex");
  const tools = await choose(served, options);
  const route = new HttpGuard(env, [[token, "client"]]).closed((visit) => answerMcp(tools.proxy(), visit));
  const http = await serve(
    { ...mcpRoutes(route), "GET /healthz": (_request, response) => response.end("ok") },
    Number(options.port),
    options.host,
    "Give another --port or --host.",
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
