import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { AlertPayload } from "./alerting.ts";
import { FAULTS, PAGES, serve, type Services } from "./behaviour.ts";
import { listen } from "./listen.ts";
import { Monitor } from "./monitor.ts";
import { prometheusRoute } from "./prometheus.ts";
import { BAD_CHANGE, HISTORY, type ServiceName } from "./releases.ts";
import { platformRoute, serviceRoute } from "./routes.ts";
import { Service } from "./service.ts";
import { stateFile } from "./state-file.ts";

interface Options {
  /** Where releases, faults, metrics and alerts are kept between runs. */
  stateFile?: string;
  /** For each page. */
  requestsPerSecond?: number;
  /** How far back the alert rules look. */
  windowSeconds?: number;
}

interface Shop extends AsyncDisposable {
  /** The platform, whose /metrics covers every service that has a page. */
  url: string;
  /** The variables that countersign.yml uses. */
  env: Record<string, string>;
  /** Starts the alert rules. `onAlert` is called when an alert fires or resolves. */
  watch(onAlert: (payload: AlertPayload) => void): void;
  /** Ends any earlier fault and forgets its errors and metrics, so that each can be seen by itself. Then starts this one. */
  cause(fault: keyof typeof FAULTS): Promise<void>;
  /** Returns the version that it shipped. */
  shipBadRelease(service?: ServiceName): string;
  stop(): Promise<void>;
}

/** Starts checkout, payments, search and their database on loopback, with customers who keep calling them. */
export async function startShop({
  requestsPerSecond = 8,
  windowSeconds = 5,
  ...options
}: Options = {}): Promise<Shop> {
  const file = stateFile(options.stateFile);
  const all = (Object.keys(HISTORY) as ServiceName[]).map(
    (name) => new Service(name, file.saved?.services[name]),
  );
  const services = Object.fromEntries(all.map((service) => [service.name, service])) as Services;
  const monitor = new Monitor(all, windowSeconds, file.saved?.monitor);
  const save = () =>
    file.save({
      services: Object.fromEntries(all.map(({ name, state }) => [name, state])),
      monitor: monitor.state,
    });

  const [platform, prometheus] = await Promise.all([
    listen(platformRoute(all)),
    listen(prometheusRoute(monitor)),
  ]);
  const servers = await Promise.all(
    all.map(async (service) => ({
      name: service.name,
      ...(await listen(serviceRoute(service, (path) => serve(services, service.name, path)))),
    })),
  );

  const visit = () =>
    Object.entries(PAGES).forEach(([name, page]) => serve(services, name as ServiceName, page));
  // A bad release fails one request in three, and must not look cured when the shop starts again.
  for (let round = 0; round < 3; round++) visit();
  monitor.measure();
  let onAlert: ((payload: AlertPayload) => void) | undefined;
  const timers = [
    setInterval(visit, 1000 / requestsPerSecond),
    setInterval(() => {
      monitor.measure();
      if (onAlert) monitor.evaluateRules(onAlert);
      save();
    }, windowSeconds * 100),
  ];

  let stopped: Promise<unknown> | undefined;
  const stop = async () => {
    timers.forEach(clearInterval);
    await (stopped ??= Promise.all([platform, prometheus, ...servers].map((server) => server.close())));
  };
  return {
    url: platform.url,
    env: {
      SHOP_URL: platform.url,
      SHOP_PROMETHEUS_URL: prometheus.url,
      SHOP_NODE: process.execPath,
      SHOP_CTL: fileURLToPath(new URL("shopctl.js", import.meta.url)),
      ...Object.fromEntries(servers.map(({ name, url }) => [`SHOP_${name.toUpperCase()}_URL`, url])),
    },
    watch(listener) {
      onAlert = listener;
    },
    async cause(fault) {
      all.forEach((service) => service.mend());
      // The earlier fault must leave the rules' window, so that its alerts resolve.
      if (monitor.state.samples.length > 1) await sleep(windowSeconds * 1200);
      all.forEach((service) => service.forgetErrors());
      monitor.state.samples = [];
      monitor.measure();
      FAULTS[fault](services);
      save();
    },
    shipBadRelease: (name = "checkout") => services[name].ship(BAD_CHANGE),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
