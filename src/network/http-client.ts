import type { ConnectionOptions } from "node:tls";
import { Agent, Pool, ProxyAgent, setGlobalDispatcher, type Dispatcher } from "undici";
import type { Environment } from "../core/environment.ts";
import { getOrInsert } from "../core/maps.ts";
import { proxyVariables, readProxies, type ProxyChoice } from "./proxies.ts";

/** Each caller sets its own deadline. undici would end any request that is quiet for five minutes. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
const TUNNEL_TIMEOUT_MS = 10_000;

/** What one server needs that others do not. */
export interface Route {
  tls?: ConnectionOptions;
  /** Used whatever the environment says. */
  proxy?: string;
}

let current: { variables?: string; proxyFor: ProxyChoice } = { proxyFor: () => undefined };

/** From now on, `fetch` and all of undici in this process go through the proxies that `env` names. */
export function useProxies(env: Environment): void {
  const variables = JSON.stringify(proxyVariables(env));
  if (variables === current.variables) return;
  current = { variables, proxyFor: readProxies(env) };
  setGlobalDispatcher(variables === "{}" ? new Agent(NO_TIMEOUTS) : new RoutingAgent(current.proxyFor));
}

/** A client for `url` that shares no connection with any other. The caller destroys it. */
export function separateClient(url: URL, { tls, proxy = current.proxyFor(url) }: Route = {}): Dispatcher {
  return proxy ? proxyAgent(proxy, tls) : new Agent({ ...NO_TIMEOUTS, connect: { ...tls } });
}

function proxyAgent(uri: string, tls?: ConnectionOptions): ProxyAgent {
  return new ProxyAgent({
    uri,
    requestTls: tls && { ...tls },
    // Proxies usually open tunnels to port 443 only, so plain http is sent to them as it is.
    proxyTunnel: false,
    factory: (origin, options: Pool.Options) => new Pool(origin, { ...options, ...NO_TIMEOUTS }),
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_TIMEOUT_MS }),
  });
}

class RoutingAgent extends Agent {
  readonly #proxyFor: ProxyChoice;
  readonly #proxies = new Map<string, ProxyAgent>();

  constructor(proxyFor: ProxyChoice) {
    super(NO_TIMEOUTS);
    this.#proxyFor = proxyFor;
  }

  override dispatch(options: Agent.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    const proxy = this.#proxyFor(new URL(options.origin ?? ""));
    if (!proxy) return super.dispatch(options, handler);
    return getOrInsert(this.#proxies, proxy, () => proxyAgent(proxy)).dispatch(options, handler);
  }
}
