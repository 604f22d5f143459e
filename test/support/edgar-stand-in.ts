import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";

export interface Filing {
  form: string;
  filed: string;
  accn: string;
  reportDate?: string;
  /** An 8-K's items, such as "2.02,9.01". */
  items?: string;
  /** By file name. The primary document is report.htm. */
  documents?: Record<string, string | Buffer>;
}

export interface Filer {
  cik: number;
  tickers: string[];
  name: string;
  /** The companyfacts reply, or its bytes. */
  facts?: object;
  /** Newest first. Push to the front to file a new one. */
  filings?: Filing[];
  /** A whole submissions reply, in place of `filings`. */
  submissions?: object;
}

export async function listenOnLoopback(server: Server) {
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close,
    [Symbol.asyncDispose]: close,
  };
}

const columns = (filings: Filing[]) => ({
  accessionNumber: filings.map((filing) => filing.accn),
  form: filings.map((filing) => filing.form),
  filingDate: filings.map((filing) => filing.filed),
  reportDate: filings.map((filing) => filing.reportDate ?? ""),
  acceptanceDateTime: filings.map((filing) => `${filing.filed}T16:30:00.000Z`),
  items: filings.map((filing) => filing.items ?? ""),
  primaryDocument: filings.map(() => "report.htm"),
});

// The wording of both block pages is made up from reports of them: neither has been recorded.
const blockPage = (title: string) => `<html><head><title>SEC.gov | ${title}</title></head></html>`;
const NO_SUCH_KEY = '<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>NoSuchKey</Code></Error>';

/**
 * Both SEC hosts on one loopback port. Like the real ones, it refuses a User-Agent without a contact
 * address, blocks a client that passes ten requests a second, and wants CIKs padded to ten digits.
 */
export async function startEdgar(filers: Filer[], { pageSize = 1000, latencyMs = 0 } = {}) {
  const requests: { path: string; at: number }[] = [];
  const state = { blocked: false, failures: [] as number[], open: 0, mostOpen: 0 };

  function find(path: string): object | undefined {
    if (path === "/files/company_tickers.json") {
      const list = filers.flatMap(({ cik, tickers, name }) =>
        tickers.map((ticker) => ({ cik_str: cik, ticker, title: name })),
      );
      return Object.fromEntries(list.entries());
    }
    const [, folder, accession, file = ""] =
      /^\/Archives\/edgar\/data\/([1-9]\d*)\/(\d{18})\/(.+)$/.exec(path) ?? [];
    if (folder) {
      const filings = filers.find((each) => each.cik === Number(folder))?.filings;
      const document = filings?.find(({ accn }) => accn.replaceAll("-", "") === accession)?.documents?.[file];
      return typeof document === "string" ? Buffer.from(document) : document;
    }
    const [, kind, cik, page] =
      /^\/(api\/xbrl\/companyfacts|submissions)\/CIK(\d{10})(?:-submissions-(\d{3}))?\.json$/.exec(path) ??
      [];
    const filer = filers.find((each) => each.cik === Number(cik));
    if (!filer || kind !== "submissions") return filer?.facts;
    if (filer.submissions) return page ? undefined : filer.submissions;
    const all = filer.filings ?? [];
    const pages = Array.from({ length: Math.ceil(all.length / pageSize) }, (_, index) =>
      all.slice(index * pageSize, (index + 1) * pageSize),
    );
    if (page) return pages[Number(page)] && columns(pages[Number(page)]!);
    const files = pages.slice(1).map((filings, index) => ({
      name: `CIK${cik}-submissions-${String(index + 1).padStart(3, "0")}.json`,
      filingFrom: filings.at(-1)!.filed,
      filingTo: filings[0]!.filed,
    }));
    return {
      cik,
      name: filer.name,
      tickers: filer.tickers,
      filings: { recent: columns(pages[0] ?? []), files },
    };
  }

  function answer(path: string, userAgent: string): [number, string, string | Uint8Array] {
    const at = performance.now();
    requests.push({ path, at });
    state.blocked ||= requests.filter((request) => at - request.at < 1000).length > 10;
    if (state.blocked) return [403, "text/html", blockPage("Request Rate Threshold Exceeded")];
    if (!/\S+ \S+@\S+/.test(userAgent)) {
      return [403, "text/html", blockPage("Your Request Originates from an Undeclared Automated Tool")];
    }
    const failure = state.failures.shift();
    if (failure) return [failure, "text/html", "<html>Error</html>"];
    const body = find(path);
    if (!body) return [404, "application/xml", NO_SUCH_KEY];
    return [
      200,
      path.endsWith(".json") ? "application/json" : "text/html",
      Buffer.isBuffer(body) ? body : JSON.stringify(body),
    ];
  }

  const server = createServer((request, response) => {
    const [status, type, body] = answer(request.url ?? "", request.headers["user-agent"] ?? "");
    state.mostOpen = Math.max(state.mostOpen, ++state.open);
    const send = () => {
      state.open--;
      const headers = {
        "content-type": type,
        "content-length": Buffer.byteLength(body),
        "cache-control": "no-store",
      };
      response.writeHead(status, headers).end(body);
    };
    if (latencyMs > 0) setTimeout(send, latencyMs);
    else send();
  });
  const listening = await listenOnLoopback(server);
  const env = { EDGAR_BASE_URL: listening.url, EDGAR_USER_AGENT: "Example Team team@example.com" };
  return { ...listening, env, requests, state };
}
