import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { EDITOR } from "../clients/support.ts";
import { startFinanceTeam } from "../finance/finance-team.ts";
import { ALICE, BOB, DAN, OPS, until } from "../support/team.ts";
import { listen, startShop, words } from "../toolsets/shop-server.ts";

/** Approvals and tokens are bound to their server's address, so it must be the same as when the dump was made. */
const PORT = 24_061;
const ORIGIN = `http://127.0.0.1:${PORT}`;

const ALERTS = "C0ALERTS";
export const PUBLIC_URL = "https://bot.example";

const RUNBOOK = `
steps:
  - get: { errors: ops.error_rate }
    with: { service: checkout }
    until: errors.percent < 1
    wait: 15m
    every: 1s
  - end: "Errors are down to {{ errors.percent }}%."
`;

const commands = { error_rate: ["cat", "rate"], restart_service: ["touch", "did-restart"] };

/** Written for the first release. Later releases must accept it as it is. */
const CONFIG = {
  admins: [BOB],
  bank: { url: `${ORIGIN}/bank` },
  helper: { alerts: ["#alerts"], budget: { per_day: 1_000_000 } },
  toolsets: {
    cloud: { url: `${ORIGIN}/cloud`, tools: ["*"] },
    shop: { url: `${ORIGIN}/mcp`, tools: ["*"], read_only: ["look"], auth: "per_user" },
    tasks: { builtin: "tasks", tools: ["*"], read_only: ["list_tasks"] },
    ops: {
      builtin: "ops",
      tools: ["*"],
      read_only: ["list_*", "error_rate"],
      settings: { services: { checkout: { environments: { production: { commands } } } } },
    },
  },
  rules: [
    { tools: ["bank.refund"], grant: "30m" },
    { tools: ["bank.close_account"], quorum: 2 },
    { tools: ["tasks.*"], decision: "allow" },
  ],
  runbooks: ["recovery.yml"],
  incidents: { channel: "#ops" },
  watches: {},
  schedules: { hourly: { every: "1h", channel: "#finance", prompt: "run bank.balance account=hourly" } },
  clients: { editor: { token: EDITOR, agent: "helper", channel: OPS, owner: DAN, wait: "50ms" } },
  approvers: [ALICE, BOB],
};

/** A server whose one tool asks for a region before it acts. */
function cloudServer() {
  const server = new McpServer({ name: "cloud", version: "1" });
  const requestedSchema: any = { type: "object", properties: { region: { type: "string" } } };
  const inputRequests = { region: inputRequired.elicit({ message: "Which region?", requestedSchema }) };
  server.registerTool("deploy", {}, ({ mcpReq: { inputResponses } }): any =>
    inputResponses
      ? words(JSON.stringify(inputResponses))
      : inputRequired({ inputRequests, requestState: "round-1" }),
  );
  return server;
}

/** Serves other servers at the fixed address, by path. It waits for the port if another run has it. */
async function serveAtFixedAddress(routes: Record<string, string>, otherwise: string) {
  const http = createServer((request, response) => {
    const { method, headers, url } = request;
    const onward = forward(routes[url] ?? otherwise + url, { method, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });
  await until(() => once(http.listen(PORT, "127.0.0.1"), "listening").catch(() => false));
  onTestFinished(() => http.close().closeAllConnections());
}

/** A team that uses every feature that stores something. No bot runs yet. */
export async function startInstallation({ stateFile, script }) {
  const shop = await startShop();
  shop.url = `${ORIGIN}/mcp`;
  const cloud = await listen(toNodeHandler(createMcpHandler(cloudServer, { legacy: "reject" })));
  const routes = { "/cloud": cloud };
  await serveAtFixedAddress(routes, shop.origin);
  const team = await startFinanceTeam({
    config: CONFIG,
    script,
    bots: 0,
    slack: { stateFile },
    env: { PUBLIC_URL, COUNTERSIGN_ENCRYPTION_KEY: "a-made-up-key-of-more-than-32-characters" },
  });
  routes["/bank"] = team.bank.url;
  const write = (name, text) => writeFileSync(join(team.folder, name), text);
  write("recovery.yml", RUNBOOK);
  write("rate", "0.33");
  const alert = (status) =>
    team.slack.postAsApp({
      botId: "B0ALERTS",
      channel: ALERTS,
      attachments: [{ title: `[${status}] HighErrorRate`, text: " • *service:* `checkout`" }],
    });
  return Object.assign(team, { shop, write, alert });
}
