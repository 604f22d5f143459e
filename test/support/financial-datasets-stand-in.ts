import { createServer } from "node:http";
import { listenOnLoopback } from "./edgar-stand-in.ts";

export interface Stock {
  /** Change it to move the price. */
  snapshot?: { price: number; day_change: number; day_change_percent: number; time: string };
  /** Closing prices by date. */
  closes?: Record<string, number>;
  /** By date, where it is under the close. */
  lows?: Record<string, number>;
  news?: { title: string; date: string; source: string; url: string }[];
}

export interface Reply {
  status: number;
  body?: object;
  headers?: Record<string, string>;
}

const KEY = "made-up-market-key";
const refusal = (status: number, error: string, message: string): Reply => ({
  status,
  body: { error, message },
});

/** The vendor's price and news paths, with the checks of its OpenAPI spec and the errors its users report. */
export async function startFinancialDatasets(stocks: Record<string, Stock>, { pageSize = 100 } = {}) {
  const requests: URL[] = [];
  /** `scripted` replies are sent first, whatever is asked. */
  const state = { credits: Infinity, scripted: [] as Reply[] };

  function paged(url: URL, key: string, all: object[]): Reply {
    const cursor = Number(url.searchParams.get("cursor"));
    const next = new URL(url);
    next.searchParams.set("cursor", String(cursor + pageSize));
    const more = cursor + pageSize < all.length ? { next_page_url: next.href } : {};
    return { status: 200, body: { [key]: all.slice(cursor, cursor + pageSize), ...more } };
  }

  function answer(url: URL, key: unknown): Reply {
    if (!key) return refusal(401, "Missing API key", "Please include an X-API-KEY in your request header.");
    if (key !== KEY) return refusal(401, "Unauthorized", "Invalid API key provided");
    if (state.credits-- <= 0) return refusal(402, "Insufficient credits", "Your current balance is $0.00.");
    const {
      ticker = "",
      interval = "",
      start_date = "",
      end_date = "",
      limit = "5",
    } = Object.fromEntries(url.searchParams);
    const stock = Object.hasOwn(stocks, ticker) ? stocks[ticker] : undefined;
    if (!stock) return refusal(400, "Invalid TICKER", "Please provide a valid TICKER.");
    const badRequest = refusal(400, "Bad Request", "Invalid request parameters");
    if (url.pathname === "/prices/snapshot" && stock.snapshot) {
      return { status: 200, body: { snapshot: { ticker, ...stock.snapshot } } };
    }
    if (url.pathname === "/prices") {
      const dated = [start_date, end_date].every((date) => /^\d{4}-\d\d-\d\d$/.test(date));
      if (!dated || !["day", "week", "month", "year"].includes(interval)) return badRequest;
      const prices = Object.entries(stock.closes ?? {})
        .filter(([time]) => time >= start_date && time <= end_date)
        .map(([time, close]) => ({
          ticker,
          time,
          open: close,
          high: close,
          low: stock.lows?.[time] ?? close,
          close,
          volume: 1000,
        }));
      return paged(url, "prices", prices);
    }
    if (url.pathname === "/news") {
      if (!(Number(limit) >= 1 && Number(limit) <= 10)) return badRequest;
      return paged(
        url,
        "news",
        (stock.news ?? []).slice(0, Number(limit)).map((article) => ({ ticker, ...article })),
      );
    }
    return refusal(404, "Not Found", `Ticker ${ticker} not found`);
  }

  const server = createServer((request, response) => {
    const url = new URL(request.url ?? "", `http://${request.headers.host}`);
    requests.push(url);
    const { status, body, headers } = state.scripted.shift() ?? answer(url, request.headers["x-api-key"]);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  const listening = await listenOnLoopback(server);
  return {
    ...listening,
    env: { FINANCIAL_DATASETS_API_KEY: KEY },
    settings: { financial_datasets_url: listening.url },
    requests,
    state,
  };
}
