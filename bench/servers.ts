import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openRedis } from "../src/app/redis.ts";
import ops from "../src/servers/ops/index.ts";
import tasks from "../src/servers/tasks/index.ts";
import utils from "../src/servers/utils/index.ts";
import { listenOnLoopback } from "../test/support/edgar-stand-in.ts";
import { startFinance } from "../test/support/finance-client.ts";
import { openBundled } from "../test/support/open-bundled.ts";
import { annualReport } from "./support/annual-report.ts";
import { companies, largeFiling } from "./support/filings.ts";
import { perSecond, range, tenfold, type Row } from "./support/measure.ts";

const DAY_MS = 86_400_000;
const daysAgo = (days: number): string => new Date(Date.now() - days * DAY_MS).toISOString();
const dateAgo = (days: number): string => daysAgo(days).slice(0, 10);

const service = "service-0";
const tickers = (n: number): string[] => range(n, (index) => `BIG${index}`);
const statements = (n: number) => ({ ticker: "BIG0", period: "quarterly", limit: 7 * n });

/** Each tool's arguments, where `n` is 1 for the usual size and 10 for ten times that. */
const CALLS: Record<string, (n: number) => Record<string, unknown>> = {
  "utils.calculate": (n) => ({ expression: range(6 * n, (index) => `sqrt(${index}.5)`).join(" + ") }),
  "utils.convert_units": () => ({ value: 60, from: "mph", to: "km/h" }),
  "utils.current_time": () => ({ timezone: "new york" }),
  "utils.convert_time": () => ({ time: "tomorrow 3pm", from: "london", to: "tokyo" }),
  "utils.add_time": (n) => ({ time: "now", days: 30 * n }),
  "utils.time_between": (n) => ({ start: daysAgo(30 * n), end: "now" }),
  "tasks.list_tasks": (n) => ({ limit: 20 * n }),
  "tasks.add_task": (n) => ({ title: "Renew the lease", description: "word ".repeat(200 * n) }),
  "tasks.complete_task": () => ({ id: 1 }),
  "ops.list_services": () => ({}),
  "ops.check_service_health": () => ({ service }),
  "ops.error_rate": () => ({ service }),
  "ops.query_metrics": () => ({ query: "up" }),
  "ops.active_alerts": () => ({}),
  "ops.recent_deploys": (n) => ({ service, limit: 3 * n }),
  "ops.service_logs": (n) => ({ service, lines: 50 * n }),
  "ops.service_logs patterns": () => ({ service, patterns: true }),
  "ops.explain_alert": () => ({ alertname: "Kind0" }),
  "ops.find_cause": () => ({ service }),
  "ops.who_is_on_call": () => ({}),
  "ops.create_ticket": (n) => ({ title: "Slow", severity: "sev3", description: "word ".repeat(100 * n) }),
  "ops.restart_service": () => ({ service }),
  "ops.rollback_deploy": () => ({ service, to_revision: "r1", expected_revision: "r0" }),
  "ops.scale_service": () => ({ service, replicas: 3 }),
  "ops.silence_alert": () => ({ service, alertname: "Kind0", reason: "Known" }),
  "finance.find_company": () => ({ query: "Big 7" }),
  "finance.get_income_statements": statements,
  "finance.get_balance_sheets": statements,
  "finance.get_cash_flow_statements": statements,
  "finance.get_financial_metrics": (n) => ({ tickers: tickers(n), period: "quarterly", limit: 8 }),
  "finance.get_price_to_earnings": (n) => ({ tickers: tickers(n) }),
  "finance.get_sec_filings": (n) => ({ ticker: "BIG0", limit: 10 * n }),
  "finance.get_segments": () => ({ ticker: "BIG" }),
  "finance.get_filing_section": () => ({ ticker: "BIG", section: "1A" }),
  "finance.find_in_filings": () => ({ ticker: "BIG", query: "regulation of prices" }),
  "finance.get_current_stock_price": () => ({ ticker: "BIG0" }),
  "finance.get_historical_stock_prices": (n) => ({
    ticker: "BIG0",
    start_date: dateAgo(100 * n),
    end_date: dateAgo(0),
  }),
  "finance.get_company_news": (n) => ({ ticker: "BIG0", limit: n }),
  "finance.calculate_investment_return": (n) => ({
    cost: 1000,
    ticker: "BIG0",
    start_date: dateAgo(100 * n),
  }),
  "finance.calculate_portfolio": (n) => ({
    holdings: tickers(2 * n).map((ticker) => ({ ticker, shares: 10 })),
  }),
};

