import { A2aDoor, CONTENT_TYPE_NOT_SUPPORTED } from "../../doors/a2a/door.ts";
import type { Client } from "../../doors/clients/client.ts";
import { HttpGuard } from "../../doors/clients/http-guard.ts";
import { gatewayPlanner, type GatewayDeps } from "../../doors/gateway/calls.ts";
import { Gateway } from "../../doors/gateway/gateway.ts";
import { mcpRoutes } from "../../doors/gateway/stateless.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature, Routes } from "../feature.ts";
import type { ClientSettings } from "./config.ts";

interface Deps extends GatewayDeps, Uses<"env" | "idOf"> {
  settings: ClientSettings;
  /** The toolsets that use each person's own account. A client has no account, so it does not get them. */
  perUser: ReadonlyMap<string, unknown>;
}

/** Serves the MCP gateway and the A2A server to the config's `clients`. */
export function clientsFeature({ settings, env, idOf, perUser, ...deps }: Deps): Feature {
  function clientsOf(door: "mcp" | "a2a"): [token: string, client: Client][] {
    return Object.entries(settings.clients)
      .filter(([, { doors }]) => doors.includes(door))
      .map(([id, { token, agent, channel, owner, limit, wait }]) => [
        token,
        {
          requester: { kind: "client", id, owner },
          place: { channel: idOf(channel) },
          agent,
          toolsets: (settings.agents[agent]?.toolsets ?? []).filter((each) => !perUser.has(each)),
          limit,
          wait,
        },
      ]);
  }

  function gatewayRoutes(): Routes {
    const gateway = new Gateway(deps);
    return mcpRoutes(new HttpGuard(env, overMcp).closed((visit) => gateway.answer(visit)));
  }

  function a2aRoutes(): Routes {
    const guard = new HttpGuard(env, overA2a);
    const profiles = overA2a.map(([, { agent }]) => [agent, settings.agents[agent]?.card] as const);
    const door = new A2aDoor(deps, new Map(profiles));
    const card = guard.open((client, request, response) =>
      door.showCard(client, guard.baseUrl(request), request, response),
    );
    const rpc = guard.closed(
      (visit) => door.answer(visit, guard.baseUrl(visit.request)),
      CONTENT_TYPE_NOT_SUPPORTED,
    );
    return {
      "GET /.well-known/agent-card.json": card,
      "GET /.well-known/agent.json": card,
      "POST /a2a": rpc,
      "POST /a2a/": rpc,
    };
  }

  const [overMcp, overA2a] = [clientsOf("mcp"), clientsOf("a2a")];
  return {
    planners: overMcp.length > 0 ? [gatewayPlanner] : [],
    routes: { ...(overMcp.length > 0 && gatewayRoutes()), ...(overA2a.length > 0 && a2aRoutes()) },
  };
}
