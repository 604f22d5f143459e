import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { z } from "zod";
import type { Host } from "../../bundled.ts";
import { FinanceError, networkCause, NoApiKey } from "../errors.ts";
import { type Settings, timeoutSignal } from "../settings.ts";

const MAX_ATTEMPTS = 4;
const MAX_WAIT_SECONDS = 10;
const MAX_PAGES = 25;

const failure = z.object({ error: z.string().optional(), message: z.string().optional() }).catch({});
const paging = z.object({ next_page_url: z.string().nullish() });

const FIXES: Record<number, string> = {
  400: "Check the ticker and the dates.",
  401: "Check FINANCIAL_DATASETS_API_KEY.",
  402: "Add credit to the account at financialdatasets.ai. Statements and filings still work.",
  403: "Check FINANCIAL_DATASETS_API_KEY and what its plan covers.",
  404: "Check the ticker.",
  429: "It is limiting the rate of requests, so try again in a minute.",
};

/** The Financial Datasets API. Every request is billed, so only those that it refused are repeated. */
export class MarketClient {
  readonly #settings: Settings;
  readonly #key: string | undefined;

  constructor(settings: Settings, env: Host["env"]) {
    this.#settings = settings;
    this.#key = env.FINANCIAL_DATASETS_API_KEY?.trim();
  }

  /** Throws unless there is a key, so that a tool can say so before it does anything else. */
  requireKey(): string {
    if (this.#key) return this.#key;
    throw new NoApiKey(
      "Prices and news need a key from financialdatasets.ai. Set FINANCIAL_DATASETS_API_KEY and restart. " +
        "Statements, filings and ratios work without it.",
    );
  }

  /** Each page of a reply, fetched only when the one before has been used. */
  async *pages<Page>(
    path: string,
    query: Record<string, string>,
    shape: z.ZodType<Page>,
  ): AsyncGenerator<Page> {
    let url = new URL(this.#settings.financial_datasets_url.replace(/\/+$/, "") + path);
    url.search = new URLSearchParams(query).toString();
    for (let count = 0; count < MAX_PAGES; count++) {
      const body = await this.#get(url);
      const page = shape.safeParse(body);
      if (!page.success) {
        throw new FinanceError(`Financial Datasets sent ${path} in an unknown form. Try again later.`);
      }
      yield page.data;
      const next = paging.safeParse(body).data?.next_page_url;
      if (!next) return;
      url = sameOrigin(next, url);
    }
    throw new FinanceError(
      `The reply runs past ${MAX_PAGES} billed pages. Ask for fewer dates or a longer interval.`,
    );
  }

  #get(first: URL): Promise<unknown> {
    const key = this.requireKey();
    let url = first;
    /** The latest refusal that another attempt may get past: a redirect, or a short rate limit. */
    let temporary: Error | undefined;
    const attempt = async (nth: number): Promise<unknown> => {
      const { status, headers, body } = await this.#send(url, key);
      if (status === 200) return body;
      const { error, message } = failure.parse(body);
      const said = [`HTTP ${status}`, error, message].filter(Boolean).join(": ").replaceAll(key, "[key]");
      const refusal = new FinanceError(
        `Financial Datasets refused the request (${said.slice(0, 300)}). ${FIXES[status] ?? "Try again later."}`,
      );
      const location = status >= 300 && status < 400 && headers.get("location");
      const seconds = Number(headers.get("retry-after") ?? nth);
      if (location) url = sameOrigin(location, url);
      else if (status !== 429 || !(seconds <= MAX_WAIT_SECONDS)) throw refusal;
      else if (nth < MAX_ATTEMPTS) await sleep(seconds * 1000);
      temporary = refusal;
      throw refusal;
    };
    return pRetry(attempt, {
      retries: MAX_ATTEMPTS - 1,
      minTimeout: 0,
      shouldRetry: ({ error }) => error === temporary,
    });
  }

  async #send(url: URL, key: string): Promise<{ status: number; headers: Headers; body: unknown }> {
    try {
      const response = await fetch(url, {
        headers: { "x-api-key": key },
        // Following a redirect automatically could send the API key to another site.
        redirect: "manual",
        signal: timeoutSignal(this.#settings),
      });
      const body: unknown = await (response.ok ? response.json() : response.json().catch(() => undefined));
      return { status: response.status, headers: response.headers, body };
    } catch (error) {
      const message = `Financial Datasets could not be reached (${networkCause(error)}). Check the network and try again.`;
      throw new FinanceError(message);
    }
  }
}

function sameOrigin(link: string, current: URL): URL {
  const next = URL.parse(link, current.href);
  if (next?.origin === current.origin) return next;
  throw new FinanceError(
    "Financial Datasets pointed to another site, and the key is not sent there. Check financial_datasets_url.",
  );
}
