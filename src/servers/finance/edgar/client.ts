import pRetry from "p-retry";
import pThrottle from "p-throttle";
import { FinanceError, networkCause } from "../errors.ts";

const BLOCK_MS = 10 * 60_000;
// Requests can bunch up on the way, and the SEC counts them as they arrive.
const WINDOW_MS = 1100;

interface Options {
  baseUrl: string | undefined;
  userAgent: string | undefined;
  requestsPerSecond: number;
  timeoutMs: number;
}

type Reader<Body> = (response: Response) => Promise<Body>;

/** Resolves to what `reader` makes of the reply, or to undefined if the SEC has no such file. */
export type EdgarClient = <Body>(
  host: "www" | "data",
  path: string,
  reader: Reader<Body>,
) => Promise<Body | undefined>;

const USER_AGENT_FIX =
  'Set EDGAR_USER_AGENT to your organisation and a contact address, such as "Acme ops@acme.com".';

export function createEdgarClient(options: Options): EdgarClient {
  const userAgent = options.userAgent?.trim() || "Countersign/0.1 (EDGAR_USER_AGENT is not set)";
  let blockedUntil = 0;

  function refuseWhileBlocked(): void {
    const minutes = Math.ceil((blockedUntil - Date.now()) / 60_000);
    if (minutes <= 0) return;
    throw new FinanceError(
      "refused",
      `SEC EDGAR has blocked this address for too many requests, and asking again extends the block. ` +
        `Wait ${minutes} min. If several processes share the address, lower requests_per_second.`,
    );
  }

  async function read<Body>(response: Response, reader: Reader<Body>): Promise<Body | undefined> {
    if (response.ok) return reader(response);
    const page = await response.text();
    if (response.status === 404) return undefined;
    // Both refusals can be a 403, and only the page tells them apart.
    if (response.status === 429 || /request rate/i.test(/<title>[^<]*/i.exec(page)?.[0] ?? "")) {
      blockedUntil = Date.now() + BLOCK_MS;
      refuseWhileBlocked();
    }
    if (response.status === 403) {
      throw new FinanceError("refused", `SEC EDGAR refused the request (HTTP 403). ${USER_AGENT_FIX}`);
    }
    throw new FinanceError("unavailable", `SEC EDGAR answered HTTP ${response.status}. Try again shortly.`);
  }

  const throttle = pThrottle({ limit: options.requestsPerSecond, interval: WINDOW_MS, strict: true });
  const takeTurn = throttle(() => Promise.resolve());
  async function send<Body>(url: string, reader: Reader<Body>): Promise<Body | undefined> {
    await takeTurn();
    refuseWhileBlocked();
    const signal = AbortSignal.timeout(options.timeoutMs);
    try {
      return await read(await fetch(url, { headers: { "user-agent": userAgent }, signal }), reader);
    } catch (error) {
      if (error instanceof FinanceError) throw error;
      throw new FinanceError(
        "unavailable",
        `SEC EDGAR could not be reached (${networkCause(error)}). Check the network and EDGAR_BASE_URL.`,
      );
    }
  }

  return async (host, path, reader) => {
    if (!/^[ -~]+$/.test(userAgent)) {
      throw new FinanceError("not_configured", `A User-Agent must be plain ASCII. ${USER_AGENT_FIX}`);
    }
    refuseWhileBlocked();
    const origin = options.baseUrl?.replace(/\/+$/, "") || `https://${host}.sec.gov`;
    return pRetry(() => send(origin + path, reader), {
      retries: 1,
      minTimeout: 200,
      shouldRetry: ({ error }) => error instanceof FinanceError && error.code === "unavailable",
    });
  };
}
