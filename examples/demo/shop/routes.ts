import type { Route } from "./listen.ts";
import type { Service } from "./service.ts";

const ACTIONS = new Map<string, (service: Service, args: string[]) => string>([
  ["error-rate", (service, [seconds]) => String(service.errorRate(Number(seconds)) ?? "")],
  ["deploys", (service) => JSON.stringify(service.deploys())],
  ["logs", (service, [lines, seconds]) => service.logs(Number(lines), Number(seconds)).join("\n")],
  ["restart", (service) => service.restart()],
  ["rollback", (service, [version = ""]) => service.rollBack(version)],
  ["scale", (service, [replicas]) => service.scale(Number(replicas))],
]);

/** What a service shows to customers, health checks and Prometheus. */
export function serviceRoute(service: Service, serve: (path: string) => { failed: boolean }): Route {
  return ({ pathname }) => {
    if (pathname === "/metrics") return metrics([service]);
    if (pathname !== "/health") return [serve(pathname).failed ? 500 : 200, ""];
    const { up, version, replicas } = service.health();
    return [up ? 200 : 503, `${up ? "ok" : "down"}, version ${version}, replicas ${replicas}`];
  };
}

/** The platform that the services run on: `POST /SERVICE/ACTION?arg=…`, which shopctl.js calls. */
export function platformRoute(services: Service[]): Route {
  return ({ pathname, searchParams }, { method, headers }) => {
    if (pathname === "/metrics") return metrics(services);
    const [, name, verb = ""] = pathname.split("/");
    const service = services.find((candidate) => candidate.name === name);
    const action = ACTIONS.get(verb);
    if (!service || !action)
      return [404, `Use a service of the shop, and one of: ${[...ACTIONS.keys()].join(", ")}.`];
    // A browser names the page behind every POST, so no web page can operate the shop.
    if (method !== "POST" || headers.origin) return [403, "Use shopctl.js."];
    return [200, action(service, searchParams.getAll("arg"))];
  };
}

function metrics(services: Service[]): ReturnType<Route> {
  return [
    200,
    [
      "# TYPE http_requests_total counter",
      ...services.filter(({ name }) => name !== "postgres").flatMap((service) => service.metrics()),
      "",
    ].join("\n"),
  ];
}