export async function run(): Promise<Row[]> {
  const facts = largeFiling();
  const both = [await openServers(1, facts), await openServers(10, facts)] as const;
  const cases = Object.keys(CALLS).map((tool) => [`\`${tool}\``, (servers) => servers.call(tool)]);
  const rows = await tenfold([...both], 11, Object.fromEntries(cases));
  await Promise.all(both.map((servers) => servers.close()));
  return rows;
}

async function openServers(n: number, facts: Buffer) {
  const directory = mkdtempSync(join(tmpdir(), "countersign-bench-"));
  const redis = await openRedis({ PATH: process.env.PATH }, directory, console);
  const host = { directory, storage: async () => redis.store };
  const [monitoring, finance] = await Promise.all([startMonitoring(n), startMarket(n, facts)]);
  const clients = {
    utils: await openBundled(utils, {}, host),
    tasks: await openBundled(tasks, {}, host),
    ops: await openBundled(ops, catalogue(n, directory, monitoring.url), host),
    finance: finance.client,
  };
  async function call(tool: string, size = n): Promise<void> {
    const [server, name] = tool.split(/[. ]/);
    const { isError, content } = await clients[server].callTool({ name, arguments: CALLS[tool](size) });
    if (isError) throw new Error(`${tool}: ${content[0].text}`);
  }
  await perSecond(200 * n, 10, () => call("tasks.add_task", 1));
  return {
    call,
    async close() {
      await Promise.all([finance.close(), monitoring.close(), redis.close()]);
      rmSync(directory, { recursive: true, maxRetries: 5 });
    },
  };
}

function catalogue(n: number, directory: string, url: string) {
  const deploys = range(3 * n, (index) => ({ revision: `r${index}`, deployed_at: daysAgo(index) }));
  writeFileSync(join(directory, "deploys"), JSON.stringify(deploys));
  writeFileSync(
    join(directory, "log"),
    range(50 * n, (index) => `${daysAgo(0)} request ${index} failed\n`).join(""),
  );
  const commands = {
    error_rate: ["echo", "0.01"],
    recent_deploys: ["cat", "deploys"],
    service_logs: ["cat", "log"],
    restart_service: ["true"],
    rollback_deploy: ["true", "{to_revision}"],
    scale_service: ["true", "{replicas}"],
  };
  const environments = { production: { health_url: url, commands } };
  return {
    prometheus: { url },
    alertmanager: { url },
    on_call: { rotation: range(3 * n, (index) => `U0PERSON${index}`) },
    services: Object.fromEntries(range(20 * n, (index) => [`service-${index}`, { environments }])),
  };
}

/** Answers as Prometheus and Alertmanager do, and at once. */
function startMonitoring(n: number) {
  const values = range(120, (index) => [Date.now() / 1000 - 30 * (120 - index), String(index)]);
  const replies = {
    "GET /api/v1/query_range": {
      data: { result: range(20 * n, (index) => ({ metric: { service: `service-${index}` }, values })) },
    },
    "GET /api/v1/rules": { data: { groups: [{ rules: [{ name: "Kind0", query: "failures > 60" }] }] } },
    "GET /api/v1/alerts": { data: { alerts: [] } },
    "GET /api/v2/alerts": range(20 * n, (index) => ({
      labels: { alertname: `Kind${index}`, service: `service-${index}` },
      annotations: { summary: "Requests are failing." },
      fingerprint: String(index),
      startsAt: daysAgo(0),
      status: { state: "active" },
    })),
    "POST /api/v2/silences": { silenceID: "1" },
  };
  return listenOnLoopback(
    createServer(({ method, url }, response) =>
      response.end(JSON.stringify(replies[`${method} ${url.split("?")[0]}`] ?? [])),
    ),
  );
}

function startMarket(n: number, facts: Buffer) {
  const filings = range(100 * n, (index) => ({
    form: "8-K",
    filed: dateAgo(index),
    accn: `0000000001-25-${100_000 + index}`,
  }));
  const stock = {
    snapshot: { price: 100, day_change: 1, day_change_percent: 1, time: daysAgo(0) },
    closes: Object.fromEntries(range(1100, (index) => [dateAgo(1099 - index), 100 + (index % 17)])),
    news: range(10, (index) => ({
      title: `Story ${index}`,
      date: daysAgo(index),
      source: "Wire",
      url: `https://example.com/${index}`,
    })),
  };
  return startFinance({
    filers: [
      ...companies(1000 * n, facts).map((company) => ({ ...company, filings })),
      { ...annualReport({ share: 0.2 * n, divisions: 20 * n }).company, cik: 999_999 },
    ],
    stocks: Object.fromEntries(tickers(20).map((ticker) => [ticker, stock])),
  });
}
