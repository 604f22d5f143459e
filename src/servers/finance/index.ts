import type { BundledServer } from "../bundled.ts";
import { serveTools } from "../define-tool.ts";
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

export default {
  settings,
  open(options, { env }) {
    const edgar = new Edgar(createEdgarClient(options, env), options);
    const services = { edgar, market: new Market(new MarketClient(options, env), edgar) };
    const tools = TOOLS.map((tool) => tool(services));
    const instructions = INSTRUCTIONS + (options.sample_company ? SAMPLE_INSTRUCTION : "");
    return serveTools("finance", tools, { instructions, version: "0.2.0" });
  },
} satisfies BundledServer<Settings>;
