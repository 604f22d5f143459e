import { onTestFinished } from "vitest";
import { startEdgar } from "../support/edgar-stand-in.ts";
import { startFinancialDatasets } from "../support/financial-datasets-stand-in.ts";
import { filer, report } from "../support/made-up-filings.ts";
import { startTeam } from "../support/team.ts";

const QUARTERS = ["01-01/03-31", "04-01/06-30", "07-01/09-30"];

/** Two years whose fourth quarters are not filed. The gross margin grows by a point each quarter. */
function company(ticker, cik, name, revenue, margin) {
  const reports = [2023, 2024].flatMap((year, age) => {
    const sales = [0, 1, 2, 3].map((quarter) => revenue + (age * 4 + quarter) * 1_370_000_000);
    const gross = sales.map((each, quarter) => Math.round(each * (margin + (age * 4 + quarter) / 100)));
    const figures = (spans) => {
      const over = (values) =>
        Object.fromEntries(
          spans.map(([span, from, to]) => [
            span.replace(/\d\d-\d\d/g, `${year}-$&`),
            values.slice(from, to).reduce((a, b) => a + b),
          ]),
        );
      return {
        Revenues: over(sales),
        GrossProfit: over(gross),
        NetIncomeLoss: over(gross.map((each) => each / 2)),
      };
    };
    return [
      ...QUARTERS.map((span, at) =>
        report(
          "10-Q",
          `${year}-${["05", "08", "11"][at]}-01`,
          figures([
            [span, at, at + 1],
            [`01-01/${span.slice(6)}`, 0, at + 1],
          ]),
          year,
        ),
      ),
      report("10-K", `${year + 1}-02-10`, figures([["01-01/12-31", 0, 4]]), year),
    ];
  });
  return filer(ticker, reports, { cik, name });
}

/** A team with the finance toolset, whose two services are stand-ins on loopback, with made-up companies. */
export async function startFinanceTeam({ config = {} as any, env = {}, filers = [], ...options }: any = {}) {
  const pear = company("PEAR", 1, "Pear Inc.", 85_340_000_000, 0.3921);
  const plum = company("PLUM", 2, "Plum Corp", 21_110_000_000, 0.6347);
  const days = Array.from({ length: 30 }, (_, day) => [
    `2025-01-${String(day + 1).padStart(2, "0")}`,
    100 + day,
  ]);
  const stock = {
    snapshot: { price: 131.5, day_change: 1.3, day_change_percent: 1, time: "2025-03-03T15:00:00Z" },
    closes: Object.fromEntries(days),
  };
  const [edgar, market] = await Promise.all([
    startEdgar([pear, plum, ...filers]),
    startFinancialDatasets({ PEAR: stock }),
  ]);
  onTestFinished(edgar.close);
  onTestFinished(market.close);
  const finance = {
    builtin: "finance",
    tools: ["*"],
    read_only: ["*"],
    settings: { ...market.settings, cache_minutes: 0.001 },
  };
  const team = await startTeam({
    ...options,
    config: { ...config, toolsets: { finance, ...config.toolsets } },
    env: { ...edgar.env, ...market.env, ...env },
  });
  return Object.assign(team, { edgar, market, pear, stock });
}

export const blocksOf = (message, type) => (message.blocks ?? []).filter((block) => block.type === type);

export const filesIn = (messages) => messages.flatMap(({ files = [] }) => files);
