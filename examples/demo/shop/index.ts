import { fileURLToPath } from "node:url";
import { type AlertPayload, watchErrorRate } from "./alerting.ts";
import { listen } from "./listen.ts";
import type { ServiceName } from "./releases.ts";
import { platformRoute, serviceRoute } from "./routes.ts";
import { Service } from "./service.ts";

const PAGES: [ServiceName, string][] = [
  ["checkout", "/basket/total"],
  ["payments", "/charges/quote"],
  ["search", "/products"],
];

interface Options {
  /** Called when HighErrorRate fires or resolves. */
  onAlert?: (payload: AlertPayload) => void;
  /** For each service. */
  requestsPerSecond?: number;
  /** How far back the alert rule looks. */
  windowSeconds?: number;
}

interface Shop extends AsyncDisposable {
  /** The platform, whose /metrics covers every service. */
  url: string;
  /** The variables that settings.yml uses. */
  env: Record<string, string>;
  /** Returns the version that it shipped. */
  shipBadRelease(service?: ServiceName): string;
  stop(): Promise<void>;
}

/** Starts checkout, payments and search on loopback, with customers who keep calling them. */
export async function startShop({
  onAlert = () => {},
  requestsPerSecond = 8,
  windowSeconds = 5,
}: Options = {}): Promise<Shop> {
  const running = await Promise.all(
    PAGES.map(async ([name, page]) => {
      const service = new Service(name);
      return {
        service,
        page,
        server: await listen(serviceRoute(service)),
        check: watchErrorRate(service, windowSeconds, onAlert),
      };
    }),
  );
  const platform = await listen(platformRoute(running.map(({ service }) => service)));

  // A visit fails only when the shop closes under it.
  const visit = () =>
    Promise.allSettled(running.map(async ({ server, page }) => (await fetch(server.url + page)).text()));
  await visit();
  const timers = [
    setInterval(() => void visit(), 1000 / requestsPerSecond),
    setInterval(() => running.forEach(({ check }) => check()), windowSeconds * 100),
  ];

  let stopped: Promise<unknown> | undefined;
  const stop = async () => {
    timers.forEach(clearInterval);
    await (stopped ??= Promise.all(
      [platform, ...running.map(({ server }) => server)].map((server) => server.close()),
    ));
  };
  return {
    url: platform.url,
    env: {
      SHOP_URL: platform.url,
      SHOP_NODE: process.execPath,
      SHOP_CTL: fileURLToPath(new URL("shopctl.js", import.meta.url)),
      ...Object.fromEntries(
        running.map(({ service, server }) => [`SHOP_${service.name.toUpperCase()}_URL`, server.url]),
      ),
    },
    shipBadRelease(name = "checkout") {
      const found = running.find(({ service }) => service.name === name);
      if (!found) throw new Error(`The shop has no service "${name}".`);
      return found.service.shipBadRelease();
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
