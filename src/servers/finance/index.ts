import type { BundledServer } from "../bundled.ts";
import { createEdgarClient } from "./edgar/client.ts";
import { Edgar } from "./edgar/edgar.ts";
import { SAMPLE_COMPANY } from "./edgar/sample-company.ts";
import { MarketClient } from "./market/client.ts";
import { Market } from "./market/market.ts";
import { type Settings, settings } from "./settings.ts";
import { filingsTool, findCompanyTool } from "./tools/companies.ts";
import { filingSectionTool } from "./tools/filing-section.ts";
import { findInFilingsTool } from "./tools/find-in-filings.ts";
import { investmentReturnTool } from "./tools/investment-return.ts";
import { metricsTool } from "./tools/metrics.ts";
import { portfolioTool } from "./tools/portfolio.ts";
import { priceToEarningsTool } from "./tools/price-to-earnings.ts";
import { currentPriceTool, historicalPricesTool, newsTool } from "./tools/prices.ts";
import { segmentsTool } from "./tools/segments.ts";
import { statementTools } from "./tools/statements.ts";
import { McpServer } from "../sdk.ts";

const TOOLS = [
  findCompanyTool,
  ...statementTools,
  filingsTool,
  segmentsTool,
  filingSectionTool,
  findInFilingsTool,
  metricsTool,
  currentPriceTool,
  historicalPricesTool,
  newsTool,
  priceToEarningsTool,
  investmentReturnTool,
  portfolioTool,
];

const INSTRUCTIONS =
  "Quote figures as the tools give them, with their periods, and let the tools do the arithmetic. " +
  "M means millions, * marks a derived figure, and n/a is never zero. Pass on any note that bears on the answer.";
const SAMPLE_INSTRUCTION = ` The ticker ${SAMPLE_COMPANY.ticker} is a made-up company for trying the tools: always say so.`;

const finance: BundledServer<Settings> = {
  settings,
  open(options, { env }) {
    const timeoutMs = Math.ceil(options.timeout_seconds * 1000);
    const client = createEdgarClient({
      baseUrl: env.EDGAR_BASE_URL,
      userAgent: env.EDGAR_USER_AGENT,
      requestsPerSecond: options.requests_per_second,
      timeoutMs,
    });
    const edgar = new Edgar(client, options);
    const vendor = {
      baseUrl: options.financial_datasets_url,
      apiKey: env.FINANCIAL_DATASETS_API_KEY,
      timeoutMs,
    };
    const services = { edgar, market: new Market(new MarketClient(vendor), edgar) };
    const instructions = INSTRUCTIONS + (options.sample_company ? SAMPLE_INSTRUCTION : "");

    return () => {
      const server = new McpServer({ name: "countersign-finance", version: "0.2.0" }, { instructions });
      for (const tool of TOOLS) {
        const { description, inputSchema } = tool;
        server.registerTool(
          tool.name,
          { description, inputSchema, annotations: { readOnlyHint: true } },
          (input) => tool.call(input, services),
        );
      }
      return server;
    };
  },
};

export default finance;
