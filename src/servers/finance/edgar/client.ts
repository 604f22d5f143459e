import pRetry from "p-retry";
import pThrottle from "p-throttle";
import type { Host } from "../../bundled.ts";
import { FinanceError, networkCause, Unavailable } from "../errors.ts";
import { type Settings, timeoutSignal } from "../settings.ts";

const BLOCK_MS = 10 * 60_000;
// Requests can bunch up on the way, and the SEC counts them as they arrive.
const WINDOW_MS = 1100;

type Reader<Body> = (response: Response) => Promise<Body>;

/** Resolves to what `reader` makes of the reply, or to undefined if the SEC has no such file. */
export type EdgarClient = <Body>(
  host: "www" | "data",
  path: string,
  reader: Reader<Body>,
) => Promise<Body | undefined>;

const USER_AGENT_FIX =
  'Set EDGAR_USER_AGENT to your organisation and a contact address, such as "Acme ops@acme.com".';

export function createEdgarClient(settings: Settings, env: Host["env"]): EdgarClient {
  const userAgent = env.EDGAR_USER_AGENT?.trim() || "Countersign/0.1 (EDGAR_USER_AGENT is not set)";
  let blockedUntil = 0;

  function refuseWhileBlocked(): void {
    const minutes = Math.ceil((blockedUntil - Date.now()) / 60_000);
    if (minutes <= 0) return;
    throw new FinanceError(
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
      throw new FinanceError(`SEC EDGAR refused the request (HTTP 403). ${USER_AGENT_FIX}`);
    }
    throw new Unavailable(`SEC EDGAR answered HTTP ${response.status}. Try again shortly.`);
  }

  const throttle = pThrottle({ limit: settings.requests_per_second, interval: WINDOW_MS, strict: true });
  const takeTurn = throttle(() => Promise.resolve());
  async function send<Body>(url: string, reader: Reader<Body>): Promise<Body | undefined> {
    await takeTurn();
    refuseWhileBlocked();
    const signal = timeoutSignal(settings);
    try {
      return await read(await fetch(url, { headers: { "user-agent": userAgent }, signal }), reader);
    } catch (error) {
      if (error instanceof FinanceError) throw error;
      throw new Unavailable(
        `SEC EDGAR could not be reached (${networkCause(error)}). Check the network and EDGAR_BASE_URL.`,
      );
    }
  }

  return async (host, path, reader) => {
    if (!/^[ -~]+$/.test(userAgent)) {
      throw new FinanceError(`A User-Agent must be plain ASCII. ${USER_AGENT_FIX}`);
    }
    refuseWhileBlocked();
    const origin = env.EDGAR_BASE_URL?.replace(/\/+$/, "") || `https://${host}.sec.gov`;
    return pRetry(() => send(origin + path, reader), {
      retries: 1,
      minTimeout: 200,
      shouldRetry: ({ error }) => error instanceof Unavailable,
    });
  };
}
